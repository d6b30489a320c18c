"""Specs: NAME, FILE.py or FILE.py:NAME, then optionally :param=value,... or :@FILE.toml."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from durak_sim.errors import InputError, quoted
from durak_sim.files import read_toml
from durak_sim.plugins.catalogue import from_file, from_name, from_object
from durak_sim.plugins.entrants import Entrant
from durak_sim.plugins.strategy import Configured, Strategy
from durak_sim.values import assignment, split_outside_brackets

Spec = str | os.PathLike[str] | Strategy | Configured

_FILE_SPEC = re.compile(r"(?P<file>.*?\.py)(?::(?P<name>\w+))?(?::(?P<values>.*))?", re.IGNORECASE | re.DOTALL)


def _values(text: str, folder: Path) -> dict[str, Any]:
    if text.strip().startswith("@"):
        return read_toml(_path(text.strip()[1:], folder))
    values: dict[str, Any] = {}
    for part in split_outside_brackets(text):
        if "=" not in part and values:  # a tuple without its brackets
            values[next(reversed(values))] += f",{part}"
            continue
        name, value = assignment(part)
        if name in values:
            raise InputError(f"{name} is given twice in {quoted(text)}. Keep one of them.")
        values[name] = value
    return values


def _path(text: str, folder: Path) -> Path:
    path = folder / os.path.expanduser(text)
    # An experiment file written on Windows still finds its plug-ins elsewhere.
    return path if os.path.exists(path) else folder / os.path.expanduser(text.replace("\\", "/"))


def resolve(spec: Spec, folder: Path = Path()) -> Entrant:
    """The entrant that a spec names. Paths are relative to `folder`."""
    if isinstance(spec, Strategy):
        spec = spec.using()
    if isinstance(spec, Configured):
        name = spec.strategy.name
        return Entrant.of(from_object(spec.strategy), name, name).using(spec.values)
    if not isinstance(spec, str | os.PathLike):
        raise InputError(f"{quoted(spec)} is not a strategy. Give a name, a file or a function marked @strategy.")
    text = os.fspath(spec).strip()
    if found := _FILE_SPEC.fullmatch(text):
        code = from_file(_path(found["file"], folder), found["name"])
        address, values = text[: max(found.end("file"), found.end("name"))], found["values"] or ""
    else:
        address, _, values = text.partition(":")
        code = from_name(address.strip(), folder)
    return replace(Entrant.of(code, text, address).using(_values(values, folder)), name=text)
