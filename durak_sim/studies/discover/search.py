"""The search of `discover`. Each step proposes edits for each group of phases, races them, and keeps the winners.

Every job has deals of its own, and none has those of the study's seed.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from durak_sim.common.errors import InputError
from durak_sim.native.intrinsics import mix
from durak_sim.playbooks.sense import check_meaning
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.requests import Ask, Request
from durak_sim.stats.estimates import Moments
from durak_sim.stats.totals import Totals
from durak_sim.studies.discover.edits import (
    Edit,
    Lines,
    edited,
    for_leads_and_throws,
    in_reading_order,
    phase_sets,
    price,
    rearrangements,
    shortenings,
    without_a_word,
)
from durak_sim.studies.discover.jobs import Proposing, Race

HEATS = (0.125, 0.375, 1, 2, 4)  # the sizes of a race's heats, in the games of one proposal
RACES = 2  # for the proposals of one step
SURE_OF_A_LINE, SURE_OF_AN_EDIT, SETTLED = 2.5, 1.0, 3.0  # in standard errors
IDLE_STEPS = 2  # in a row, after which the search ends


@dataclass
class Candidate:
    """An edit in a race. Its merit is its gain less the price of its words."""

    edit: Edit
    lines: Lines  # with the edit
    dearer: float
    gains: Moments | None = None  # of (gain + 1) / 2

    @property
    def merit(self) -> float:
        return (2 * self.gains.mean - 1 if self.gains else 0) - self.dearer

    @property
    def error(self) -> float:
        return 2 * math.sqrt(self.gains.variance) if self.gains else math.inf


def gains_of(totals: Totals, number: int) -> Moments:
    """The gain of a playbook in a race over the first, as (gain + 1) / 2."""
    unit = totals.job.seats_of(0) * totals.job.score_unit
    return totals.difference(f"playbook{number}.score", "playbook0.score", f"playbook{number}.cross", unit)


def some_of(lines: Lines, places: Iterable[int]) -> Lines:
    return tuple(lines[place] for place in sorted(places))


def _makes_sense(edit: Edit) -> bool:
    """Whether its line would be accepted in a file."""
    try:
        if edit.line:
            check_meaning(edit.line)
    except InputError:
        return False
    return True


def _in_reach(candidates: list[Candidate]) -> list[Candidate]:
    """Those that may yet win, the best first."""
    ranked = sorted(candidates, key=lambda candidate: -candidate.merit)
    return [one for one in ranked if one.merit + 2 * one.error >= ranked[0].merit - ranked[0].error]


def _halved(candidates: list[Candidate]) -> list[Candidate]:
    """The better half, less those that cannot win. Of those that have played alike, the cheapest stays."""
    candidates = sorted(candidates, key=lambda candidate: -candidate.merit)
    distinct = [one for place, one in enumerate(candidates) if all(one.gains != up.gains for up in candidates[:place])]
    return _in_reach(distinct[: -(-len(distinct) // 2)])


class LineSearch:
    """The search for lines. `job_of` makes a job of some kind, with a seed and further options."""

    def __init__(self, ask: Ask, job_of: Callable[..., Any], seed: int, games: int, lines: int, words: int) -> None:
        self._most_lines = lines
        self._words = words
        self._price_of_room = 0.0  # for a line beyond the most: about what the last one to be dropped was worth
        self._ask = ask
        self._job_of = job_of
        self._seed = seed
        self._games = games
        self._numbers = count()
        self._plain = job_of(Job, seed)
        self._groups = phase_sets(self._plain.rules)

    def _request(self, kind: type[Race], games: float, playbooks: Sequence[Lines], **options: Any) -> Request:
        number = next(self._numbers)
        deals = max(self._plain.deals_for(math.ceil(games)), 2)
        options |= {"deals": deals, "most_words": self._words} if kind is Proposing else {}
        job = self._job_of(kind, mix(self._seed, number), one_block=True, playbooks=tuple(playbooks), **options)
        return Request(f"{kind.__name__.lower()} {number} {job.hash}", job, deals)

    def _proposed(self, lines: Lines) -> list[list[Edit]]:
        requests = [self._request(Proposing, self._games, [lines], group=tuple(group)) for group in self._groups]
        tallies = [ledger.blocks[0].tally for ledger in self._ask(requests)]
        return [list(map(Edit.read, sorted(tally, key=tally.__getitem__))) for tally in tallies]

    def _price(self, lines: Lines) -> float:
        return price(lines) + self._price_of_room * max(len(lines) - self._most_lines, 0)

    def _candidates(self, lines: Lines, edits: Iterable[Edit], made: Sequence[Edit] = ()) -> list[Candidate]:
        """The distinct edits, each on top of those that are `made`."""
        before = in_reading_order(edited(lines, *made))
        distinct = {in_reading_order(edited(lines, *made, edit)): edit for edit in edits if _makes_sense(edit)}
        distinct.pop(before, None)
        return [Candidate(edit, new, self._price(new) - self._price(before)) for new, edit in distinct.items()]

    def _winners(self, lines: Lines, fields: list[list[Candidate]], must_win: bool = False) -> list[Candidate]:
        """The best of each field, by successive halving. All fields share their games."""
        for heat, size in enumerate(HEATS):
            running = [
                one
                for field in fields
                for one in field
                if len(field) > 1 or not (must_win or (heat and one.merit >= SETTLED * one.error))
            ]
            if not running:
                break
            request = self._request(Race, size * self._games, [lines, *(one.lines for one in running)])
            totals = Totals(request.job, self._ask([request])[0].blocks)
            for number, one in enumerate(running, 1):
                one.gains = gains_of(totals, number).plus(one.gains)
            fields = [
                [one for one in (_halved if heat else _in_reach)(field) if must_win or one.merit + 2 * one.error > 0]
                for field in fields
            ]
        return sorted((field[0] for field in fields if field), key=lambda candidate: -candidate.merit)

    def _edits(self, lines: Lines) -> list[list[Edit]]:
        """All that a step tries, by the first group of phases that each touches."""
        fields = self._proposed(lines)
        for field in fields:
            field += [wider for edit in field for wider in for_leads_and_throws(edit)]
        for edit in [*shortenings(lines), *rearrangements(lines, self._groups)]:
            touched = (place for place, group in enumerate(self._groups) if edit.phases(lines) & group[-1])
            fields[next(touched, -1)].append(edit)
        return fields

    def _improved(self, lines: Lines) -> Lines:
        """After a race, the edits that gained but did not win run again, on top of the winners."""
        edits = self._edits(lines)
        made = list[Edit]()
        for _ in range(RACES):
            fields = [self._candidates(lines, own, made) for own in edits]
            won = list[Edit]()
            for one in self._winners(in_reading_order(edited(lines, *made)), fields):
                sure = SURE_OF_AN_EDIT * (one.dearer >= 0) if one.edit.without else SURE_OF_A_LINE
                clashes = any(one.edit.phases(lines) & edit.phases(lines) for edit in won)
                won += [one.edit] if one.merit > sure * one.error and not clashes else []
            made += won
            gone = {place for edit in made for place in edit.without}
            edits = [
                [
                    one.edit
                    for one in field
                    if one.merit > 0 and one.edit not in made and gone.isdisjoint(one.edit.without)
                ]
                for field in fields
                if won
            ]
        return in_reading_order(edited(lines, *made))

    def _shortened(self, lines: Lines) -> Lines:
        while len(lines) > self._most_lines:
            self._price_of_room = 0.0
            (winner,) = self._winners(lines, [self._candidates(lines, shortenings(lines))], must_win=True)
            lines = winner.lines
            self._price_of_room = 0.8 * max(-winner.merit, 0.0)
        return lines

    def without_idle_words(self, lines: Lines) -> Lines:
        """Drops one at a time, since of two words that say the same each is idle only beside the other."""
        while edits := list(without_a_word(lines)):
            request = self._request(Race, self._games, [lines, *(edited(lines, edit) for edit in edits)])
            tally = self._ask([request])[0].blocks[0].tally
            if not (idle := [edit for number, edit in enumerate(edits, 1) if not tally[f"playbook{number}.changes"]]):
                break
            lines = edited(lines, idle[0])
        return lines

    def steps(self, lines: Lines, steps: int) -> Iterator[Lines]:
        """The playbook after each."""
        idle = 0
        for _ in range(steps):
            before = lines
            lines = self._shortened(self._improved(lines))
            yield lines
            if (idle := idle + 1 if lines == before else 0) == IDLE_STEPS:
                return

    def order_to_learn(self, lines: Lines) -> list[int]:
        """The places of the lines. Each is the one that adds most to those before it."""
        order: list[int] = []
        while len(left := [place for place in range(len(lines)) if place not in order]) > 1:
            playbooks = [some_of(lines, order), *(some_of(lines, [*order, place]) for place in left)]
            request = self._request(Race, 2 * self._games, playbooks)
            tally = self._ask([request])[0].blocks[0].tally
            order.append(max(left, key=lambda place: tally[f"playbook{1 + left.index(place)}.score"]))
        return order + left
