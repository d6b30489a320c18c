"""The search for a better move than the one that was played, where the decision cannot be solved.

The candidates are first *screened* on a few samples, and only those that may be much better than the played move stay
on the shortlist. The best of these is then *valued* on other samples, so that the luck that got it chosen does not
flatter it.

A move's *gain* is its score minus the played move's. The *favourite* is the move that gained most in the screening.
"""

from collections.abc import Sequence

from durak_sim.game.notation import Move
from durak_sim.judge.decisions import Decision
from durak_sim.judge.sampling import SCREENING_STREAMS, VALUE_STREAM, Comparison, Sampler
from durak_sim.judge.scores import Scores
from durak_sim.judge.verdicts import LEAST_MISTAKE, NO_GAIN, Verdict, is_mistake
from durak_sim.stats.estimates import Estimate, estimate, sum_of

# experiments/judge.py measures how many mistakes these settings find.
SCREENING_SHARES = (0.04, 0.07, 0.17)  # the samples of each screening, as shares of the samples for a value
FIRST_PART = 1 / 3  # the share of a value's samples after which the valuing may stop early
WORTH_FINDING = 0.045  # a move is followed up only while it may gain this much
DOUBT = 1.4  # standard errors by which a move may be better than it seems
SURE = 3.2  # standard errors of gain at which the last move on a shortlist needs no more screening


def _as_a_score(rough: Estimate) -> Estimate:
    """The estimate with its mean and both ends moved into the range from 0 to 1."""
    mean, low, high = (min(max(number, 0), 1) for number in rough)
    return estimate(mean, low, high)


class Shortlist:
    """The moves of one decision that may still be better than the played one, and the samples so far."""

    def __init__(self, decision: Decision, candidates: Sequence[Move], watched: Sequence[Move]) -> None:
        """The `watched` moves take part in the first screening, whether or not they are candidates."""
        self.decision = decision
        self.played = decision.moves[0]
        self.moves = list(candidates)  # once they are screened, the one that gains most comes first
        self.watched = watched
        self.gains_of_watched: list[float] = []
        self.screened = Scores(self.played)
        self.valued = Scores(self.played)

    @property
    def favourite(self) -> Move:
        return self.moves[0]

    def against_the_played(self, moves: Sequence[Move]) -> Comparison:
        return Comparison(self.decision, list(dict.fromkeys([self.played, *moves])))

    @property
    def needs_screening(self) -> bool:
        """Whether the shortlist has several moves, or a single move that is not yet sure to gain."""
        if not self.moves:
            return False
        if len(self.moves) > 1:
            return True
        is_sure_to_gain = self.screened.gain_plus(self.favourite, standard_errors=-SURE) > 0
        return not is_sure_to_gain

    def drop_unlikely_moves(self) -> None:
        """Keeps the moves that may gain as much as the favourite, and enough to be worth finding."""
        self.moves.sort(key=lambda move: -self.screened.mean_gain(move))
        least_gain = max([WORTH_FINDING, *map(self.screened.mean_gain, self.moves)])
        self.moves = [move for move in self.moves if self.screened.gain_plus(move, DOUBT) >= least_gain]

    @property
    def favourite_seems_better(self) -> bool:
        return bool(self.moves) and self.screened.mean_gain(self.favourite) > 0

    @property
    def better(self) -> Move:
        """The best of the other moves that were valued, or the played one if none was. The lowest move wins a tie."""
        others = [move for move in self.valued.moves if move != self.played]
        if not others:
            return self.played
        return max(others, key=lambda move: (self.valued.mean_gain(move), -move))

    @property
    def cost(self) -> Estimate:
        """How much the better move gains over the played one."""
        if not self.valued.moves:
            return NO_GAIN
        return self.valued.gain(self.better)

    @property
    def needs_all_samples(self) -> bool:
        """Whether the played move may still turn out to be a mistake, judged on the FIRST_PART of a value's samples."""
        if self.valued.are_weighed:
            return False
        if self.valued.mean_gain(self.better) >= LEAST_MISTAKE:
            return True
        return self.valued.gain_plus(self.better, DOUBT) >= WORTH_FINDING

    def unscreened_moves(self) -> list[Move]:
        return [move for move in self.decision.moves if move not in self.screened.moves]

    def overlooked_moves(self) -> list[Move]:
        """The moves that were not valued, but whose gain in the screening exceeds the valued gain of `better`."""
        gain_to_beat = self.valued.mean_gain(self.better)
        unvalued = [move for move in self.screened.moves if move not in self.valued.moves]
        return [move for move in unvalued if self.screened.mean_gain(move) > gain_to_beat]

    def scores(self) -> list[Estimate | None]:
        """The score of each move. One that was only screened gets the played move's score plus its gain there."""
        known = {move: self.valued.score(move) for move in self.valued.moves}
        if self.played not in known:
            known[self.played] = self.screened.score(self.played)
        played = known[self.played]
        for move in self.screened.moves:
            if move not in known:
                known[move] = _as_a_score(sum_of(played, self.screened.gain(move)))
        return [known.get(move) for move in self.decision.moves]

    def verdict(self) -> Verdict:
        return Verdict(self.scores(), self.decision.moves.index(self.better), self.cost, exact=False)


def _screen_once(sampler: Sampler, shortlists: Sequence[Shortlist], moves: Sequence[Sequence[Move]], turn: int) -> None:
    """Plays so many moves of each shortlist beside the played one, on the samples of the first, second or last turn."""
    comparisons = [
        shortlist.against_the_played(its_moves) for shortlist, its_moves in zip(shortlists, moves, strict=True)
    ]
    samples = sampler.part_of_the_samples(SCREENING_SHARES[turn])
    into = [shortlist.screened for shortlist in shortlists]
    sampler.add_samples(into, comparisons, SCREENING_STREAMS[turn], start=0, stop=samples)


def _screen(sampler: Sampler, shortlists: Sequence[Shortlist]) -> None:
    _screen_once(sampler, shortlists, [[*shortlist.moves, *shortlist.watched] for shortlist in shortlists], turn=0)
    for shortlist in shortlists:
        # Nothing has been chosen by these samples yet, so they flatter no move.
        shortlist.gains_of_watched = [shortlist.screened.mean_gain(move) for move in shortlist.watched]
        shortlist.drop_unlikely_moves()
    for turn in range(1, len(SCREENING_SHARES)):
        unsettled = [shortlist for shortlist in shortlists if shortlist.needs_screening]
        _screen_once(sampler, unsettled, [shortlist.moves for shortlist in unsettled], turn)
        for shortlist in unsettled:
            shortlist.drop_unlikely_moves()


def _value_favourites(sampler: Sampler, shortlists: Sequence[Shortlist]) -> None:
    """Valuing stops early only where the played move could not be called a mistake."""
    first_part = sampler.part_of_the_samples(FIRST_PART)
    comparisons = [shortlist.against_the_played([shortlist.favourite]) for shortlist in shortlists]
    for shortlist, scores in zip(shortlists, sampler.value(comparisons, first_part), strict=True):
        shortlist.valued = scores
    suspected = [shortlist for shortlist in shortlists if shortlist.needs_all_samples]
    into = [shortlist.valued for shortlist in suspected]
    comparisons = [shortlist.against_the_played([shortlist.favourite]) for shortlist in suspected]
    sampler.add_samples(into, comparisons, VALUE_STREAM, start=first_part, stop=sampler.samples)


def _screen_the_other_moves(sampler: Sampler, mistakes: Sequence[Shortlist]) -> None:
    """At a mistake every move gets a score, since a player may try each."""
    incomplete = [shortlist for shortlist in mistakes if shortlist.unscreened_moves()]
    comparisons = [shortlist.against_the_played(shortlist.unscreened_moves()) for shortlist in incomplete]
    glances = sampler.glance(comparisons, sampler.part_of_the_samples(SCREENING_SHARES[0]))
    for shortlist, scores in zip(incomplete, glances, strict=True):
        shortlist.screened.take_over(scores)


def _value_overlooked_moves(sampler: Sampler, mistakes: Sequence[Shortlist]) -> None:
    """Values the moves that would otherwise be shown with a higher score than the better one."""
    doubtful = [shortlist for shortlist in mistakes if shortlist.overlooked_moves()]
    comparisons = [shortlist.against_the_played(shortlist.overlooked_moves()) for shortlist in doubtful]
    for shortlist, scores in zip(doubtful, sampler.value(comparisons, sampler.samples), strict=True):
        if scores.are_weighed == shortlist.valued.are_weighed:
            shortlist.valued.take_over(scores)


def search(sampler: Sampler, shortlists: Sequence[Shortlist]) -> None:
    """Brings each shortlist to where it has its verdict."""
    _screen(sampler, shortlists)
    promising = [shortlist for shortlist in shortlists if shortlist.favourite_seems_better]
    _value_favourites(sampler, promising)
    mistakes = [shortlist for shortlist in promising if is_mistake(shortlist.cost)]
    _screen_the_other_moves(sampler, mistakes)
    _value_overlooked_moves(sampler, mistakes)
