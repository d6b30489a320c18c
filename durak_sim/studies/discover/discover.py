"""`discover`: the lines that make a strategy stronger. search.py finds them, and here they are tested."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Self

from durak_sim.common.errors import InputError
from durak_sim.common.json_data import Json
from durak_sim.common.values import BUILT_IN_PREFIX
from durak_sim.common.wording import label, plural
from durak_sim.game.cardsets import ALL
from durak_sim.game.notation import Move, show
from durak_sim.game.state import GameState
from durak_sim.judge.examples import Example, clear_examples, exhibits_of, frames_in
from durak_sim.playbooks.advice import sentence_of
from durak_sim.playbooks.differences import facts_for
from durak_sim.playbooks.lines import Line
from durak_sim.playbooks.reading import read_line
from durak_sim.players.compiled import ask_compiled
from durak_sim.players.entrant import Entrant
from durak_sim.players.playbook import flattened, playbook_player
from durak_sim.players.playbook_code import WITHOUT_LINE
from durak_sim.players.specs import resolve
from durak_sim.records.frames import seen_in
from durak_sim.report.claims import Claim, Finding, but_in_points
from durak_sim.rules import Rules
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.scheduler.progress import Progress
from durak_sim.scheduler.requests import Ask, NotStored, Request, stored_ledgers
from durak_sim.stats.estimates import Estimate, tidy
from durak_sim.stats.totals import Totals
from durak_sim.studies.discover.edits import Lines
from durak_sim.studies.discover.jobs import Race
from durak_sim.studies.discover.report import FOUND, DiscoverResult, Found, card_note, report_parts, verdict
from durak_sim.studies.discover.search import LineSearch, gains_of, some_of
from durak_sim.studies.judged import usual_judge
from durak_sim.studies.options import CHAMPION, LOWEST, DiscoverOptions
from durak_sim.studies.study import Study
from durak_sim.views.view import snapshot

UNSEEN = ("veteran", "counter", "pairs", "thrifty")  # the first that the study does not name otherwise


def _score(totals: Totals, number: int) -> Estimate:
    return totals.moments(f"playbook{number}.score", totals.job.seats_of(0) * totals.job.score_unit).share()


def _loss(totals: Totals, number: int, alpha: float = 0.05) -> Estimate:
    """How far a playbook of a race is behind the first."""
    return gains_of(totals, number).share(alpha).scaled(-2, 1)


def _before_and_after(totals: Totals) -> dict[str, Estimate]:
    return {"start": _score(totals, 1), "score": _score(totals, 0), "gain": _loss(totals, 1)}


def _play_of(side: Entrant) -> list[Any]:
    return [player.identity[:2] for player in side.players]


def _contrasts(others: list[Entrant], game: GameState, move: Move) -> Iterator[tuple[int, Move, Move]]:
    for place, other in enumerate(others):
        if (instead := ask_compiled(other, game)) != move:
            yield place, instead, move


def _shown(lines: Lines, better: Lines, stage: str, progress: Progress) -> Lines:
    """Shows what has changed, and returns the better lines."""
    for sign, some, others in (("-", lines, better), ("+", better, lines)):
        for line in (line for line in some if line not in others):
            progress.show(f"{stage}: {sign} {line}")
    return better


def _told(example: Example, line: Line, gain: Estimate) -> Json:
    """An example as in the JSON. Its facts are about the card that the line prefers or avoids."""
    card = example.moves[line.prefers] & ALL
    facts = {"card": show(card), "facts": facts_for(line, snapshot(example.decision.game), card)}
    return {"line": example.topic + 1} | example.told("otherwise", "played") | {"gain": list(gain)} | facts


class Discover(Study[DiscoverOptions]):
    """The study. Its `against` is the pool, and then the opponent that the search never meets."""

    model = DiscoverOptions
    method = oldest_method = 2
    growing = ("steps", "test_games")

    @classmethod
    def prepare(cls, options: DiscoverOptions, given: Any, folder: Any) -> DiscoverOptions:
        steps = options.steps or 4 + (options.lines + 1) // 2
        return replace(options, strategies=options.strategies or [LOWEST], steps=steps)

    @classmethod
    def opponents(cls, options: DiscoverOptions) -> list[Any]:
        return [*(options.against or [CHAMPION]), *([options.unseen] if options.unseen else [])]

    @classmethod
    def of(
        cls, options: DiscoverOptions, rules: Rules, entrants: Sequence[Entrant], against: Sequence[Entrant]
    ) -> Self:
        if options.unseen:
            return cls(options, rules, entrants, against)
        players = (player for side in (*entrants, *against) for player in side.players)
        met = {one.strategy for player in players for one in player.with_bases}
        unseen = next((name for name in UNSEEN if name not in met), "random")
        return cls(options, rules, entrants, [*against, resolve(BUILT_IN_PREFIX + unseen)])

    def check(self) -> None:
        self.needs(1, 1, "champion --lines 5 --rules duel")
        self.needs_a_pool(len(self.against) - 1)
        for entrant in self.everyone:
            entrant.must_compile("play the millions of games of discover")
        if any(_play_of(entrant) == _play_of(self.against[-1]) for entrant in self.against[:-1]):
            raise InputError(
                f"{self.against[-1].name} is one of the opponents, so it is not unseen. Choose another --unseen."
            )

    @cached_property
    def start(self) -> tuple[Entrant, Lines]:
        """The base, and the lines that there are on top of it already."""
        return flattened(self.entrants[0].players[0])

    def job_of(self, kind: type[Job], seed: int, unseen: bool = False, **options: Any) -> Any:
        pool = self.against[-1:] if unseen else self.against[:-1]
        pairs = [(0, 1 + place) for place in range(len(pool))]
        return kind.versus(
            self.rules, seed, [self.entrants[0].led_by(self.start[0]), *pool], pairs, **self.job_options, **options
        )

    def search(self, ask: Ask) -> LineSearch:
        """The search for lines. In matches, `games` counts rounds."""
        rules = self.rules
        options = self.options
        rounds = (rules.rounds or math.ceil(rules.target / max(rules.penalties[-1], 1))) if self.matches else 1
        return LineSearch(ask, self.job_of, options.seed, -(-options.games // rounds), options.lines, options.words)

    def steps(self, search: LineSearch) -> Iterator[Lines]:
        return search.steps(self.start[1], self.options.steps)

    def tests(self, lines: Lines, order: list[int]) -> list[Request]:
        """The final races: the result, the start, the result without each line, and its first few lines to learn."""
        pair = (lines, self.start[1])
        places = range(len(lines))
        parts = [some_of(lines, {*places} - {place}) for place in places] + [some_of(lines, order[:n]) for n in places]
        jobs = {
            "test": self.job_of(Race, self.options.seed, playbooks=(*pair, *parts)),
            "unseen": self.job_of(Race, self.options.seed, True, playbooks=pair),
        }
        return [
            Request(f"{name} {job.hash}", job, job.deals_for(self.options.test_games)) for name, job in jobs.items()
        ]

    @property
    def games(self) -> None:
        """The number of games is not known, as it depends on what the search finds."""

    def play(self, ask: Ask, progress: Progress) -> Json:
        search = self.search(ask)
        lines = self.start[1]
        for number, better in enumerate(self.steps(search), 1):
            progress.say(f"discover: step {number} of {self.options.steps}")
            progress.keep()
            lines = _shown(lines, better, f"step {number}", progress)
        lines = _shown(lines, search.without_idle_words(lines), "without idle words", progress)
        order = search.order_to_learn(lines)
        ask(self.tests(lines, order))
        return {"lines": list(map(str, lines)), "order": order}

    def found_so_far(self, ledgers: Ledgers) -> Found:
        playbooks = [self.start[1]]
        with suppress(NotStored):
            playbooks += self.steps(self.search(partial(stored_ledgers, ledgers)))
        return self.playbook(playbooks[-1])

    def playbook(self, lines: Lines) -> Found:
        base = self.start[0]
        return Found(base, lines, self.copies.get(base.local_address, ""))

    def files_so_far(self, ledgers: Ledgers, root: str) -> dict[str, str]:
        return {FOUND: self.found_so_far(ledgers).text(root)}

    def so_far(self, ledgers: Ledgers) -> DiscoverResult:
        found = self.found_so_far(ledgers)
        rows = [{"text": str(line), "sentence": sentence_of(line)} for line in found.lines]
        finding = f"The playbook has {plural(len(rows), 'line')} so far, which have not been tested on fresh deals."
        page = self.page("A playbook in the making", finding, "No test yet", [row["text"] for row in rows])
        return DiscoverResult.of(self.data(unit=self.options.unit, lines=rows), page, None, found)

    def illustrate(self, ledgers: Ledgers, coordinator: Coordinator, for_a_folder: bool) -> None:
        if not (lines := tuple(map(read_line, self.found["lines"]))):
            return
        player = Entrant.of(playbook_player(FOUND, "", lines, self.start[0]), FOUND)
        others = [player.using({WITHOUT_LINE: number}) for number in range(1, len(lines) + 1)]
        job = self.job_of(Job, self.options.seed)
        job = replace(job, entrants=(player, *job.entrants[1:]))
        judge = usual_judge(coordinator, self.options.seed)
        wanted = dict.fromkeys(range(len(lines)), 1)
        found = clear_examples(judge, job, self.options.test_games, wanted, partial(_contrasts, others), coordinator)
        self.exhibits = exhibits_of([(one, _told(one, lines[one.topic], gain)) for one, gain in found])

    def arguments(self) -> list[str]:
        words = super().arguments()
        unseen = 1 + 2 * (len(self.against) - 1)
        return [*words[:unseen], "--unseen", *words[unseen + 1 :]]

    def finding(self, data: Json, test: Totals, changed: bool) -> Finding:
        start = self.entrants[0]
        found = "+".join([FOUND, *(partner.name for partner in start.players[1:])])
        on_pool = Claim(found, start.name, against=self.pool_names[:-1])
        claims = on_pool.as_shown_by(data["gain"])
        if claims == [on_pool]:  # only then does the verdict go on to the opponent that was never met
            claims += replace(on_pool, against=self.pool_names[-1:]).as_shown_by(data["unseen"]["gain"])
        finding = Finding(verdict(data, label(start.name), self.scored, changed), claims)
        margin = test.margin("playbook0", (test, "playbook1"))
        return finding.followed_by(but_in_points("it", on_pool, data["gain"], margin))

    def result(self, ledgers: Ledgers) -> DiscoverResult:
        lines = tuple(map(read_line, self.found["lines"]))
        order = self.found["order"]
        test, unseen = (Totals(job, ledgers[name].blocks) for name, job, _ in self.tests(lines, order))
        rows = [
            {"text": str(line), "sentence": sentence_of(line), "worth": _loss(test, number, 0.05 / len(lines))}
            | {"per_game": tidy(test.tally[f"playbook{number}.changes"] / test.games)}
            for number, line in enumerate(lines, 2)
        ]
        scores = [_score(test, 2 + len(lines) + n) for n in range(len(lines))] + [_score(test, 0)]
        data = self.data(unit=self.options.unit, games=test.games, base=self.start[0].name, lines=rows)
        data |= {"against": [entrant.name for entrant in self.against[:-1]], **_before_and_after(test)}
        data["unseen"] = {"name": self.against[-1].name} | _before_and_after(unseen)
        data["by_lines"] = [
            {"lines": n, "adds": order[n - 1] + 1 if n else None, "score": score} for n, score in enumerate(scores)
        ]
        frames = frames_in(self.exhibits)
        data["examples"] = [
            example | {"gain": Estimate(*example["gain"]), "table": seen_in(frame)}
            for example, frame in zip(self.exhibits.get("examples", ()), frames, strict=True)
        ]
        name = label(self.entrants[0].name)
        parts = report_parts(data, frames)
        parts.append(self.note_on_seats())
        finding = self.finding(data, test, changed=lines != self.start[1])
        pages = self.page(f"A playbook on top of {name}", finding, f"Tested on {self.count(test.games)}", parts)
        pages[0].card = [(place + 1, sentence_of(lines[place])) for place in order]
        pages[0].card_note = card_note(label(self.start[0].name))
        pages[0].chart_last = pages[0].about_cards = True
        headline = self.headline("score", data["score"], test.games)
        return DiscoverResult.of(data, pages, headline, self.playbook(lines))

    @property
    def intervals(self) -> str:
        return "Intervals are 95%, and those of the lines hold together."
