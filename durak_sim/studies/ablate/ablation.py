"""The jobs that measure a player's parts. A part is worth the player's score, less its score with that part changed."""

from collections.abc import Sequence
from dataclasses import replace

from durak_sim.playbooks.advice import sentence_of
from durak_sim.playbooks.reading import read_line
from durak_sim.players.entrant import Entrant
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.scheduler.requests import Request
from durak_sim.stats.estimates import ALPHA, Estimate, tidy
from durak_sim.stats.totals import Totals
from durak_sim.studies.ablate.job import Comparing
from durak_sim.studies.ablate.parts import Part, base_of, with_only
from durak_sim.studies.ablate.worths import Change, LineWorth, PartWorth, ValueWorth

LENGTH_TALLIES = r"length(\.squared)?$"  # game lengths can show that play differed even if the scores are equal
WHOLE = "as it is"  # the label of the unchanged player's ledger
BASE = "its base"  # the label of the ledger of a playbook without any of its lines


def _change_label(part_number: int, change_number: int) -> str:
    return f"part {part_number}.{change_number}"


def _comparing_label(line_number: int) -> str:
    return f"changes {line_number}"


def _alone_label(line_number: int) -> str:
    return f"alone {line_number}"


def _played_by(job: Job, player: Entrant) -> Job:
    """The same job with another first entrant."""
    _, *others = job.entrants
    return replace(job, entrants=(player, *others))


class Ablation:
    """The changes to the first entrant of `job`, which all play the same deals. Parts and changes count from 1.

    A line can be worth much just because it undoes another. So if `alone` is set, the playbook's base plays too, both
    with no line and with each line as its only line.
    """

    def __init__(self, job: Job, parts: Sequence[Part], games: int, alone: bool) -> None:
        self.parts = parts
        self.has_base = alone
        whole_job = replace(job, tallies=f"{job.tallies}|{LENGTH_TALLIES}")
        self._jobs = {WHOLE: whole_job} | self._jobs_of_changes(whole_job)
        if alone:
            self._jobs |= self._jobs_of_lines_alone(whole_job)
        deals = whole_job.deals_for(games)
        self.requests = [Request(label, its_job, deals) for label, its_job in self._jobs.items()]
        # By Bonferroni's correction, the confidence intervals of all changes hold at once.
        changes = sum(len(part.changed) for part in parts)
        self._alpha = ALPHA / max(changes, 1)

    def _jobs_of_changes(self, job: Job) -> dict[str, Job]:
        jobs = {}
        for number, part in enumerate(self.parts, 1):
            for change_number, changed in enumerate(part.changed.values(), 1):
                jobs[_change_label(number, change_number)] = _played_by(job, changed)
            if part.is_line:
                jobs[_comparing_label(number)] = job.as_kind(Comparing, entrants=(*job.entrants, part.without_line))
        return jobs

    def _jobs_of_lines_alone(self, job: Job) -> dict[str, Job]:
        playbook = job.entrants[0]
        jobs = {BASE: _played_by(job, base_of(playbook))}
        for number in range(1, len(self.parts) + 1):
            jobs[_alone_label(number)] = _played_by(job, with_only(playbook, number))
        return jobs

    def totals(self, ledgers: Ledgers, label: str) -> Totals:
        return Totals(self._jobs[label], ledgers[label].blocks)

    def margin_of_line(self, ledgers: Ledgers, number: int) -> Estimate | None:
        """How many fewer penalty points a round the playbook takes with this line than without it."""
        without_line = self.totals(ledgers, _change_label(number, change_number=1))
        return self.totals(ledgers, WHOLE).penalty_lead(over=(without_line, "strategy0"))

    def worths(self, ledgers: Ledgers) -> list[PartWorth]:
        """What each part is worth, in the player's order."""
        whole = self.totals(ledgers, WHOLE)
        worths: list[PartWorth] = []
        for number, part in enumerate(self.parts, 1):
            if part.is_line:
                worths.append(self._worth_of_line(ledgers, whole, number, part))
            else:
                worths.append(self._worth_of_value(ledgers, whole, number, part))
        return worths

    def _worth_of_line(self, ledgers: Ledgers, whole: Totals, number: int, part: Part) -> LineWorth:
        without_line = self.totals(ledgers, _change_label(number, change_number=1))
        left_out = Change(None, part.without_line, whole.above(without_line, self._alpha))
        changed_moves = self.totals(ledgers, _comparing_label(number)).tally["changes"]
        gain_alone = None
        if self.has_base:
            line_alone = self.totals(ledgers, _alone_label(number))
            gain_alone = line_alone.above(self.totals(ledgers, BASE), self._alpha)
        return LineWorth(
            name=part.name,
            changes=[left_out],
            is_dead=changed_moves == 0,
            number=number,
            sentence=sentence_of(read_line(part.name)),
            per_game=tidy(changed_moves / whole.games),
            unit="match" if whole.job.matches else "round",
            alone=gain_alone,
        )

    def _worth_of_value(self, ledgers: Ledgers, whole: Totals, number: int, part: Part) -> ValueWorth:
        steps = []
        is_dead = True
        for change_number, (value, player) in enumerate(part.changed.items(), 1):
            after_step = self.totals(ledgers, _change_label(number, change_number))
            steps.append(Change(value, player, whole.above(after_step, self._alpha)))
            if after_step.blocks != whole.blocks:
                is_dead = False
        return ValueWorth(name=part.name, changes=steps, is_dead=is_dead, value=part.value)
