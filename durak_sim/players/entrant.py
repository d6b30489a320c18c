"""An entrant: a player with values for its parameters, under the name that the user gave it."""

import linecache
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from durak_sim.common.errors import InputError, quoted, unknown
from durak_sim.common.values import STUDY_PREFIX, key, typed
from durak_sim.players.identity.source import PYTHON, Source
from durak_sim.players.player import Player
from durak_sim.players.plugins.origins import Place
from durak_sim.players.plugins.parameters import Parameter, Value
from durak_sim.players.plugins.strategy import NO_DEFINITION, Definition
from durak_sim.rules import Rules


@dataclass(frozen=True)
class Entrant:
    """One player with its values and its names, or a team of such."""

    name: str  # in all output: the label, or else the spec
    strategy: str  # the player's own name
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
    made_by: int | None = None  # for study:NAME, the index of that study in its experiment
    # These two are not stored.
    definition: Definition = NO_DEFINITION  # of one that was given as an object
    value_files: tuple[str, ...] = ()  # that its spec names

    @classmethod
    def of(cls, player: Player, address: str, local_address: str = "") -> "Entrant":
        """A player with its default values, named by its address."""
        if not local_address:
            local_address = address
        defaults = {}
        for name, parameter in player.parameters.items():
            # A text's default is left to the bot, since it may be a password from the environment.
            if parameter.kind is not str:
                defaults[name] = parameter.default
        return cls(
            name=address,
            strategy=player.name,
            parameters=player.parameters,
            values=defaults,
            source=player.source,
            loaded=player,
            address=address,
            spec=address,
            local_address=local_address,
            local_spec=local_address,
            lines=player.lines,
            base=player.base,
        )

    @classmethod
    def of_team(cls, members: Sequence["Entrant"], label: str = "") -> "Entrant":
        """The team of these members. A single member is returned as it is."""
        first = members[0]
        if len(members) == 1:
            return first
        name = label if label else "+".join(member.name for member in members)
        spec = "+".join(member.spec for member in members)
        local_spec = "+".join(member._as_member for member in members)
        return replace(first, name=name, label=label, spec=spec, local_spec=local_spec, members=tuple(members))

    @property
    def _as_member(self) -> str:
        """Its spec, in brackets where a + could be taken for a part of it."""
        text = self.argument
        if text is None:
            text = self.local_spec
        takes_text = any(parameter.kind is str for parameter in self.parameters.values())
        if self._label_in_a_command or takes_text or "+" in text or text.startswith("cmd:"):
            return f"({text})"
        return text

    @property
    def players(self) -> tuple["Entrant", ...]:
        """The members of a team, or else the entrant alone."""
        return self.members if self.members else (self,)

    def seated(self, rules: Rules) -> list["Entrant"]:
        """The players of its side in a game of teams."""
        team_size = rules.players // 2
        if not self.members:
            return [self] * team_size
        if not rules.teams:
            raise InputError(f"{self.name} is a team, but the rules {rules} have no teams. Use --rules teams.")
        if len(self.members) != team_size:
            raise InputError(
                f"{self.name} has {len(self.members)} members, but with {rules.players} players a team has {team_size}."
            )
        return list(self.members)

    def led_by(self, first: "Entrant") -> "Entrant":
        """The same partners with another first member."""
        _, *partners = self.players
        return Entrant.of_team([first, *partners])

    def with_each(self, change: Callable[["Entrant"], "Entrant"]) -> "Entrant":
        """The same side with each of its players changed."""
        changed = [change(player) for player in self.players]
        return Entrant.of_team(changed, self.label)

    def labelled(self, label: str) -> "Entrant":
        return replace(self, name=label, label=label)

    def __deepcopy__(self, memo: object) -> "Entrant":
        """An entrant never changes, so copies share it."""
        return self

    @property
    def with_bases(self) -> list["Entrant"]:
        """The entrant, and all that it builds on if it is a playbook, from the top down."""
        if self.base is None:
            return [self]
        return [self, *self.base.with_bases]

    @property
    def code_key(self) -> tuple[Any, ...]:
        """A key that tells one player's code from another's. A playbook's fingerprint hashes its `repr`."""
        return self.strategy, self.source.hash, self.source.variable, self.source.fingerprint

    @property
    def identity(self) -> tuple[Any, ...]:
        """Entrants of one identity are one: the same code, constants, values and label, from the same study."""
        member_identities = tuple(member.identity for member in self.members)
        return self.code_key, tuple(self.values.items()), self.label, member_identities, self.made_by

    @property
    def play_key(self) -> tuple[Any, ...]:
        """Entrants with one key play alike, whatever their labels."""
        return self.code_key, tuple(self.values.items()), self.address

    @property
    def folder(self) -> str:
        """Where it may read data as it plays, which its identity does not show. Compiled code reads none."""
        return "" if self.player.is_compiled else self.player.folder

    def at(self, address: str) -> "Entrant":
        """The same entrant for a command that finds it elsewhere, with all its values spelled out."""
        moved = replace(self, local_address=address)
        spelled_out = moved.using({})
        return replace(moved, local_spec=spelled_out.local_spec)

    @property
    def _stands_on_python(self) -> bool:
        """Whether it was defined in Python, or is a playbook on top of a strategy that was."""
        bottom = self.with_bases[-1]
        return bottom.source.origin == PYTHON

    @property
    def argument(self) -> str | None:
        """What names it in a command. Nothing can name a strategy that was defined in Python."""
        if not self.local_spec or any(player._stands_on_python for player in self.players):
            return None
        label = self._label_in_a_command
        if label and "=" not in label and ":" not in label:
            return f"{label}={self.local_spec}"
        return self.local_spec

    @property
    def _label_in_a_command(self) -> str:
        """A command cannot say study:NAME, so there such a player has NAME for a label."""
        if self.spec.startswith(STUDY_PREFIX) and self.made_by is not None and not self.label and not self.members:
            return self.spec.removeprefix(STUDY_PREFIX)
        return self.label

    @property
    def player(self) -> Player:
        if self.loaded is None:
            raise InputError(f"the code of {self.name} was not loaded.")
        return self.loaded

    def must_be_one(self, role: str) -> None:
        """Refuses a team in a role that one strategy has to fill."""
        if self.members:
            raise InputError(f"{self.name} is a team, but {role} is one strategy.")

    def must_compile(self, role: str) -> None:
        """Refuses a bot or a program, also as a team's member, in a role that needs compiled code."""
        for member in self.members:
            member.must_compile(role)
        if self.loaded and not self.loaded.is_compiled:
            kind = self.loaded.kind
            raise InputError(f"{self.name} is {kind}, but only a compiled @strategy, such as champion, can {role}.")

    @property
    def _name_beside_a_place(self) -> str:
        if self.label:
            return self.label
        if self.source.variable:
            return self.source.variable
        return self.strategy

    def introduced(self, place: Place | None = None) -> str:
        """The entrant's name for a message, with this place in the code or else its own."""
        if place is None:
            place = self.player.place
        if place is not None:
            file, line_number = place
            return f"{self._name_beside_a_place} ({file}, line {line_number})"
        if self.label:
            return f"{self.label} ({self.strategy})"
        return self.strategy

    def blamed(self, what: str, place: Place | None = None) -> str:
        """A sentence on what it did, with the line of code if that is known."""
        sentence = f"{self.introduced(place)} {what}."
        if place is None:
            return sentence
        file, line_number = place
        if source_line := linecache.getline(file, line_number).strip():
            return f"{sentence}\n    {source_line}"
        return sentence

    def parameter(self, name: str) -> Parameter:
        """The parameter of just this name, or else one whose name differs only in case and dashes."""
        if name in self.parameters:
            return self.parameters[name]
        by_key = {key(declared_name): parameter for declared_name, parameter in self.parameters.items()}
        if key(name) not in by_key:
            raise unknown(f"parameter of {self.strategy}", name, self.parameters)
        return by_key[key(name)]

    def parameters_named(self, names: Sequence[str]) -> dict[str, Parameter]:
        """The parameters with these names as typed, each once and in that order, by their declared names."""
        parameters = [self.parameter(name) for name in names]
        return {parameter.name: parameter for parameter in parameters}

    def _values_with(self, given: Mapping[str, object]) -> dict[str, Value]:
        """Its values, with the given ones read and put in."""
        values = dict(self.values)
        for name, value in given.items():
            parameter = self.parameter(name)
            try:
                values[parameter.name] = parameter.read(value)
            except InputError as error:
                raise InputError(f"{self.strategy}: {error}") from None
        return values

    def _typed_changes(self, values: Mapping[str, Value]) -> str:
        """Those of the values that are not the defaults, as they are typed in a spec."""
        changes = []
        for name, value in values.items():
            if value != self.parameters[name].default:
                changes.append(f"{name}={typed(value)}")
        return ",".join(changes)

    def using(self, values: Mapping[str, object]) -> "Entrant":
        """The same entrant with some values changed, named by the spec that gives them. A team changes its first."""
        if self.members:
            first = self.members[0]
            return self.led_by(first.using(values))
        new_values = self._values_with(values)
        changes = self._typed_changes(new_values)
        spec = _spec_of(self.address, changes)
        local_spec = _spec_of(self.local_address, changes)
        return replace(self, values=new_values, name=spec, spec=spec, label="", local_spec=local_spec)


def _spec_of(address: str, typed_values: str) -> str:
    """An address with values. Either may be empty, and there is then no colon."""
    if address and typed_values:
        return f"{address}:{typed_values}"
    return address + typed_values


def told_apart(sides: Sequence[Entrant]) -> list[Entrant]:
    """The sides, renamed where need be, so that no two different players among them have the same name."""
    players: list[Entrant] = []
    for side in sides:
        players += side.players
    players = _with_copies_labelled(players)
    players = _with_distinct_names(players)

    renamed_sides = []
    start = 0
    for side in sides:
        stop = start + len(side.players)
        renamed_sides.append(Entrant.of_team(players[start:stop], side.label))
        start = stop
    return renamed_sides


def _with_copies_labelled(entrants: Sequence[Entrant]) -> list[Entrant]:
    """Copies of one bot in two folders may read other data there, so they get their names as labels."""
    folders: dict[Any, set[str]] = {}
    for entrant in entrants:
        folders.setdefault(entrant.identity, set()).add(entrant.folder)
    labelled = []
    for entrant in entrants:
        if len(folders[entrant.identity]) > 1:
            labelled.append(entrant.labelled(entrant.name))
        else:
            labelled.append(entrant)
    return labelled


def _with_distinct_names(entrants: Sequence[Entrant]) -> list[Entrant]:
    """Different entrants of one name, such as two closures, get a suffix each. A label must be unique as it is."""
    by_identity = {entrant.identity: entrant for entrant in entrants}
    distinct = list(by_identity.values())
    name_counts = Counter(entrant.name for entrant in distinct)
    shared_names = {name for name, count in name_counts.items() if count > 1}
    for entrant in distinct:
        if entrant.label in shared_names:
            raise InputError(f"{quoted(entrant.label)} names two different entrants. Give each its own label.")

    suffixes = _suffixes(distinct, shared_names)
    renamed = []
    for entrant in entrants:
        if entrant.name in shared_names:
            renamed.append(replace(entrant, name=f"{entrant.name} {suffixes[entrant.identity]}"))
        else:
            renamed.append(entrant)
    return renamed


def _suffixes(distinct: Sequence[Entrant], shared_names: set[str]) -> dict[Any, str]:
    """By identity, what tells an entrant from others of its name: its version if it has one, and else its number."""
    suffixes = {entrant.identity: f"#{number}" for number, entrant in enumerate(distinct, 1)}
    for name in shared_names:
        namesakes = [entrant for entrant in distinct if entrant.name == name]
        if _are_redefinitions(namesakes):
            suffixes |= _version_suffixes(namesakes)
    return suffixes


def _are_redefinitions(namesakes: Sequence[Entrant]) -> bool:
    """Whether each is a definition of its own in Python, as when a notebook's cell is edited and run again."""
    code_ids = {entrant.definition.code_id for entrant in namesakes}
    if len(code_ids) < len(namesakes):
        return False
    return all(entrant.source.origin == PYTHON for entrant in namesakes)


def _version_suffixes(namesakes: Sequence[Entrant]) -> dict[Any, str]:
    oldest_first = sorted(namesakes, key=lambda entrant: entrant.definition)
    if len(oldest_first) == 2:
        older, newer = oldest_first
        return {older.identity: "(older)", newer.identity: "(newer)"}
    return {entrant.identity: f"(version {number})" for number, entrant in enumerate(oldest_first, 1)}
