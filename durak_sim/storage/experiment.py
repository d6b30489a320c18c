"""Reading an experiment file into a plan."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from durak_sim.common.errors import DurakError, InputError, unknown
from durak_sim.common.files import StrPath, read_toml, user_path
from durak_sim.common.values import MAX_THREADS, keyed, listed, named_whole, word
from durak_sim.common.version import FORMAT
from durak_sim.storage.plan import KINDS, Plan, single

MAX_STUDIES = 500


def _refuse_strays(table: Mapping[str, Any], *more: str) -> None:
    allowed = dict.fromkeys([*more, "kind", *(name for options in KINDS.values() for name in options.key_names())])
    if strays := [name for name in table if name not in allowed]:
        raise unknown("key", strays[0], allowed)


def _refuse_unused(top: Mapping[str, Any], plan: Plan, path: Path) -> None:
    kinds = [type(study.options) for study in plan.studies]
    for name in (name for name in top if name != "kind"):
        having = [options for options in kinds if name in options.key_names()]
        if not having:
            raise InputError(f"{path}: no study in it has the option {name}. Remove it.")
        if all(name in options.not_inherited for options in having) and name == "against":
            raise InputError(f"{path}: a {having[0].kind} takes `{name}` only in its own [[study]]. Move it there.")


def read_experiment(
    file: StrPath | Mapping[str, Any], move_seconds: object = None, on_fault: object = None, keep: object = None
) -> Plan:
    """Checks the whole file. Top-level options are defaults for every study that has them."""
    if isinstance(file, Mapping):
        path = Path("the experiment")
        table = file
        typed = ""
    else:
        path = user_path(file)
        table = read_toml(user_path(file))
        typed = os.fspath(file)
    where = f"{path}"
    try:
        top = keyed(table)
        _refuse_strays(top, "study", "format", "threads")
        if named_whole("format", top.pop("format", FORMAT), 1, 10**6) > FORMAT:
            raise InputError("its format is that of a later durak-sim. Upgrade.")
        tables = top.pop("study", [])
        tables = [tables] if isinstance(tables, dict) else tables
        if not tables or not isinstance(tables, list | tuple) or not all(isinstance(entry, dict) for entry in tables):
            raise InputError('it has no study. Start each with a line [[study]] and a line such as kind = "run".')
        if len(tables) > MAX_STUDIES:
            raise InputError(f"{len(tables):,} studies are more than the limit of {MAX_STUDIES}. Split the file.")
        plan = Plan(
            [],
            {
                "title": str(top.pop("title", path.stem if typed else "An experiment")),
                "file": typed.replace(os.sep, "/"),
            },
            table=table,
        )
        if "threads" in top:
            plan.threads = named_whole("threads", top.pop("threads"), 1, MAX_THREADS)
        for place, given in enumerate(tables):
            where = f"{path}, study {place + 1}"
            chosen = keyed(given)
            if "kind" not in top | chosen:
                _refuse_strays(chosen)
                raise InputError('it needs a kind, such as kind = "run".')
            kind = word(chosen.pop("kind", top.get("kind")), KINDS, "kind")
            if kind == "train":
                raise InputError("train has a folder of its own, so run it as a command, and name its player here.")
            limit = {} if move_seconds is None else {"move_seconds": move_seconds}
            limit |= {} if on_fault is None or KINDS[kind].why_no_faults else {"on_fault": on_fault}
            options = KINDS[kind].inherited(top, chosen) | chosen | limit
            options["keep"] = [*listed(options.get("keep")), *(user_path(one).absolute() for one in listed(keep))]
            plan.studies += single(kind, options, path.parent).studies
    except DurakError as error:
        raise type(error)(f"{where}: {error}") from None
    _refuse_unused(top, plan, path)
    return plan
