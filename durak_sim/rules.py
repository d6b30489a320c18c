"""Rule sets: the options, the presets and which combinations can be played."""

import os
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from durak_sim.common.errors import InputError, quoted
from durak_sim.common.files import StrPath, read_toml, user_path
from durak_sim.common.values import (
    MAX_PLAYERS,
    Reader,
    Switch,
    between,
    checked,
    items,
    keyed,
    named_choice,
    one_of,
    typed,
    whole,
)

LEAST_REDEAL = 5
MOST_POINTS = 100_000

PRESETS: dict[str, dict[str, Any]] = {
    "teams": {"teams": True},
    "classic": {},
    "duel": {"players": 2},
    "transfer": {"players": 2, "transfer": True, "lead": "set"},
    "online": {"players": 2, "lead": "set", "opening_limit": 5},
}
ALIASES = {"podkidnoy": "duel", "perevodnoy": "transfer"}


def _points(value: object) -> tuple[int, ...]:
    if not items(value):
        raise InputError("must list the points of each place, such as 0,1,2,3")
    return tuple(whole(item, 0, 1000) for item in items(value))


class Rules(BaseModel):
    """A rule set that can be played. The defaults are those of the `classic` preset.

    The engine's fields, `view.rules` and the listing follow from this declaration. A new option goes at the end, and
    its default leaves every game as it was.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    players: Annotated[int, between(2, MAX_PLAYERS)] = Field(4, description="seats at the table")
    teams: Switch = Field(False, description="two sides on alternate seats")
    deck: Annotated[int, between(20, 52)] = Field(36, description="cards, in steps of 4")
    hand: Annotated[int, between(1, 26)] = Field(6, description="cards dealt and drawn up to")
    attack_limit: Annotated[int, between(1, 52)] = Field(6, description="most attack cards in a bout")
    opening_limit: Annotated[int, between(0, 52)] = Field(0, description="a limit during the opening; 0 is none")
    throwers: Annotated[str, one_of("all", "neighbours", "attacker")] = Field("all", description="who may throw in")
    pile_on: Switch = Field(True, description="cards may follow once the defender gives up")
    lead: Annotated[str, one_of("one", "set")] = Field("one", description="one card, or a set of one rank")
    transfer: Switch = Field(False, description="the defender may pass the attack on")
    stand_in: Switch = Field(True, description="a partner plays the seat of one who is out")
    draws: Switch = Field(True, description="false: the last defender loses a dead heat")
    first: Annotated[str, one_of("lowest-trump", "seat")] = Field("lowest-trump", description="who leads first")
    penalties: Annotated[tuple[int, ...], Reader(_points, "a list")] = Field((), description="points by place")
    target: Annotated[int, between(1, 1000)] = Field(4, description="points that end a match")
    next_lead: Annotated[str, one_of("fresh", "after-fool", "at-fool")] = Field(
        "fresh", description="who leads in the later rounds of a match"
    )
    opening: Annotated[str, one_of("until-discard", "first-bout")] = Field(
        "until-discard", description="how long the opening lasts"
    )
    opening_transfer: Switch = Field(True, description="false: no transfer during the opening")
    show_trump: Switch = Field(False, description="showing a trump is enough for a transfer")
    redeal: Annotated[int, between(0, 52)] = Field(0, description="cards of one suit that void a deal; 0 is never")
    rounds: Annotated[int, between(0, 100)] = Field(0, description="rounds in a match; 0 plays to the target")
    last_places: Annotated[str, one_of("shared", "by-cards")] = Field(
        "shared", description="the places of partners who are left with cards"
    )
    level: Annotated[str, one_of("shared", "play-on")] = Field("shared", description="a match that would end level")

    @model_validator(mode="after")
    def _playable(self) -> Self:
        if self.deck % 4:
            lower = self.deck // 4 * 4
            raise InputError(f"deck must be a multiple of 4, not {self.deck}. Try deck={lower} or deck={lower + 4}")
        needed = self.players * self.hand
        if needed > self.deck:
            larger = f"--set deck={-(-needed // 4) * 4} or " if needed <= 52 else ""
            raise InputError(
                f"{self.players} players with {self.hand} cards each need {needed} cards, but the deck has "
                f"{self.deck}. Try {larger}--set hand={self.deck // self.players}"
            )
        if self.teams and (self.players < 4 or self.players % 2):
            meant = "duel" if self.players == 2 else "classic"
            raise InputError(
                f"teams need 4, 6 or 8 players, not {self.players}, and the preset is teams unless you name another. "
                f'You may mean the preset {meant}: add --rules {meant}, or "preset": "{meant}" in a dict'
            )
        least = max(LEAST_REDEAL, 3 * self.hand // 4 + 1)
        if 0 < self.redeal < least:
            raise InputError(
                f"redeal must be 0 for never, or at least {least} with hands of {self.hand}, not {self.redeal}: "
                f"too few deals would stand. Try --set redeal={least}"
            )
        by_place = tuple(range(self.players))
        if not self.penalties:
            object.__setattr__(self, "penalties", by_place)
        points = self.penalties
        if len(points) != self.players or points[-1] == 0 or any(a > b for a, b in pairwise(points)):
            raise InputError(
                f"penalties must be {self.players} numbers, one per place, never falling and the last above 0, "
                f"not {quoted(list(points))}. Try --set penalties={typed(by_place)[1:-1]}"
            )
        return self

    @property
    def two_sided(self) -> bool:
        return self.teams or self.players == 2

    @property
    def cards(self) -> int:
        """The deck as a set of cards."""
        return (1 << 52) - (1 << (52 - self.deck))

    def departures(self, preset: str = "classic") -> dict[str, Any]:
        """The options in which these rules differ from a preset."""
        usual = Rules(**PRESETS[preset]).model_dump() | {"penalties": tuple(range(self.players))}
        return {name: value for name, value in self.model_dump().items() if value != usual[name]}

    def nearest_preset(self) -> str:
        return min(PRESETS, key=lambda preset: len(self.departures(preset)))

    def flags(self) -> list[str]:
        """The command-line flags that give these rules."""
        preset = self.nearest_preset()
        changes = [f"{name}={typed(value).strip('[]')}" for name, value in self.departures(preset).items()]
        return ["--rules", preset, *(part for change in changes for part in ("--set", change))]

    def __str__(self) -> str:
        _, preset, *changes = self.flags()
        return f"{preset} with {', '.join(changes[1::2])}" if changes else preset


RulesLike = StrPath | Mapping[str, Any] | Rules
READERS: dict[str, Reader] = {name: option.metadata[0] for name, option in Rules.model_fields.items()}


def read_points(value: object) -> tuple[int, ...]:
    """The score of a match as it is typed."""
    if isinstance(value, str) and ":" in value:
        raise InputError("must have a number for each player, with commas between them. In teams, 6:1 is 3,0,3,1")
    return tuple(whole(item, 0, MOST_POINTS) for item in items(value))


def _preset(name: object) -> dict[str, Any]:
    found = named_choice(name, [*PRESETS, *ALIASES], "preset")
    return dict(PRESETS[ALIASES.get(found, found)])


def rule_options(source: RulesLike, folder: Path = Path()) -> dict[str, Any]:
    """What a preset's name, a TOML file or a table of options changes in the defaults."""
    if isinstance(source, Rules):
        return source.departures()
    if isinstance(source, Mapping):
        options = keyed(source)
        return _preset(options.pop("preset", "teams")) | options
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"rules must be a preset, a TOML file or a table of options, not {quoted(source)}.")
    if file := rules_file(source, folder):
        table = keyed(read_toml(file))
        inner = table.get("rules")
        return rule_options(inner if len(table) == 1 and isinstance(inner, dict) else table)
    return _preset(os.fspath(source))


def rules_file(source: RulesLike, folder: Path) -> Path | None:
    """The file that rules are read from, if any."""
    if not isinstance(source, str | os.PathLike):
        return None
    name = os.fspath(source).lower()
    if name in PRESETS | ALIASES:
        return None
    path = user_path(source, folder)
    return path if name.endswith(".toml") or os.path.isfile(path) else None


def make_rules(source: RulesLike, changes: Mapping[str, Any] | None = None, folder: Path = Path()) -> Rules:
    return checked(Rules, rule_options(source, folder) | keyed(changes or {}), "rule option")
