"""An entrant: a strategy with values for its parameters, under the name that the user gave it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

from durak_sim.errors import InputError, quoted, unknown
from durak_sim.files import digest
from durak_sim.identity.fingerprint import NO_FINGERPRINT, Fingerprint
from durak_sim.native.calls import Compiled
from durak_sim.players.compiler import compile_strategy
from durak_sim.players.program_process import Program
from durak_sim.plugins.bots import BotClass
from durak_sim.plugins.loading import builtin
from durak_sim.plugins.parameters import Parameter, Range, Value
from durak_sim.plugins.pickling import freeze, thaw
from durak_sim.plugins.strategy import Strategy
from durak_sim.values import key, typed

BUILT_IN, INSTALLED, FILE, PYTHON, PROGRAM = "built-in", "installed", "file", "python", "program"


@dataclass(eq=False)
class Code:
    """A strategy, a bot or a program that can be played, and the files that it was made from."""

    strategy: Strategy | BotClass | Program
    origin: str
    fingerprint: Fingerprint = NO_FINGERPRINT
    variable: str = ""  # its name in its file, which for one made by a function is not that of its def
    main: str = ""
    files: dict[str, bytes] = field(default_factory=dict)
    # How another process gets a bot or a program: a function and its arguments.
    recipe: Callable[[], tuple[Any, ...]] | None = None

    @property
    def compiles(self) -> bool:
        return isinstance(self.strategy, Strategy)

    @property
    def function(self) -> Strategy:
        assert isinstance(self.strategy, Strategy)
        return self.strategy

    @property
    def bot(self) -> BotClass:
        assert isinstance(self.strategy, BotClass)
        return self.strategy

    @property
    def program(self) -> Program:
        assert isinstance(self.strategy, Program)
        return self.strategy

    @property
    def batched(self) -> bool:
        return isinstance(self.strategy, BotClass) and self.strategy.batched

    @cached_property
    def compiled(self) -> Compiled:
        cache_name = f"{self.strategy.name}-{builtin(self.strategy.name).digest}" if self.origin == BUILT_IN else ""
        return compile_strategy(self.function, cache_name)

    @cached_property
    def payload(self) -> bytes:
        return freeze(self.function)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.recipe() if self.recipe else (thawed, (self.payload, self.origin))

    @cached_property
    def source(self) -> dict[str, Any]:
        """What a manifest says of it. The hash covers the files' contents, so moving them changes nothing."""
        hashes = {name: digest(content) for name, content in self.files.items()}
        together = digest(" ".join([hashes.get(self.main, ""), *sorted(hashes.values())]).encode())
        made = {"variable": self.variable, "fingerprint": self.fingerprint.hash}
        if isinstance(self.strategy, Program):
            together = digest(f"{self.strategy.name} {together}".encode(errors="replace"))
        return {"origin": self.origin, "hash": together, "main": self.main, "files": hashes, **made}


def same_source(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    """Of two `source`s. Release 1.0 could list a built-in's file twice, so one content counts only once."""
    if one["hash"] == other["hash"]:
        return True
    contents = [(source["files"].get(source["main"]), set(source["files"].values())) for source in (one, other)]
    return {one["origin"], other["origin"]} <= {FILE, INSTALLED} and contents[0] == contents[1]


@lru_cache(maxsize=256)
def thawed(payload: bytes, origin: str) -> Code:
    return Code(thaw(payload), origin)


@dataclass(frozen=True)
class Entrant:
    name: str  # in all output: the label, or else the spec
    strategy: str
    parameters: dict[str, Parameter]
    values: dict[str, Value]
    source: dict[str, Any]
    code: Code | None  # None when read from a run folder
    address: str  # the spec without parameter values
    spec: str
    label: str = ""
    # The address and the spec from the user's own folder, which is not that of an experiment file.
    local_address: str = ""
    local_spec: str = ""

    @classmethod
    def of(cls, code: Code, address: str, local_address: str = "") -> "Entrant":
        parameters, local = code.strategy.parameters, local_address or address
        defaults = {parameter.name: parameter.default for parameter in parameters.values()}
        name = code.strategy.name
        return cls(address, name, parameters, defaults, code.source, code, address, address, "", local, local)

    def __deepcopy__(self, memo: object) -> "Entrant":
        """It never changes."""
        return self

    @property
    def code_key(self) -> tuple[Any, ...]:
        """Folders of release 1.0 have only the hash."""
        return self.strategy, *map(self.source.get, ("hash", "variable", "fingerprint"))

    @property
    def identity(self) -> tuple[Any, ...]:
        """Entrants of one identity are one: the same code, constants, values and label."""
        return self.code_key, tuple(self.values.items()), self.label

    @property
    def argument(self) -> str | None:
        """What names it in a command. Nothing can name a strategy that was defined in Python."""
        if self.source["origin"] == PYTHON:
            return None
        return f"{self.label}={self.local_spec}" if self.label else self.local_spec

    @property
    def playable(self) -> Code:
        if self.code is None:
            raise InputError(f"the code of {self.name} was not loaded.")
        return self.code

    def must_compile(self, role: str) -> None:
        if self.code and not self.code.compiles:
            kind = "a program" if self.code.origin == PROGRAM else "a Bot"
            raise InputError(f"{self.name} is {kind}, but only a compiled @strategy, such as champion, can {role}.")

    def parameter(self, name: str) -> Parameter:
        found = self.parameters.get(name) or {key(declared): value for declared, value in self.parameters.items()}.get(
            key(name)
        )
        if found is None:
            raise unknown(f"parameter of {self.strategy}", name, self.parameters)
        return found

    def using(self, values: Mapping[str, object]) -> "Entrant":
        """The same entrant with some values changed, named by the spec that gives them."""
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

    def to_dict(self) -> dict[str, Any]:
        declared = {
            name: {
                "default": parameter.default,
                "range": parameter.range and [parameter.range.low, parameter.range.high],
            }
            for name, parameter in self.parameters.items()
        }
        described = {"strategy": self.strategy, "address": self.address, "values": self.values}
        names = {name: getattr(self, name) for name in ("spec", "label", "local_address", "local_spec")}
        return described | names | {"parameters": declared, "source": self.source}

    @classmethod
    def from_dict(cls, name: str, stored: dict[str, Any]) -> "Entrant":
        parameters = {}
        for parameter, declared in stored["parameters"].items():
            default = tuple(declared["default"]) if isinstance(declared["default"], list) else declared["default"]
            parameters[parameter] = Parameter(
                parameter, type(default), default, declared["range"] and Range(*declared["range"])
            )
        values = {parameter: parameters[parameter].read(value) for parameter, value in stored["values"].items()}
        address = stored["address"]
        usual = {"spec": name, "label": "", "local_address": address, "local_spec": name}
        names = {key: stored.get(key, default) for key, default in usual.items()}
        return cls(name, stored["strategy"], parameters, values, stored["source"], None, address, **names)


def told_apart(entrants: Sequence[Entrant]) -> list[Entrant]:
    """Different entrants of one name, such as two closures, get a number each."""
    distinct = list({entrant.identity: entrant for entrant in entrants}.values())
    numbers = {entrant.identity: number for number, entrant in enumerate(distinct, 1)}
    shared = {name for name, count in Counter(entrant.name for entrant in distinct).items() if count > 1}
    for entrant in distinct:
        if entrant.label in shared:
            raise InputError(f"{quoted(entrant.label)} names two different entrants. Give each its own label.")
    return [
        replace(entrant, name=f"{entrant.name} #{numbers[entrant.identity]}") if entrant.name in shared else entrant
        for entrant in entrants
    ]
