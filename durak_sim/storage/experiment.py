"""Reading an experiment file into a plan."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from durak_sim.common.errors import DurakError, InputError, unknown
from durak_sim.common.files import StrPath, read_toml, user_path
from durak_sim.common.values import MAX_THREADS, keyed, listed, named_choice, named_whole
from durak_sim.common.version import FORMAT
from durak_sim.players.made import with_studies
from durak_sim.storage.made_players import checked_name, stand_in
from durak_sim.storage.plan import KINDS, Plan, single
from durak_sim.studies.study import Study

MAX_STUDIES = 500
MAX_FORMAT = 10**6  # a format above ours and up to this is taken for a later release's
FILE_KEYS = ("study", "format", "threads")  # these belong to the whole file, and are no options of a study


class _Overrides(NamedTuple):
    """The options that the command or the call sets for every study, on top of the file. None means not given."""

    move_seconds: object
    on_fault: object
    keep: object


@contextmanager
def _errors_in(where: str) -> Iterator[None]:
    """Starts the message of an error with the place that it is about."""
    try:
        yield
    except DurakError as error:
        raise type(error)(f"{where}: {error}") from None


def _refuse_unknown_keys(table: Mapping[str, Any], also_allowed: Sequence[str] = ()) -> None:
    names = [*also_allowed, "kind"]
    for options in KINDS.values():
        names += options.key_names()
    allowed = dict.fromkeys(names)
    for name in table:
        if name not in allowed:
            raise unknown("key", name, allowed)


def _refuse_later_format(given: object) -> None:
    if named_whole("format", given, 1, MAX_FORMAT) > FORMAT:
        raise InputError("its format is that of a later durak-sim. Upgrade.")


def _refuse_unused_defaults(defaults: Mapping[str, Any], studies: Sequence[Study[Any]]) -> None:
    """Raises InputError for a top-level option that no study has, or that no study which has it inherits."""
    declarations = [type(study.options) for study in studies]
    for name in defaults:
        if name == "kind":
            continue
        having = [options for options in declarations if name in options.key_names()]
        if not having:
            raise InputError(f"no study in it has the option {name}. Remove it.")
        if all(name in options.not_inherited for options in having):
            raise InputError(f"a {having[0].kind} takes `{name}` only in its own [[study]]. Move it there.")
    if "points" in defaults and not any(study.plays_for_a_match for study in studies):
        raise InputError('points are the score of a match, and no study in it plays matches. Add unit = "match".')


def _study_tables(value: Any) -> Sequence[dict[str, Any]]:
    """The tables under the key `study`, whose value is one table or a list of tables."""
    tables = [value] if isinstance(value, dict) else value
    if not tables or not isinstance(tables, list | tuple) or not all(isinstance(table, dict) for table in tables):
        raise InputError('it has no study. Start each with a line [[study]] and a line such as kind = "run".')
    if len(tables) > MAX_STUDIES:
        raise InputError(f"{len(tables):,} studies are more than the limit of {MAX_STUDIES}. Split the file.")
    return tables


def _names_of(tables: Sequence[Mapping[str, Any]], path: Path) -> list[str | None]:
    """The name of each study, or None where it has none."""
    names: list[str | None] = []
    for number, table in enumerate(tables, 1):
        with _errors_in(f"{path}, study {number}"):
            given = keyed(table).get("name")
            names.append(None if given is None else checked_name(given, taken=names))
    return names


def _read_study(
    table: Mapping[str, Any], defaults: Mapping[str, Any], overrides: _Overrides, folder: Path
) -> Study[Any]:
    """The study of one [[study]] table. Its paths are relative to `folder`."""
    chosen = keyed(table)
    chosen.pop("name", None)
    if "kind" not in chosen and "kind" not in defaults:
        _refuse_unknown_keys(chosen)
        raise InputError('it needs a kind, such as kind = "run".')
    given_kind = chosen.pop("kind", defaults.get("kind"))
    kind = named_choice(given_kind, KINDS, "kind")
    if kind == "train":
        raise InputError("train has a folder of its own, so run it as a command, and name its player here.")
    if kind == "match" and "games" in chosen:
        raise InputError('the kind "match" counts matches, so write matches in place of games.')

    declaration = KINDS[kind]
    options = declaration.inherited(defaults, chosen) | chosen
    if overrides.move_seconds is not None:
        options["move_seconds"] = overrides.move_seconds
    can_replace_faults = not declaration.why_no_faults
    if overrides.on_fault is not None and can_replace_faults:
        options["on_fault"] = overrides.on_fault
    also_kept = [user_path(path).absolute() for path in listed(overrides.keep)]
    options["keep"] = listed(options.get("keep")) + also_kept
    (study,) = single(kind, options, folder).studies
    return study


def read_experiment(
    file: StrPath | Mapping[str, Any], move_seconds: object = None, on_fault: object = None, keep: object = None
) -> Plan:
    """Checks the whole file, and returns its plan. Top-level options are defaults for every study that has them."""
    if isinstance(file, Mapping):
        path = Path("the experiment")
        table = file
        file_name = ""
        usual_title = "An experiment"
    else:
        path = user_path(file)
        table = read_toml(path)
        file_name = os.fspath(file).replace(os.sep, "/")
        usual_title = path.stem

    with _errors_in(str(path)):
        # The keys that belong to the whole file are taken out, which leaves the defaults of the studies.
        defaults = keyed(table)
        _refuse_unknown_keys(defaults, FILE_KEYS)
        _refuse_later_format(defaults.pop("format", FORMAT))
        study_tables = _study_tables(defaults.pop("study", []))
        title = str(defaults.pop("title", usual_title))
        threads = None
        if "threads" in defaults:
            threads = named_whole("threads", defaults.pop("threads"), 1, MAX_THREADS)

    overrides = _Overrides(move_seconds, on_fault, keep)
    names = _names_of(study_tables, path)
    studies: list[Study[Any]] = []
    for number, study_table in enumerate(study_tables, 1):
        with _errors_in(f"{path}, study {number}"), with_studies(lambda name: stand_in(name, names, studies)):
            studies.append(_read_study(study_table, defaults, overrides, path.parent))
    with _errors_in(str(path)):
        _refuse_unused_defaults(defaults, studies)
    return Plan(studies, {"title": title, "file": file_name}, threads, table)
