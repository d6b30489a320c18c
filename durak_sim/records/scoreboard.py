"""A match as its sides would tell it: the points of each round, the score after it, and the final one.

A score has the points of one seat's side first, as in "1:6". Fewer points are better.
"""

from collections.abc import Sequence
from typing import NamedTuple

from durak_sim.common.wording import joined, label
from durak_sim.game.match import is_last_round, points_after
from durak_sim.game.seats import by_teams, team_number
from durak_sim.game.state import OVER, GameState
from durak_sim.records.reading import Record

LONGEST_NAME = 24  # characters
HEADINGS = ("round", "penalty points", "total so far")


def _by_sides(points: Sequence[int], teams: bool, seat: int) -> list[int]:
    """The points of each side, from that of `seat` clockwise."""
    if not teams:
        return [*points[seat:], *points[:seat]]
    totals = [sum(team) for team in by_teams(points)]
    ours = team_number(seat)
    return [totals[ours], totals[1 - ours]]


def bare_score(points: Sequence[int], teams: bool, seat: int) -> str:
    return ":".join(str(total) for total in _by_sides(points, teams, seat))


def _standing(points: Sequence[int], teams: bool, seat: int) -> str:
    ours, *theirs = _by_sides(points, teams, seat)
    if ours == min(theirs):
        return "level"
    return "ahead" if ours < min(theirs) else "behind"


def score_in_words(points: Sequence[int], teams: bool, seat: int) -> str:
    """Such as "1:6 ahead" or "3:3 level". Before anybody has points it is just "0:0"."""
    if not any(points):
        return bare_score(points, teams, seat)
    return f"{bare_score(points, teams, seat)} {_standing(points, teams, seat)}"


def final_in_words(points: Sequence[int], teams: bool, seat: int, side: str) -> str:
    """A sentence on a finished match, such as "You won the match 4:9.". `side` names the side of `seat`."""
    score = bare_score(points, teams, seat)
    standing = _standing(points, teams, seat)
    if standing == "level":
        has_two_sides = teams or len(points) == 2
        return f"The match ended level at {score}." if has_two_sides else f"{side} shared the win at {score}."
    verb = "won" if standing == "ahead" else "lost"
    return f"{side} {verb} the match {score}."


class RoundResult(NamedTuple):
    """The penalty points of each seat before and after a round of a match."""

    number: int
    before: list[int]
    after: list[int] | None  # None if the round is unfinished
    ends_the_match: bool

    @classmethod
    def of(cls, record: Record, end: GameState) -> "RoundResult":
        """`end` is the record's last position."""
        if end.phase != OVER:
            return cls(record.round, list(record.points), None, ends_the_match=False)
        return cls(record.round, list(record.points), points_after(end), bool(is_last_round(end.array)))

    def taken(self, teams: bool, seat: int) -> str:
        """The points that the sides took in this round."""
        if self.after is None:
            return "unfinished"
        gains = [after - before for before, after in zip(self.before, self.after, strict=True)]
        return bare_score(gains, teams, seat)


def _seats_of_side(record: Record, seat: int) -> Sequence[int]:
    rules = record.rules
    return by_teams(range(rules.players))[team_number(seat)] if rules.teams else [seat]


def _name_of_side(record: Record, seat: int) -> str:
    """The names of its players, or "" if the record has none or they do not tell it from another side."""
    if len(record.strategies) != record.rules.players:
        return ""
    names = [label(name, LONGEST_NAME) for name in record.strategies]
    ours = _seats_of_side(record, seat)
    our_names = dict.fromkeys(names[member] for member in ours)
    their_names = {name for other, name in enumerate(names) if other not in ours}
    return "" if their_names.issuperset(our_names) else "+".join(our_names)


class Scoreboard(NamedTuple):
    """Some rounds of a match that follow one another, as `seat` sees them. `record` is that of any of them."""

    rounds: Sequence[RoundResult]
    record: Record
    seat: int
    you: bool = False  # whether the reader has that seat

    @property
    def _side(self) -> str:
        """The seat's side, as the subject of a sentence."""
        if self.you:
            return "You"
        name = _name_of_side(self.record, self.seat)
        return name if name else self._side_in_a_sentence.capitalize()

    @property
    def _side_in_a_sentence(self) -> str:
        if name := _name_of_side(self.record, self.seat):
            return name
        seats = [str(member) for member in _seats_of_side(self.record, self.seat)]
        return f"seats {joined(seats)}" if len(seats) > 1 else f"seat {self.seat}"

    @property
    def order(self) -> str:
        """Says whose points come first."""
        rules = self.record.rules
        yours = "your team's" if rules.teams else "yours"
        first = yours if self.you else f"those of {self._side_in_a_sentence}"
        others = "" if rules.two_sided else ", and then clockwise"
        return f"Penalty points are given with {first} first{others}, and fewer are better."

    def rows(self) -> list[list[str]]:
        """A row under HEADINGS for each round."""
        teams = self.record.rules.teams
        rows = []
        for result in self.rounds:
            score = "" if result.after is None else score_in_words(result.after, teams, self.seat)
            rows.append([str(result.number), result.taken(teams, self.seat), score])
        return rows

    @property
    def start(self) -> str:
        """A sentence on the score before the first of these rounds. It is empty if nobody had points."""
        first = self.rounds[0]
        if not any(first.before):
            return ""
        return f"Round {first.number} began at {score_in_words(first.before, self.record.rules.teams, self.seat)}."

    @property
    def result(self) -> str:
        """A sentence on how the match ended, or else on where these rounds leave it."""
        last = self.rounds[-1]
        teams = self.record.rules.teams
        if last.after is not None and last.ends_the_match:
            return final_in_words(last.after, teams, self.seat, self._side)
        points = last.before if last.after is None else last.after
        when = f"In round {last.number}" if last.after is None else f"After round {last.number}"
        whose = "" if self.you else f" for {self._side_in_a_sentence}"
        return f"{when} the unfinished match stands at {score_in_words(points, teams, self.seat)}{whose}."
