"""An entrant: a strategy with values for its parameters, under the name that the user gave it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

from durak_sim.engine.jit import builtin_digest
from durak_sim.errors import InputError, unknown
from durak_sim.files import digest
from durak_sim.plugins.compiler import Compiled, compile_strategy
from durak_sim.plugins.freezing import freeze, thaw
from durak_sim.plugins.parameters import Parameter, Range, Value
from durak_sim.plugins.strategy import Strategy
from durak_sim.values import key, typed

BUILT_IN, INSTALLED, FILE, PYTHON = "built-in", "installed", "file", "python"


@dataclass(eq=False)
class Code:
    """A strategy that can be played, and the files that it was made from."""

    strategy: Strategy
    origin: str
    main: str = ""
    files: dict[str, bytes] = field(default_factory=dict)

    @cached_property
    def compiled(self) -> Compiled:
        cache_name = f"{self.strategy.name}-{builtin_digest()}" if self.origin == BUILT_IN else ""
        return compile_strategy(self.strategy, cache_name)

    @cached_property
    def payload(self) -> bytes:
        return freeze(self.strategy).payload

    def __reduce__(self) -> tuple[Any, ...]:
        return thawed, (self.payload, self.origin)

    @cached_property
    def source(self) -> dict[str, Any]:
        """What a manifest says of it. The hash covers the files' contents, so moving them changes nothing."""
        hashes = {name: digest(content) for name, content in self.files.items()}
        together = digest(" ".join([hashes.get(self.main, ""), *sorted(hashes.values())]).encode())
        return {"origin": self.origin, "hash": together, "main": self.main, "files": hashes}


@lru_cache(maxsize=256)
def thawed(payload: bytes, origin: str) -> Code:
    return Code(thaw(payload), origin)


@dataclass(frozen=True)
class Entrant:
    name: str
    strategy: str
    parameters: dict[str, Parameter]
    values: dict[str, Value]
    source: dict[str, Any]
    code: Code | None = None  # None when read from a run folder
    address: str = ""  # the spec without parameter values

    @classmethod
    def of(cls, code: Code, name: str, address: str) -> "Entrant":
        parameters = code.strategy.parameters
        defaults = {parameter.name: parameter.default for parameter in parameters.values()}
        return cls(name, code.strategy.name, parameters, defaults, code.source, code, address)

    @property
    def identity(self) -> tuple[Any, ...]:
        """Entrants of one identity play alike."""
        return self.strategy, self.source["hash"], tuple(self.values.items())

    @property
    def playable(self) -> Code:
        if self.code is None:
            raise InputError(f"the code of {self.name} was not loaded.")
        return self.code

    def parameter(self, name: str) -> Parameter:
        found = self.parameters.get(name) or {key(own): value for own, value in self.parameters.items()}.get(key(name))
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
        return replace(self, values=chosen, name=":".join(filter(None, (self.address, ",".join(changes)))))

    def to_dict(self) -> dict[str, Any]:
        declared = {
            name: {"default": own.default, "range": own.range and [own.range.low, own.range.high]}
            for name, own in self.parameters.items()
        }
        described = {"strategy": self.strategy, "address": self.address, "values": self.values}
        return described | {"parameters": declared, "source": self.source}

    @classmethod
    def from_dict(cls, name: str, stored: dict[str, Any]) -> "Entrant":
        parameters = {}
        for own, declared in stored["parameters"].items():
            default = tuple(declared["default"]) if isinstance(declared["default"], list) else declared["default"]
            parameters[own] = Parameter(own, type(default), default, declared["range"] and Range(*declared["range"]))
        values = {own: parameters[own].read(value) for own, value in stored["values"].items()}
        return cls(name, stored["strategy"], parameters, values, stored["source"], None, stored["address"])
