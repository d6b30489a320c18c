"""The search of `discover`. Each step proposes edits for each group of phases, races them, and keeps the winners.

Every job has a seed of its own, so the deals of the study's seed are fresh for the final test. heats.py defines
*field* and *merit*, and prices.py the *price* of a playbook.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import Any

from durak_sim.common.errors import InputError
from durak_sim.native.intrinsics import mix
from durak_sim.playbooks.sense import check_meaning
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Ledger, Tally
from durak_sim.scheduler.requests import Ask, Request
from durak_sim.stats.totals import Totals
from durak_sim.studies.discover.edits import (
    Edit,
    Lines,
    edited,
    for_leads_and_throws,
    in_reading_order,
    places_taken_out,
    rearrangements,
    shortenings,
    some_of,
    without_a_word,
)
from durak_sim.studies.discover.heats import Candidate, Field, race_fields
from durak_sim.studies.discover.jobs import Proposing, Race
from durak_sim.studies.discover.phase_groups import phase_groups
from durak_sim.studies.discover.prices import Limits, price
from durak_sim.studies.discover.race_totals import score_sum

RACES_PER_STEP = 2  # the second is for the edits that gained in the first but did not win
MOST_IDLE_STEPS = 2  # the search ends after this many steps in a row that change nothing
# A winner is accepted if its merit is more than this many standard errors above 0.
ERRORS_FOR_A_NEW_LINE = 2.5
ERRORS_FOR_A_CHANGE = 1.0
ERRORS_FOR_A_SAVING = 0.0  # for a change that makes the playbook cheaper
# A line beyond the limit will push out another line. So it pays an extra price, the price of room, which is this share
# of the merit that was lost when a line was last dropped.
ROOM_PRICE_SHARE = 0.8
ORDERING_RACE_SIZE = 2  # the games of a race for the order to learn, as a multiple of a Proposing job's
FEWEST_DEALS = 2  # of a job, since a variance needs two


def _makes_sense(edit: Edit) -> bool:
    """Whether the edit's line, if it has one, would be accepted in a file."""
    if edit.line is None:
        return True
    try:
        check_meaning(edit.line)
    except InputError:
        return False
    return True


def _tally_of(ledger: Ledger) -> Tally:
    """The whole tally of one of the search's jobs, each of which has a single block."""
    return ledger.blocks[0].tally


def _edits_in(ledger: Ledger) -> list[Edit]:
    """The edits that a Proposing job has stored, in their order."""
    places = _tally_of(ledger)
    texts = sorted(places, key=lambda text: places[text])
    return [Edit.read(text) for text in texts]


def _is_surely_worth_its_price(winner: Candidate) -> bool:
    if not winner.edit.without:
        errors = ERRORS_FOR_A_NEW_LINE
    elif winner.added_price >= 0:
        errors = ERRORS_FOR_A_CHANGE
    else:
        errors = ERRORS_FOR_A_SAVING
    return winner.merit > errors * winner.error


def _accepted_edits(lines: Lines, winners: Iterable[Candidate]) -> list[Edit]:
    """The edits to make, of winners that come best first. They raced separately, so no two may share a phase."""
    accepted: list[Edit] = []
    for winner in winners:
        phases = winner.edit.phases(lines)
        clashes = any(phases & edit.phases(lines) for edit in accepted)
        if _is_surely_worth_its_price(winner) and not clashes:
            accepted.append(winner.edit)
    return accepted


def _runners_up(field: Field, made: Sequence[Edit]) -> list[Edit]:
    """The edits of a field that gained, and that can still be made after those that are `made`."""
    taken_out = places_taken_out(made)
    gaining = [candidate.edit for candidate in field if candidate.merit > 0]
    return [edit for edit in gaining if edit not in made and taken_out.isdisjoint(edit.without)]


class LineSearch:
    """The search for lines. `job_of` makes a job of some kind, with a seed and further options.

    `games` is the size of one Proposing job. Jobs are numbered as they are asked for, and their seeds and labels follow
    from their numbers, so a resumed search asks for the same ledgers.
    """

    def __init__(
        self, ask: Ask, job_of: Callable[..., Any], seed: int, games: int, most_lines: int, limits: Limits
    ) -> None:
        self._ask = ask
        self._job_of = job_of
        self._seed = seed
        self._games = games
        self._most_lines = most_lines
        self._limits = limits
        self._price_of_room = 0.0  # for each line beyond `most_lines`
        self._job_numbers = count()
        self._plain_job = job_of(Job, seed)
        self._groups = phase_groups(self._plain_job.rules)

    def steps(self, lines: Lines, most_steps: int) -> Iterator[Lines]:
        """Searches on from a playbook, and yields the playbook after each step."""
        idle_steps = 0
        for _ in range(most_steps):
            before = lines
            lines = self._improve(lines)
            lines = self._shorten(lines)
            yield lines
            idle_steps = idle_steps + 1 if lines == before else 0
            if idle_steps == MOST_IDLE_STEPS:
                return

    def pruned(self, lines: Lines) -> Lines:
        """The playbook without the lines and the words that are not worth their price beside the others.

        In each phase they are dropped one at a time: if two lines do the same work, either can go, but not both.
        """
        while True:
            edits_by_group: list[list[Edit]] = [[] for _ in self._groups]
            for edit in without_a_word(lines):
                edits_by_group[self._group_number(lines, edit)].append(edit)
            fields = [self._candidates(lines, edits) for edits in edits_by_group]
            accepted = _accepted_edits(lines, race_fields(lines, fields, self._race))
            if not accepted:
                return lines
            lines = edited(lines, *accepted)

    def order_to_learn(self, lines: Lines) -> list[int]:
        """The places of the lines, in such an order that each line adds the most score to the lines before it."""
        order: list[int] = []
        left = list(range(len(lines)))
        while len(left) > 1:
            best = self._best_addition(lines, order, left)
            order.append(best)
            left.remove(best)
        return order + left

    def _best_addition(self, lines: Lines, learned: Sequence[int], left: Sequence[int]) -> int:
        """The place, among those `left`, of the line that scores most when it is added to the `learned` lines."""
        longer_playbooks = [some_of(lines, [*learned, place]) for place in left]
        tally = self._race([some_of(lines, learned), *longer_playbooks], ORDERING_RACE_SIZE).tally
        scores = {place: score_sum(tally, number) for number, place in enumerate(left, 1)}
        return max(left, key=lambda place: scores[place])

    def _improve(self, lines: Lines) -> Lines:
        """Races a step's edits, and returns the playbook with those that are accepted.

        After a race, the edits that gained but did not win run again, on top of the winners.
        """
        edits_by_group = self._edits_to_try(lines)
        made: list[Edit] = []
        improved = lines
        for _ in range(RACES_PER_STEP):
            fields = [self._candidates(lines, edits, made) for edits in edits_by_group]
            winners = race_fields(improved, fields, self._race)
            accepted = _accepted_edits(lines, winners)
            if not accepted:
                break
            made += accepted
            improved = in_reading_order(edited(lines, *made))
            edits_by_group = [_runners_up(field, made) for field in fields]
        return improved

    def _shorten(self, lines: Lines) -> Lines:
        """Drops or merges the lines that are missed least until few enough are left, and sets the price of room."""
        while len(lines) > self._most_lines:
            self._price_of_room = 0.0
            field = self._candidates(lines, shortenings(lines))
            (winner,) = race_fields(lines, [field], self._race, must_win=True)
            lines = winner.lines
            loss = max(-winner.merit, 0.0)
            self._price_of_room = ROOM_PRICE_SHARE * loss
        return lines

    def _edits_to_try(self, lines: Lines) -> list[list[Edit]]:
        """All the edits of a step, by group of phases."""
        edits_by_group = self._propose(lines)
        for edits in edits_by_group:
            edits.extend(for_leads_and_throws(edits))
        for edit in [*shortenings(lines), *rearrangements(lines, self._groups)]:
            edits_by_group[self._group_number(lines, edit)].append(edit)
        return edits_by_group

    def _group_number(self, lines: Lines, edit: Edit) -> int:
        """The index of the first group that an edit touches, or of the last group if these rules lack its phases."""
        phases = edit.phases(lines)
        for number, group in enumerate(self._groups):
            if phases & group.whole:
                return number
        return len(self._groups) - 1

    def _candidates(self, lines: Lines, edits: Iterable[Edit], made: Sequence[Edit] = ()) -> Field:
        """A candidate for each distinct new playbook that one of the edits gives, on top of the edits `made`."""
        before = in_reading_order(edited(lines, *made))
        edits_by_playbook: dict[Lines, Edit] = {}
        for edit in edits:
            if _makes_sense(edit):
                after = in_reading_order(edited(lines, *made, edit))
                edits_by_playbook[after] = edit
        edits_by_playbook.pop(before, None)
        price_before = self._price(before)
        return [Candidate(edit, after, self._price(after) - price_before) for after, edit in edits_by_playbook.items()]

    def _price(self, lines: Lines) -> float:
        lines_too_many = max(len(lines) - self._most_lines, 0)
        return price(lines) + self._price_of_room * lines_too_many

    def _propose(self, lines: Lines) -> list[list[Edit]]:
        """Has a table of choices made for each group of phases, and returns the edits that each proposes."""
        deals = self._deals_for(self._games)
        requests = []
        for group in self._groups:
            options = {"playbooks": (lines,), "group": group, "deals": deals, "limits": self._limits}
            requests.append(self._next_request("proposing", Proposing, deals, options))
        return [_edits_in(ledger) for ledger in self._ask(requests)]

    def _race(self, playbooks: Sequence[Lines], size: float = 1) -> Totals:
        """Has the playbooks race on fresh deals, in `size` times as many games as a Proposing job has."""
        deals = self._deals_for(size * self._games)
        request = self._next_request("race", Race, deals, {"playbooks": tuple(playbooks)})
        (ledger,) = self._ask([request])
        return Totals(request.job, ledger.blocks)

    def _deals_for(self, games: float) -> int:
        return max(self._plain_job.deals_for(math.ceil(games)), FEWEST_DEALS)

    def _next_request(self, name: str, kind: type[Race], deals: int, options: dict[str, Any]) -> Request:
        number = next(self._job_numbers)
        job = self._job_of(kind, mix(self._seed, number), one_block=True, **options)
        return Request(f"{name} {number} {job.hash}", job, deals)
