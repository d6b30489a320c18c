"""The parts of a player, and what each is worth: the score as it is, less the score with that part changed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil, floor
from typing import Any, NamedTuple

from durak_sim.common.errors import InputError
from durak_sim.playbooks.advice import sentence_of
from durak_sim.playbooks.reading import read_line
from durak_sim.players.entrant import Entrant
from durak_sim.players.playbook import playbook_player
from durak_sim.players.playbook_code import WITHOUT_LINE
from durak_sim.players.plugins.parameters import Parameter
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.scheduler.requests import Request
from durak_sim.stats.estimates import Estimate, tidy
from durak_sim.stats.totals import Totals
from durak_sim.studies.ablate.job import Comparing

WHOLE = "as it is"  # the label of the player's own ledger
BASE = "its base"  # and that of a playbook without any of its lines
MOST_PARTS = 2_000


class Part(NamedTuple):
    name: str
    value: Any  # None for a line
    changed: dict[Any, Entrant]  # the player with each other value that is tried; for a line, without it


def _steps(parameter: Parameter, value: Any, share: float) -> list[Any]:
    if parameter.kind is bool or parameter.range is None:
        return [not value]
    low = parameter.range.low
    high = parameter.range.high
    if parameter.kind is int:
        step = max(round(share * (high - low)), 1)
        ends = [max(value - step, ceil(low)), min(value + step, floor(high))]
    else:
        ends = [float(min(max(tidy(value + sign * share * (high - low)), low), high)) for sign in (-1, 1)]
    return [end for end in ends if end != value]


def _numbers_of(player: Entrant, parameter: Parameter, share: float) -> Iterator[Part]:
    """Each item of a tuple is a part."""
    name = parameter.name
    value = player.values[parameter.name]
    if not isinstance(value, tuple):
        yield Part(name, value, {other: player.using({name: other}) for other in _steps(parameter, value, share)})
        return
    for place, item in enumerate(value):
        tuples = {other: (*value[:place], other, *value[place + 1 :]) for other in _steps(parameter, item, share)}
        yield Part(f"{name}[{place}]", item, {other: player.using({name: tuples[other]}) for other in tuples})


def lines_of(player: Entrant) -> list[Part]:
    if player.values[WITHOUT_LINE]:
        raise InputError(f"{player.name} lacks a line already. Take that line out of the file instead.")
    return [Part(text, None, {None: player.using({WITHOUT_LINE: n})}) for n, text in enumerate(player.lines, 1)]


def base_of(player: Entrant) -> Entrant:
    """What a playbook builds on, with the values that the playbook hands on to it."""
    base = player.loaded.base if player.loaded else player.base
    assert base is not None
    handed_on = {name: player.values[name] for name in base.parameters if name != WITHOUT_LINE}
    return base if handed_on.items() <= base.values.items() else base.using(handed_on)


def with_only(player: Entrant, number: int) -> Entrant:
    """The playbook with one of its lines. It has no file, so no command can name it."""
    text = player.lines[number - 1]
    alone = replace(player, name=f"line {number} of {player.name}", lines=(text,), local_spec="")
    if not player.loaded:
        return alone
    loaded = playbook_player(player.source.main, text, [read_line(text)], player.loaded.base)
    return replace(alone, loaded=loaded, source=loaded.source)


def parameters_of(player: Entrant, only: Sequence[str], share: float) -> list[Part]:
    named = {parameter.name: parameter for parameter in map(player.parameter, only)}
    if idle := [name for name, parameter in named.items() if not parameter.is_tunable]:
        raise InputError(f"{player.strategy} declares no range for {', '.join(idle)}, so no step can be taken.")
    chosen = [one for one in player.parameters.values() if one.is_tunable and (one.name in named or not named)]
    if (count := sum(parameter.size for parameter in chosen)) > MOST_PARTS:
        raise InputError(f"{count:,} numbers are above the limit of {MOST_PARTS:,}. Use --only.")
    return [part for parameter in chosen for part in _numbers_of(player, parameter, share) if part.changed]


class Ablation:
    """The changes to the first entrant of `job`, which all play the same deals.

    A line can be worth much just because it undoes another. So a playbook's base and each line `alone` play too.
    """

    def __init__(self, job: Job, parts: Sequence[Part], games: int, alone: bool) -> None:
        job = replace(job, tallies=rf"{job.tallies}|length(\.squared)?$")
        self.parts = parts
        jobs = {WHOLE: job}
        for number, part in enumerate(parts, 1):
            for place, changed in enumerate(part.changed.values(), 1):
                jobs[f"part {number}.{place}"] = replace(job, entrants=(changed, *job.entrants[1:]))
            if part.value is None:
                jobs[f"changes {number}"] = job.as_kind(Comparing, entrants=(*job.entrants, part.changed[None]))
        self.has_base = alone
        if alone:
            player, *others = job.entrants
            jobs[BASE] = replace(job, entrants=(base_of(player), *others))
            for number in range(1, len(parts) + 1):
                jobs[f"alone {number}"] = replace(job, entrants=(with_only(player, number), *others))
        self.requests = [Request(label, one, job.deals_for(games)) for label, one in jobs.items()]
        self._jobs = jobs

    def totals(self, ledgers: Ledgers, label: str = WHOLE) -> Totals:
        return Totals(self._jobs[label], ledgers[label].blocks)

    def worths(self, ledgers: Ledgers) -> list[dict[str, Any]]:
        """A row for each part, as in the JSON. The intervals of each key hold together, by Bonferroni's correction."""
        whole = self.totals(ledgers)
        rows = []
        alpha = 0.05 / max(sum(len(part.changed) for part in self.parts), 1)
        for number, part in enumerate(self.parts, 1):
            tried = [self.totals(ledgers, f"part {number}.{place}") for place in range(1, len(part.changed) + 1)]
            worths = [whole.above(totals, alpha) for totals in tried]
            row: dict[str, Any] = {"name": part.name, "worth": Estimate(*map(min, zip(*worths, strict=True)))}
            row["dead"] = all(totals.blocks == whole.blocks for totals in tried)
            if part.value is None:
                changes = self.totals(ledgers, f"changes {number}").tally["changes"]
                row |= {"dead": not changes, "per_game": tidy(changes / whole.games)}
                row["sentence"] = sentence_of(read_line(part.name))
                if self.has_base:
                    row["alone"] = self.totals(ledgers, f"alone {number}").above(self.totals(ledgers, BASE), alpha)
            else:
                steps = [{"value": value, "worth": worth} for value, worth in zip(part.changed, worths, strict=True)]
                row |= {"value": part.value, "steps": steps}
            rows.append(row)
        return rows
