"""`discover`: the lines that make a strategy stronger. search.py finds them, and final_test.py tests them.

The *base* is the strategy under the playbook, which chooses among the moves that the lines leave. The *pool* is the
opponents that the search plays against, and the *unseen* opponent is kept for the final test.
"""

import math
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from durak_sim.common.errors import InputError
from durak_sim.common.folder_names import name_in
from durak_sim.common.json_data import Json
from durak_sim.common.values import BUILT_IN_PREFIX
from durak_sim.common.wording import label, plural
from durak_sim.judge.examples import frames_in
from durak_sim.playbooks.advice import sentence_of
from durak_sim.playbooks.lines import memory_for
from durak_sim.playbooks.memory import Memory
from durak_sim.playbooks.reading import read_line
from durak_sim.players.entrant import Entrant
from durak_sim.players.playbook import flattened, playbook_player
from durak_sim.players.specs import resolve
from durak_sim.records.frames import Frame, seen_in
from durak_sim.report.claims import Claim, Finding, but_in_points
from durak_sim.report.page import Place, Table
from durak_sim.rules import Rules
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Ledger, Ledgers
from durak_sim.scheduler.progress import Progress
from durak_sim.scheduler.requests import Ask, NotStored, Request, stored_ledgers
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.totals import Totals
from durak_sim.studies.discover.card import card_of
from durak_sim.studies.discover.edits import Lines
from durak_sim.studies.discover.examples import find_exhibits
from durak_sim.studies.discover.final_test import FinalTest, before_and_after, gain_in_points
from durak_sim.studies.discover.jobs import Race
from durak_sim.studies.discover.prices import Limits
from durak_sim.studies.discover.report import (
    FOUND_FILE,
    DiscoverResult,
    Found,
    brief_of,
    note_on_memory,
    report_parts,
    verdict,
)
from durak_sim.studies.discover.search import LineSearch
from durak_sim.studies.options import CHAMPION, LOWEST, DiscoverOptions
from durak_sim.studies.study import Study

USUAL_UNSEEN = ("veteran", "counter", "pairs", "thrifty")  # --unseen defaults to the first that is not in use
LAST_RESORT_UNSEEN = "random"
# By default the search has one step for every LINES_PER_STEP lines that it may find, plus SPARE_STEPS.
LINES_PER_STEP = 2
SPARE_STEPS = 4
STAND_IN_LINES = ("lead: avoid trump",)  # any line would do that applies under all rules


class Start(NamedTuple):
    """What the search starts from."""

    base: Entrant
    lines: Lines  # the lines that are on top of the base already


def _usual_unseen(sides: Sequence[Entrant]) -> str:
    """The name of a built-in that these sides do not use, as a player or as a base, or else LAST_RESORT_UNSEEN."""
    used: set[str] = set()
    for side in sides:
        for player in side.players:
            used.update(entrant.strategy for entrant in player.with_bases)
    for name in USUAL_UNSEEN:
        if name not in used:
            return name
    return LAST_RESORT_UNSEEN


def _code_and_values(side: Entrant) -> list[Any]:
    """What decides the play of a side's players, whatever their labels."""
    return [(player.code_key, tuple(player.values.items()), player.made_by) for player in side.players]


def _show_changes(before: Lines, after: Lines, stage: str, progress: Progress) -> None:
    for line in before:
        if line not in after:
            progress.show(f"{stage}: - {line}")
    for line in after:
        if line not in before:
            progress.show(f"{stage}: + {line}")


class Discover(Study[DiscoverOptions]):
    """The study. Its `against` is the pool, and then the opponent that the search never meets."""

    model = DiscoverOptions
    method = 3
    oldest_method = 3
    growing = ("steps", "test_games")
    made_key = "lines"

    @classmethod
    def prepare(cls, options: DiscoverOptions, given: Any, folder: Any) -> DiscoverOptions:
        if not options.strategies:
            options = replace(options, strategies=[LOWEST])
        if not options.steps:
            options = replace(options, steps=SPARE_STEPS + math.ceil(options.lines / LINES_PER_STEP))
        return options

    @classmethod
    def opponents(cls, options: DiscoverOptions) -> list[Any]:
        opponents = list(options.against) if options.against else [CHAMPION]
        if options.unseen:
            opponents.append(options.unseen)
        return opponents

    @classmethod
    def of(
        cls, options: DiscoverOptions, rules: Rules, entrants: Sequence[Entrant], against: Sequence[Entrant]
    ) -> Self:
        if options.unseen:
            return cls(options, rules, entrants, against)
        unseen = resolve(BUILT_IN_PREFIX + _usual_unseen([*entrants, *against]))
        return cls(options, rules, entrants, [*against, unseen])

    @property
    def side(self) -> Entrant:
        """The strategy or the team that is to be made stronger."""
        return self.entrants[0]

    @property
    def pool(self) -> list[Entrant]:
        return self.against[:-1]

    @property
    def unseen(self) -> Entrant:
        return self.against[-1]

    @cached_property
    def start(self) -> Start:
        base, lines = flattened(self.side.players[0])
        return Start(base, lines)

    @property
    def games(self) -> None:
        """The number of games is not known, as it depends on what the search finds."""

    def check(self) -> None:
        self.check_entrant_count(least=1, most=1, example="champion --lines 5 --rules duel")
        self.check_pool_size(len(self.against) - 1)
        self.check_start(self.rules)
        for entrant in self.everyone:
            entrant.must_compile("play the millions of games of discover")
        if any(_code_and_values(opponent) == _code_and_values(self.unseen) for opponent in self.pool):
            raise InputError(
                f"{self.unseen.name} is one of the opponents, so it is not unseen. Choose another --unseen."
            )
        self._refuse_lines_beyond_the_memory()

    def warn_before_play(self) -> None:
        own_lines = len(self.start.lines)
        if own_lines > self.options.lines:
            warnings.warn(
                f"{self.side.name} already has {own_lines} lines, and --lines {self.options.lines} counts them, so "
                f"some will be dropped. To add lines, give --lines more than {own_lines}.",
                stacklevel=1,
            )

    def _refuse_lines_beyond_the_memory(self) -> None:
        for line in self.start.lines:
            needed = memory_for(line)
            if needed > Memory.named(self.options.memory):
                raise InputError(
                    f'{self.side.name} has the line "{line}", which needs {needed.in_words}. '
                    f"Remove it, or use --memory {needed.typed}."
                )

    def arguments(self) -> list[str]:
        arguments = [str(self.side.argument)]
        for opponent in self.pool:
            arguments += ["--against", str(opponent.argument)]
        arguments += ["--unseen", str(self.unseen.argument)]
        return [*arguments, *self.rules.flags()]

    def _job_against(self, opponents: Sequence[Entrant], kind: type[Job], seed: int, **options: Any) -> Any:
        """A job in which the base plays each of the opponents."""
        sides = [self.side.led_by(self.start.base), *opponents]
        pairs = [(0, opponent) for opponent in range(1, len(sides))]
        return kind.versus(self.rules, seed, sides, pairs, **self.job_options(self.rules), **options)

    def _job_against_the_pool(self, kind: type[Job], seed: int, **options: Any) -> Any:
        return self._job_against(self.pool, kind, seed, **options)

    def _rounds_per_game(self) -> int:
        """1 for single rounds. For matches, their fixed length, or else the fewest rounds that can reach the target."""
        if not self.matches:
            return 1
        if self.rules.rounds:
            return self.rules.rounds
        worst_penalty = max(self.rules.penalties[-1], 1)
        points_to_go = self.rules.target - max(self.starting_points, default=0)
        return max(math.ceil(points_to_go / worst_penalty), 1)

    def _search(self, ask: Ask) -> LineSearch:
        options = self.options
        games = math.ceil(options.games / self._rounds_per_game())  # in matches, the option counts rounds
        limits = Limits(options.words, Memory.named(options.memory))
        return LineSearch(ask, self._job_against_the_pool, options.seed, games, options.lines, limits)

    def _final_request(self, name: str, opponents: Sequence[Entrant], playbooks: tuple[Lines, ...]) -> Request:
        job = self._job_against(opponents, Race, self.options.seed, playbooks=playbooks)
        return Request(f"{name} {job.hash}", job, job.deals_for(self.options.test_games))

    def _final_requests(self, test: FinalTest) -> list[Request]:
        return [
            self._final_request("test", self.pool, test.against_the_pool),
            self._final_request("unseen", [self.unseen], test.against_the_unseen),
        ]

    def play(self, ask: Ask, progress: Progress) -> Json:
        search = self._search(ask)
        lines = self.start.lines
        for step, better_lines in enumerate(search.steps(lines, self.options.steps), 1):
            progress.say(f"discover: step {step} of {self.options.steps}")
            progress.keep()
            _show_changes(lines, better_lines, f"step {step}", progress)
            lines = better_lines
        final_lines = search.pruned(lines)
        progress.keep()
        _show_changes(lines, final_lines, "pruning", progress)
        order = search.order_to_learn(final_lines)
        test = FinalTest(self.start.lines, final_lines, order)
        ask(self._final_requests(test))
        return {"lines": [str(line) for line in final_lines], "order": order}

    def made_player(self, made: Sequence[str] | None, folder: str) -> Entrant:
        lines = [read_line(text) for text in (STAND_IN_LINES if made is None else made)]
        player = playbook_player(FOUND_FILE, text="", lines=lines, base=self.start.base)
        return Entrant.of(player, address=name_in(folder, FOUND_FILE))

    def _playbook(self, lines: Lines) -> Found:
        base = self.start.base
        return Found(base, lines, self.copies.get(base.local_address, ""))

    def _playbook_so_far(self, ledgers: Ledgers) -> Found:
        """The playbook after the last step, or the pruning, whose jobs are all stored.

        The search is rerun on the stored tallies.
        """

        def ask_stored(requests: Sequence[Request]) -> list[Ledger]:
            return stored_ledgers(ledgers, requests)

        search = self._search(ask_stored)
        lines = self.start.lines
        with suppress(NotStored):
            for better_lines in search.steps(self.start.lines, self.options.steps):
                lines = better_lines
            lines = search.pruned(lines)
        return self._playbook(lines)

    def files_so_far(self, ledgers: Ledgers, root: str) -> dict[str, str]:
        return {FOUND_FILE: self._playbook_so_far(ledgers).text(root)}

    def so_far(self, ledgers: Ledgers) -> DiscoverResult:
        playbook = self._playbook_so_far(ledgers)
        rows = [{"text": str(line), "sentence": sentence_of(line)} for line in playbook.lines]
        data = self.data(unit=self.options.unit, lines=rows)
        finding = f"The playbook has {plural(len(rows), 'line')} so far, which have not been tested on fresh deals."
        cells = ["line"], [[f"{number}. {row['sentence']}"] for number, row in enumerate(rows, 1)]
        tables = [Table.of_text("", cells, place=Place.ANSWER, is_ranked=True)] if rows else []
        page = self.page("A playbook in the making", finding, "No test yet", tables, tables)
        return DiscoverResult.of(data, [page], headline=None, found=playbook)

    def _lines_found(self) -> Lines:
        return tuple(read_line(text) for text in self.found["lines"])

    def illustrate(self, ledgers: Ledgers, coordinator: Coordinator, for_a_folder: bool) -> None:
        if lines := self._lines_found():
            job = self._job_against_the_pool(Job, self.options.seed)
            self.exhibits = find_exhibits(self._playbook(lines), job, self.options.test_games, coordinator)

    def _example_rows(self, frames: Sequence[Frame]) -> list[Json]:
        rows = []
        for example, frame in zip(self.exhibits.get("examples", ()), frames, strict=True):
            rows.append(example | {"gain": Estimate(*example["gain"]), "table": seen_in(frame)})
        return rows

    def _result_data(self, test: FinalTest, on_pool: Totals, on_unseen: Totals, frames: Sequence[Frame]) -> Json:
        return self.data(
            unit=self.options.unit,
            games=on_pool.games,
            base=self.start.base.name,
            memory=self.options.memory,
            lines=test.line_rows(on_pool),
            against=[opponent.name for opponent in self.pool],
            **before_and_after(on_pool),
            unseen={"name": self.unseen.name, **before_and_after(on_unseen)},
            by_lines=test.learning_rows(on_pool),
            examples=self._example_rows(frames),
        )

    def _finding(self, data: Json, on_pool: Totals, changed: bool) -> Finding:
        _, *partners = self.side.players
        new_side = "+".join([FOUND_FILE, *(partner.name for partner in partners)])
        gains_on_pool = Claim(new_side, self.side.name, against=tuple(opponent.name for opponent in self.pool))
        claims = gains_on_pool.as_shown_by(data["gain"])
        if claims == [gains_on_pool]:  # the verdict mentions the unseen opponent only after a significant gain
            gains_on_unseen = replace(gains_on_pool, against=(self.unseen.name,))
            claims += gains_on_unseen.as_shown_by(data["unseen"]["gain"])
        finding = Finding(verdict(data, label(self.side.name), self.scored, changed), claims)
        if partners and changed:
            finding = finding.followed_by(Finding("Only the first of its players follows the lines."))
        caveat = but_in_points("it", gains_on_pool, data["gain"], gain_in_points(on_pool))
        return finding.followed_by(caveat)

    def result(self, ledgers: Ledgers) -> DiscoverResult:
        test = FinalTest(self.start.lines, self._lines_found(), self.found["order"])
        requests = self._final_requests(test)
        on_pool, on_unseen = [Totals(request.job, ledgers[request.label].blocks) for request in requests]
        frames = frames_in(self.exhibits)
        data = self._result_data(test, on_pool, on_unseen, frames)

        title = f"A playbook on top of {label(self.side.name)}"
        finding = self._finding(data, on_pool, changed=test.after != test.before)
        parts = [*report_parts(data, self.side.name, frames), note_on_memory(data), self.note_on_seats()]
        page = self.page(title, finding, f"Tested on {self.count(on_pool.games)} of fresh deals", parts, brief_of(data))
        page.about_cards = True
        page.card = card_of(data, self.rules, self.side.name, has_partners=bool(self.side.members))
        page.games_title = "Step through the examples"

        headline = self.headline("score", data["score"], on_pool.games)
        return DiscoverResult.of(data, [page], headline, self._playbook(test.after))
