"""`ablate`: what each line, switch or parameter of a player is worth."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

from durak_sim.common.errors import InputError
from durak_sim.common.wording import joined, label
from durak_sim.playbooks.phrases import capitalised
from durak_sim.players.entrant import Entrant
from durak_sim.report.claims import Claim, Finding, but_in_points
from durak_sim.report.text import PERCENT, in_pp, interval
from durak_sim.report.verdicts import Lead, lead_in
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.scheduler.requests import Request
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.totals import Totals
from durak_sim.studies.ablate.ablation import BASE, WHOLE, Ablation
from durak_sim.studies.ablate.parts import base_of, lines_of, parameters_of
from durak_sim.studies.ablate.report import WorthReport
from durak_sim.studies.ablate.worths import HELPS, HURTS, LineWorth, PartWorth
from durak_sim.studies.options import CHAMPION, AblateOptions
from durak_sim.studies.result import Result
from durak_sim.studies.study import Study

MOST_DEAD_NAMED = 3  # parts that change no game; if there are more, the headline gives only their count


@dataclass(repr=False, eq=False)
class AblateResult(Result):
    """The result of `ablate`. `parts` has a row for each line, switch or number, in the player's order."""

    parts: pd.DataFrame


class BaseScore(NamedTuple):
    """What a playbook's base scores, and what the playbook gains over that."""

    score: Estimate
    gain: Estimate


def _on_the_best(best: PartWorth, worths: Sequence[PartWorth]) -> str:
    """A clause on the best part. It says "the most" only if that part's interval lies above all the others."""
    others = [part for part in worths if part is not best]
    if others and all(other.worth.high < best.worth.low for other in others):
        return f"{best.short_name} is worth the most, {in_pp(best.worth)}"
    return f"{best.short_name} is worth {in_pp(best.worth)}"


def _on_the_dead(dead: Sequence[PartWorth], part_count: int) -> str:
    if len(dead) <= MOST_DEAD_NAMED:
        subject = joined([part.short_name for part in dead])
    else:
        subject = f"{len(dead):,} of the {part_count:,} {dead[0].kind}s"
    verb = "change" if len(dead) > 1 else "changes"
    return f"{subject} never {verb} a game"


class Ablate(Study[AblateOptions]):
    model = AblateOptions
    method = 2  # method 1 played neither a playbook's base nor its lines alone

    @classmethod
    def opponents(cls, options: AblateOptions) -> list[Any]:
        return options.against if options.against else [CHAMPION]

    @property
    def _side(self) -> Entrant:
        """The player with its partners, if it has any."""
        return self.entrants[0]

    @property
    def _player(self) -> Entrant:
        """The player whose parts are changed. In a team, that is the first member."""
        return self._side.players[0]

    @cached_property
    def ablation(self) -> Ablation:
        self.check_entrant_count(least=1, most=1, example="careful.playbook --against champion")
        self.check_pool_size(len(self.against))
        options = self.options
        by_line = bool(self._side.lines) and not options.only
        parts = lines_of(self._player) if by_line else parameters_of(self._player, options.only, options.step)
        if not parts:
            raise InputError(
                f"{self._side.name} has no lines, switches or parameters with a range, so it has no parts to try. "
                "Write a playbook, or declare a parameter, as in reach: Annotated[int, Range(0, 12)] = 3."
            )
        job = self.against_the_pool(options.seed, [self._side])
        return Ablation(job, parts, options.games, alone=by_line and self.method > 1)

    def refuse_idle_options(self) -> None:
        has_numbers = any(type(part.value) in (int, float) for part in self.ablation.parts)
        if self.options.step != AblateOptions.step and not has_numbers:
            raise InputError("--step moves numbers, and these parts are lines or switches. Leave it out.")

    @cached_property
    def requests(self) -> list[Request]:
        return self.ablation.requests

    def so_far(self, ledgers: Ledgers) -> None:
        """There is no early result, since changes cannot be compared until all have played the same deals."""

    def _better_than(self, other: Entrant) -> Claim:
        """The claim that the player does better than `other` would in its place."""
        other_side = self._side.led_by(other)
        return Claim(self._side.name, other_side.name, against=self.pool_names)

    def _claims_on(self, part: PartWorth) -> list[Claim]:
        """A claim for each change to the part that has a significant effect."""
        claims = []
        for change in part.changes:
            claims += self._better_than(change.player).as_shown_by(change.worth)
        return claims

    def _on_parts(self, worths: Sequence[PartWorth], base: BaseScore | None) -> Finding:
        """Clauses on the most helpful part, the most harmful part and the parts that change no game, in that order.

        No line is praised in a playbook that has no significant gain over its base.
        """
        may_praise = base is None or lead_in(base.gain) == Lead.AHEAD
        best_first = sorted(worths, key=lambda part: -part.worth.mean)
        helping = [part for part in best_first if part.verdict == HELPS]
        hurting = [part for part in best_first if part.verdict == HURTS]
        dead = [part for part in worths if part.is_dead]
        clauses = []
        claims = []
        if helping and may_praise:
            best = helping[0]
            clauses.append(_on_the_best(best, worths))
            claims += self._claims_on(best)
        if hurting:
            worst = hurting[-1]
            cost = worst.worth.scaled(-1)
            clauses.append(f"{worst.short_name} costs {in_pp(cost)}")
            claims += self._claims_on(worst)
        if dead:
            clauses.append(_on_the_dead(dead, len(worths)))
        if clauses:
            return Finding("; ".join(clauses), claims)
        if may_praise:
            return Finding("no part has a clear effect")
        return Finding("no line clearly does harm")

    def _on_the_base(self, score: Estimate, base: BaseScore) -> Finding:
        base_player = base_of(self._player)
        base_name = label(self._side.led_by(base_player).name)
        lead = lead_in(base.gain)
        if lead == Lead.AHEAD:
            gain = f"gains {in_pp(base.gain)} over {base_name}"
        elif lead == Lead.BEHIND:
            gain = f"gains nothing, and is {in_pp(base.gain.scaled(-1))} behind {base_name}"
        else:
            gain = f"gains nothing clear over {base_name}"
        text = (
            f"{label(self._side.name)} {gain}, on which it builds. It {self._scoring(score)}, "
            f"and {base_name} scores {interval(base.score, PERCENT)}."
        )
        return Finding(text, self._better_than(base_player).if_it_is(lead))

    def _scoring(self, score: Estimate) -> str:
        pool = joined([label(name) for name in self.pool_names])
        return f"scores {interval(score, PERCENT)} against {pool} {self.scored}"

    def _but_in_points(self, worths: Sequence[PartWorth], ledgers: Ledgers) -> Finding:
        """A sentence on the line with the largest effect, if its penalty points contradict its score."""
        largest = max(worths, key=lambda part: abs(part.worth.mean))
        if not isinstance(largest, LineWorth):
            return Finding()
        (left_out,) = largest.changes
        claim = self._better_than(left_out.player)
        margin = self.ablation.margin_of_line(ledgers, largest.number)
        return but_in_points(f"with line {largest.number} it", claim, largest.worth, margin)

    def _finding(self, score: Estimate, base: BaseScore | None, on_parts: Finding) -> Finding:
        if base is None:
            return Finding(f"{label(self._side.name)} {self._scoring(score)}: {on_parts.text}.", on_parts.claims)
        finding = self._on_the_base(score, base)
        if len(self.ablation.parts) == 1:  # the only line is worth what the playbook gains
            return finding
        return finding.followed_by(Finding(f"{capitalised(on_parts.text)}.", on_parts.claims))

    def _base_score(self, whole: Totals, ledgers: Ledgers) -> BaseScore | None:
        if not self.ablation.has_base:
            return None
        base = self.ablation.totals(ledgers, BASE)
        return BaseScore(base.scores().share(), whole.above(base))

    def result(self, ledgers: Ledgers) -> AblateResult:
        whole = self.ablation.totals(ledgers, WHOLE)
        score = whole.scores().share()
        worths = self.ablation.worths(ledgers)
        base = self._base_score(whole, ledgers)

        names = [entrant.name for entrant in self.everyone]
        data = self.data(games=whole.games, unit=self.options.unit, names=names, score=score)
        if base is not None:
            data["start"] = base.score
            data["gain"] = base.gain
        data["parts"] = [part.entry() for part in worths]

        on_parts = self._on_parts(worths, base)
        finding = self._finding(score, base, on_parts).followed_by(self._but_in_points(worths, ledgers))

        name = label(self._side.name)
        report = WorthReport(worths, self.ablation.has_base)
        parts = [*report.parts(name, on_parts), self.note_on_seats()]
        size = f"{self.count(whole.games)} for each change, all on the same deals"
        page = self.page(f"The parts of {name}", finding, size, parts, [report.brief()])
        return AblateResult(data, [page], self.headline("score", score, whole.games), report.frame)
