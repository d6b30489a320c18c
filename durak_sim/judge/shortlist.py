"""The search for a better move than the one that was played, where the decision cannot be solved.

The moves are first *screened* on a few samples, and only those that may be much better than the played one stay on the
shortlist. The best of these is then *valued* on other samples, so that the luck that got it chosen does not flatter it.

A move's *gain* is its score minus the played move's. The *favourite* is the move that gained most in the screening.
"""

from collections.abc import Sequence

from durak_sim.game.notation import Move
from durak_sim.judge.decisions import Decision
from durak_sim.judge.sampling import SCREENING_STREAMS, VALUE_STREAM, Comparison, Sampler, Samples
from durak_sim.judge.verdicts import LEAST_MISTAKE, NO_GAIN, Verdict, is_mistake
from durak_sim.stats.estimates import Estimate, estimate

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

    def __init__(self, decision: Decision) -> None:
        played, *others = decision.moves
        self.decision = decision
        self.played = played
        self.moves = others  # once they are screened, the one that gains most comes first
        self.screened = Samples()
        self.valued = Samples()

    @property
    def favourite(self) -> Move:
        return self.moves[0]

    def against_the_played(self, moves: Sequence[Move]) -> Comparison:
        return Comparison(self.decision, [self.played, *moves])

    @property
    def needs_screening(self) -> bool:
        """Whether the shortlist has several moves, or a single move that is not yet sure to gain."""
        if not self.moves:
            return False
        if len(self.moves) > 1 or not self.screened.gains:
            return True
        is_sure_to_gain = self.screened.gain_plus(self.favourite, standard_errors=-SURE) > 0
        return not is_sure_to_gain

    def drop_unlikely_moves(self) -> None:
        """Keeps the moves that may gain as much as the favourite, and enough to be worth finding."""
        self.moves.sort(key=lambda move: -self.screened.mean_gain(move))
        least_gain = max(WORTH_FINDING, self.screened.mean_gain(self.favourite))
        self.moves = [move for move in self.moves if self.screened.gain_plus(move, DOUBT) >= least_gain]

    @property
    def favourite_seems_better(self) -> bool:
        return bool(self.moves) and self.screened.mean_gain(self.favourite) > 0

    @property
    def better(self) -> Move:
        """The best of the other moves that were valued, or the played one if none was. The lowest move wins a tie."""
        others = [move for move in self.valued.gains if move != self.played]
        if not others:
            return self.played
        return max(others, key=lambda move: (self.valued.mean_gain(move), -move))

    @property
    def cost(self) -> Estimate:
        """How much the better move gains over the played one."""
        if not self.valued.gains:
            return NO_GAIN
        return self.valued.gain(self.better)

    @property
    def may_be_a_mistake(self) -> bool:
        """Whether the played move may still turn out to be a mistake, judged on the FIRST_PART of a value's samples."""
        if self.valued.mean_gain(self.better) >= LEAST_MISTAKE:
            return True
        return self.valued.gain_plus(self.better, DOUBT) >= WORTH_FINDING

    def overlooked_moves(self) -> list[Move]:
        """The moves that were not valued, but whose gain in the screening exceeds the valued gain of `better`."""
        gain_to_beat = self.valued.mean_gain(self.better)
        unvalued = [move for move in self.decision.moves if move not in self.valued.gains]
        return [move for move in unvalued if self.screened.mean_gain(move) > gain_to_beat]

    def scores(self) -> list[Estimate]:
        """The score of each move. A move that was not valued gets the played move's score plus its screened gain."""
        known = {move: self.valued.score(move) for move in self.valued.scores}
        if self.played not in known:
            known[self.played] = self.screened.score(self.played)
        played_score = known[self.played].mean
        scores = []
        for move in self.decision.moves:
            if move in known:
                scores.append(known[move])
            else:
                rough = self.screened.gain(move).scaled(factor=1, shift=played_score)
                scores.append(_as_a_score(rough))
        return scores

    def verdict(self) -> Verdict:
        return Verdict(self.scores(), self.decision.moves.index(self.better), self.cost, exact=False)


def _screen(sampler: Sampler, shortlists: Sequence[Shortlist]) -> None:
    for stream, share in zip(SCREENING_STREAMS, SCREENING_SHARES, strict=True):
        unsettled = [shortlist for shortlist in shortlists if shortlist.needs_screening]
        samples = [shortlist.screened for shortlist in unsettled]
        comparisons = [shortlist.against_the_played(shortlist.moves) for shortlist in unsettled]
        sampler.add_samples(samples, comparisons, stream, start=0, stop=sampler.part_of_the_samples(share))
        for shortlist in unsettled:
            shortlist.drop_unlikely_moves()


def _value_favourites(sampler: Sampler, shortlists: Sequence[Shortlist], start: int, stop: int) -> None:
    """Plays each favourite and the played move on a value's samples from `start` up to `stop`."""
    samples = [shortlist.valued for shortlist in shortlists]
    comparisons = [shortlist.against_the_played([shortlist.favourite]) for shortlist in shortlists]
    sampler.add_samples(samples, comparisons, VALUE_STREAM, start, stop)


def _value_overlooked_moves(sampler: Sampler, mistakes: Sequence[Shortlist]) -> None:
    """Values the moves that would otherwise be shown with a higher score than the better one."""
    doubtful = []
    comparisons = []
    for shortlist in mistakes:
        if overlooked := shortlist.overlooked_moves():
            doubtful.append(shortlist)
            comparisons.append(shortlist.against_the_played(overlooked))
    results = sampler.sample(comparisons, VALUE_STREAM, sampler.samples)
    for shortlist, samples in zip(doubtful, results, strict=True):
        shortlist.valued.replace_with(samples)


def sampled_verdicts(sampler: Sampler, decisions: Sequence[Decision]) -> list[Verdict]:
    """The verdict on the move that was played in each decision."""
    shortlists = [Shortlist(decision) for decision in decisions]
    _screen(sampler, shortlists)

    promising = [shortlist for shortlist in shortlists if shortlist.favourite_seems_better]
    first_part = sampler.part_of_the_samples(FIRST_PART)
    _value_favourites(sampler, promising, start=0, stop=first_part)

    # Valuing stops early only where the played move could not be called a mistake.
    suspected = [shortlist for shortlist in promising if shortlist.may_be_a_mistake]
    _value_favourites(sampler, suspected, start=first_part, stop=sampler.samples)

    mistakes = [shortlist for shortlist in suspected if is_mistake(shortlist.cost)]
    _value_overlooked_moves(sampler, mistakes)
    return [shortlist.verdict() for shortlist in shortlists]
