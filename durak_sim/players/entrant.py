"""An entrant: a player with values for its parameters, under the name that the user gave it."""

import linecache
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from durak_sim.common.errors import InputError, quoted, unknown
from durak_sim.common.values import key, typed
from durak_sim.players.identity.source import PYTHON, Source
from durak_sim.players.player import Player
from durak_sim.players.plugins.parameters import Parameter, Value
from durak_sim.rules import Rules


@dataclass(frozen=True)
class Entrant:
    name: str  # in all output: the label, or else the spec
    strategy: str
    parameters: dict[str, Parameter]
    values: dict[str, Value]
    source: Source
    loaded: Player | None  # None when read from a run folder
    address: str  # the spec without parameter values
    spec: str
    label: str = ""
    # The address and the spec from the user's own folder, which is not that of an experiment file.
    local_address: str = ""
    local_spec: str = ""
    lines: tuple[str, ...] = ()  # of a playbook
    base: "Entrant | None" = None  # on which a playbook builds
    members: tuple["Entrant", ...] = ()  # of a team. All but its names are then those of the first member
    # These two are not stored.
    definition: tuple[int, int] = (-1, 0)  # of one that was given as an object
    value_files: tuple[str, ...] = ()  # that its spec names

    @classmethod
    def of(cls, player: Player, address: str, local_address: str = "") -> "Entrant":
        parameters = player.parameters
        local = local_address or address
        # A text's default is left to the bot, since it may be a password from the environment.
        defaults = {name: parameter.default for name, parameter in parameters.items() if parameter.kind is not str}
        names = (address, address, "", local, local)
        playbook = (player.lines, player.base)
        return cls(address, player.name, parameters, defaults, player.source, player, *names, *playbook)

    @classmethod
    def of_team(cls, members: Sequence["Entrant"], label: str = "") -> "Entrant":
        if len(members) == 1:
            return members[0]
        name, spec = ("+".join(getattr(one, key) for one in members) for key in ("name", "spec"))
        local = "+".join(one._as_member for one in members)
        return replace(members[0], name=label or name, label=label, spec=spec, local_spec=local, members=tuple(members))

    @property
    def _as_member(self) -> str:
        """Its spec, in brackets where a + could be taken for a part of it."""
        text = self.argument or self.local_spec
        has_texts = any(parameter.kind is str for parameter in self.parameters.values())
        return f"({text})" if self.label or has_texts or "+" in text or text.startswith("cmd:") else text

    @property
    def players(self) -> tuple["Entrant", ...]:
        return self.members or (self,)

    def seated(self, rules: Rules) -> list["Entrant"]:
        """The players of its side in a game of teams."""
        if self.members and not rules.teams:
            raise InputError(f"{self.name} is a team, but the rules {rules} have no teams. Use --rules teams.")
        if self.members and len(self.members) != rules.players // 2:
            raise InputError(
                f"{self.name} has {len(self.members)} members, but with {rules.players} "
                f"players a team has {rules.players // 2}."
            )
        return list(self.members or [self] * (rules.players // 2))

    def led_by(self, first: "Entrant") -> "Entrant":
        """The same partners with another first member."""
        return Entrant.of_team([first, *self.members[1:]])

    def with_each(self, change: Callable[["Entrant"], "Entrant"]) -> "Entrant":
        """The same side with each of its players changed."""
        return Entrant.of_team(list(map(change, self.players)), self.label)

    def labelled(self, label: str) -> "Entrant":
        return replace(self, name=label, label=label)

    def __deepcopy__(self, memo: object) -> "Entrant":
        """An entrant never changes, so copies share it."""
        return self

    @property
    def with_bases(self) -> list["Entrant"]:
        return [self, *(self.base.with_bases if self.base else ())]

    @property
    def code_key(self) -> tuple[Any, ...]:
        """A key that tells one player's code from another's."""
        return self.strategy, self.source.hash, self.source.variable, self.source.fingerprint

    @property
    def identity(self) -> tuple[Any, ...]:
        """Entrants of one identity are one: the same code, constants, values and label."""
        return self.code_key, tuple(self.values.items()), self.label, tuple(one.identity for one in self.members)

    @property
    def play_key(self) -> tuple[Any, ...]:
        """Entrants with one key play alike, whatever their labels."""
        return self.code_key, tuple(self.values.items()), self.address

    @property
    def folder(self) -> str:
        """Where it may read data as it plays, which its identity does not show."""
        return "" if self.player.is_compiled else self.player.folder

    def at(self, address: str) -> "Entrant":
        """The same entrant for a command that finds it elsewhere, with all its values spelled out."""
        return replace(
            self, local_address=address, local_spec=replace(self, local_address=address).using({}).local_spec
        )

    @property
    def argument(self) -> str | None:
        """What names it in a command. Nothing can name a strategy that was defined in Python."""
        if not self.local_spec or any(one.with_bases[-1].source.origin == PYTHON for one in self.players):
            return None
        return f"{self.label}={self.local_spec}" if self.label and not {*"=:"} & {*self.label} else self.local_spec

    @property
    def player(self) -> Player:
        if self.loaded is None:
            raise InputError(f"the code of {self.name} was not loaded.")
        return self.loaded

    def must_be_one(self, role: str) -> None:
        if self.members:
            raise InputError(f"{self.name} is a team, but {role} is one strategy.")

    def must_compile(self, role: str) -> None:
        for member in self.members:
            member.must_compile(role)
        if self.loaded and not self.loaded.is_compiled:
            kind = self.loaded.kind
            raise InputError(f"{self.name} is {kind}, but only a compiled @strategy, such as champion, can {role}.")

    def introduced(self, place: tuple[str, int] | None = None) -> str:
        """The entrant's name for a message, with this place in the code or else its own."""
        if place := place or self.player.place:
            return f"{self.label or self.source.variable or self.strategy} ({place[0]}, line {place[1]})"
        return f"{self.label} ({self.strategy})" if self.label else self.strategy

    def blamed(self, what: str, place: tuple[str, int] | None = None) -> str:
        """A sentence on what it did, with the line of code if that is known."""
        line = linecache.getline(*place).strip() if place else ""
        return f"{self.introduced(place)} {what}." + (f"\n    {line}" if line else "")

    def parameter(self, name: str) -> Parameter:
        found = self.parameters.get(name) or {key(declared): value for declared, value in self.parameters.items()}.get(
            key(name)
        )
        if found is None:
            raise unknown(f"parameter of {self.strategy}", name, self.parameters)
        return found

    def using(self, values: Mapping[str, object]) -> "Entrant":
        """The same entrant with some values changed, named by the spec that gives them."""
        if self.members:
            return self.led_by(self.members[0].using(values))
        chosen = dict(self.values)
        for name, value in values.items():
            parameter = self.parameter(name)
            try:
                chosen[parameter.name] = parameter.read(value)
            except InputError as error:
                raise InputError(f"{self.strategy}: {error}") from None
        changes = [f"{name}={typed(value)}" for name, value in chosen.items() if value != self.parameters[name].default]
        spec, local = (
            ":".join(filter(None, (address, ",".join(changes)))) for address in (self.address, self.local_address)
        )
        return replace(self, values=chosen, name=spec, spec=spec, label="", local_spec=local)


def told_apart(sides: Sequence[Entrant]) -> list[Entrant]:
    players = iter(_told_apart([player for side in sides for player in side.players]))
    return [side.with_each(lambda _: next(players)) for side in sides]


def _told_apart(entrants: Sequence[Entrant]) -> list[Entrant]:
    """Different entrants of one name, such as two closures, get a number each.

    Copies of one bot in two folders may read other data there, so they are kept apart by labels.
    """
    homes = {(entrant.identity, entrant.folder) for entrant in entrants}
    copies = Counter(identity for identity, _ in homes)
    entrants = [replace(one, label=one.name) if copies[one.identity] > 1 else one for one in entrants]
    distinct = list({entrant.identity: entrant for entrant in entrants}.values())
    numbers = {entrant.identity: number for number, entrant in enumerate(distinct, 1)}
    shared = {name for name, count in Counter(entrant.name for entrant in distinct).items() if count > 1}
    for entrant in distinct:
        if entrant.label in shared:
            raise InputError(f"{quoted(entrant.label)} names two different entrants. Give each its own label.")
    suffixes = {identity: f"#{number}" for identity, number in numbers.items()}
    for name in shared:
        suffixes |= _versions([entrant for entrant in distinct if entrant.name == name])
    return [
        replace(one, name=f"{one.name} {suffixes[one.identity]}") if one.name in shared else one for one in entrants
    ]


def _versions(namesakes: list[Entrant]) -> dict[Any, str]:
    """Words for their ages, if each is a definition of its own in Python, as when a cell is edited and run again."""
    is_redefined = len({one.definition[1] for one in namesakes}) == len(namesakes)
    if not (is_redefined and all(one.source.origin == PYTHON for one in namesakes)):
        return {}
    ordered = sorted(namesakes, key=lambda one: one.definition)
    ages = ["(older)", "(newer)"] if len(ordered) == 2 else [f"(version {n})" for n in range(1, len(ordered) + 1)]
    return {one.identity: age for one, age in zip(ordered, ages, strict=True)}
