"""The mistakes in coached games, and the kinds that they fall into."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import reduce

from durak_sim.common.json_data import Json
from durak_sim.engine.tally_layout import LEAK_KEYS, LEAKS
from durak_sim.judge.verdicts import Verdict, is_mistake
from durak_sim.playbooks.differences import description, phrases_for
from durak_sim.records.frames import frame_of_game
from durak_sim.report.page import Place, Position
from durak_sim.report.text import in_pp
from durak_sim.stats.estimates import Estimate, mean_of_losses, sum_of, tidy
from durak_sim.studies.coach.games import CoachedGame
from durak_sim.studies.review.logged import leak_of
from durak_sim.views.view import snapshot

# The cost thresholds of the grades "blunder" and "mistake". Any smaller mistake is an "inaccuracy".
LEAST_BLUNDER = 0.15
LEAST_FULL_MISTAKE = 0.05


class Mistake:
    """A decision of a game at which another move was clearly better."""

    def __init__(self, game: CoachedGame, key: str, verdict: Verdict, shown: list[str]) -> None:
        """`shown` are the texts on what the play had shown of the hidden cards."""
        decision = game.decisions[key]
        assert decision.step is not None
        self.shown = shown
        self.game = game
        self.decision = decision
        self.step = decision.step
        self.cost = verdict.cost
        self.exact = verdict.exact
        self.played = decision.moves[0]
        self.better = decision.moves[verdict.better]
        view = snapshot(decision.game)
        self.phrases = phrases_for(view, self.played, self.better)  # they say how the better move differs
        # The kind of mistake, as `review` names it: the stage, the phase, and the kinds of the two moves.
        self.leak = LEAKS[leak_of(view, self.played, self.better)]

    @property
    def played_name(self) -> str:
        return self.decision.name(self.played)

    @property
    def better_name(self) -> str:
        return self.decision.name(self.better)

    @property
    def grade(self) -> str:
        if self.cost.mean >= LEAST_BLUNDER:
            return "blunder"
        if self.cost.mean >= LEAST_FULL_MISTAKE:
            return "mistake"
        return "inaccuracy"

    @property
    def how_it_differs(self) -> str:
        return description(self.phrases, self.played, self.better)

    def in_words(self) -> str:
        gain = in_pp(self.cost, "more")
        choice = f"You chose {self.played_name}, but {self.better_name} scores {gain}."
        return f"{choice} How it differs: {self.how_it_differs}."

    def position(self, before_the_step: str) -> Position:
        """The position to show in a terminal, with the first of the things that the play had shown.

        Its title begins with the given text, such as "Game 2, step".
        """
        title = f"{before_the_step} {self.step}: {self.grade}"
        text = " ".join([self.in_words(), *self.shown[:1]])
        return Position(title, text, frame_of_game(self.decision.game), place=Place.BEHIND, you=True)

    def row(self) -> Json:
        """The mistake as the JSON has it."""
        row: Json = {
            "file": self.game.file,
            "game": self.game.number,
            "step": self.step,
            "played": self.played_name,
            "better": self.better_name,
            "cost": self.cost,
            "exact": self.exact,
        }
        record = self.game.record
        if record.in_match:
            row["round"] = record.round
            row["points"] = record.points
        stage, phase, played_kind, better_kind = self.leak
        return row | {
            "grade": self.grade,
            "how": self.how_it_differs,
            "stage": stage,
            "phase": phase,
            "played_kind": played_kind,
            "better_kind": better_kind,
            "shown": self.shown,
        }


def mistakes_in(games: Sequence[CoachedGame], verdicts: Mapping[str, Verdict], shown: Json) -> list[Mistake]:
    """The mistakes of all games, costliest first."""
    mistakes = []
    for game in games:
        for key in game.decisions:
            if is_mistake(verdicts[key].cost):
                mistakes.append(Mistake(game, key, verdicts[key], shown.get(key, [])))
    return sorted(mistakes, key=lambda mistake: -mistake.cost.mean)


def _what_most_share(mistakes: Sequence[Mistake]) -> str:
    """Describes the differences of the better move that more than half of these mistakes share, or returns ""."""
    counts: Counter[str] = Counter()
    for mistake in mistakes:
        counts.update(mistake.phrases)
    shared = [phrase for phrase, count in counts.most_common() if 2 * count > len(mistakes)]
    if not shared:
        return ""
    costliest = mistakes[0]
    return description(shared, costliest.played, costliest.better)


def _cost_a_game(mistakes: Sequence[Mistake], games: Sequence[CoachedGame]) -> Estimate:
    """Its interval is over the games. One game alone says nothing of others, so it has that of its own playouts."""
    if len(games) == 1:
        return reduce(sum_of, [mistake.cost for mistake in mistakes])
    costs: dict[CoachedGame, float] = dict.fromkeys(games, 0)
    for mistake in mistakes:
        costs[mistake.game] += mistake.cost.mean
    return mean_of_losses([[cost] for cost in costs.values()])


def _row_of_kind(mistakes: Sequence[Mistake], games: Sequence[CoachedGame]) -> Json:
    row: Json = dict(zip(LEAK_KEYS, mistakes[0].leak, strict=True))
    row["times"] = len(mistakes)
    row["per_game"] = tidy(len(mistakes) / len(games))
    row["cost"] = _cost_a_game(mistakes, games)
    row["how"] = _what_most_share(mistakes)
    return row


def kinds_of(mistakes: Sequence[Mistake], games: Sequence[CoachedGame]) -> list[Json]:
    """A row for each kind of mistake, costliest first."""
    by_leak: dict[tuple[str, ...], list[Mistake]] = defaultdict(list)
    for mistake in mistakes:
        by_leak[mistake.leak].append(mistake)
    rows = [_row_of_kind(of_one_kind, games) for of_one_kind in by_leak.values()]
    return sorted(rows, key=lambda row: -row["cost"].mean)
