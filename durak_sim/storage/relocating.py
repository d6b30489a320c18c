"""Copies that name one another, so that the commands of a report run from its folder alone.

The copies keep the originals' layout, so relative paths still work. But an absolute path (`is_far`), such as ~/bot.py,
would still lead to the original, so it is rewritten.
"""

import os
import posixpath
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from durak_sim.common.files import user_path
from durak_sim.common.values import keyed, listed
from durak_sim.playbooks.files import with_base
from durak_sim.players.entrant import Entrant
from durak_sim.players.identity.source import FILE, PLAYBOOK, PROGRAM, is_far
from durak_sim.players.program import ProgramPlayer
from durak_sim.storage.plan import Plan
from durak_sim.storage.sources import Copy, SourceLayout
from durak_sim.studies.study import Study

FROM_COPIES = "-from-copies.toml"  # ends the name of an experiment file that names the copies
VALUES_FILE = re.compile(r"@\s*(\S+)")  # in a spec, a file of the parameters' values


def _absolute(file: str) -> Path:
    return Path(os.path.abspath(user_path(file)))


def _comes_from_a_file(entrant: Entrant) -> bool:
    return entrant.source.origin in (FILE, PLAYBOOK)


def _is_named_from_outside(entrant: Entrant) -> bool:
    """Whether the entrant's address would lead to the original, even from among the copies."""
    if isinstance(entrant.player, ProgramPlayer):
        return entrant.player.is_named_from_outside
    return _comes_from_a_file(entrant) and is_far(entrant.address)


def _has_absolute_values_file(entrant: Entrant) -> bool:
    """Whether the entrant's spec names a file of values by an absolute path."""
    return any(is_far(file) for file in VALUES_FILE.findall(entrant.spec))


def _address_of_copy(entrant: Entrant, layout: SourceLayout, seen_from: str) -> str:
    """The address of an entrant's copy, relative to the folder `seen_from` within the run folder."""
    source = layout.sources[entrant.player]
    folder = posixpath.relpath(source.folder, seen_from)
    return entrant.player.address_in(folder, source.withheld)


def note_copies(study: Study[Any], layout: SourceLayout) -> None:
    """Tells a study where the run folder has its games and its players, and which of their files it lacks."""
    copies = {}
    for file in study.game_files:
        path = _absolute(file)
        if path in layout.named:
            copies[file] = layout.named[path]
    withheld: set[str] = set()
    for entrant in study.with_bases:
        if entrant.player not in layout.sources:  # it is a built-in
            continue
        source = layout.sources[entrant.player]
        withheld.update(source.withheld)
        if source.origin in (FILE, PLAYBOOK, PROGRAM):
            copies[entrant.local_address] = entrant.player.address_in(source.folder, source.withheld)
    study.copies = copies
    study.withheld = sorted(withheld)


def relocate_bases(layout: SourceLayout) -> None:
    """Rewrites the copy of each playbook whose base has an absolute path, so that it no longer needs the original."""
    for player, source in layout.sources.items():
        base = player.base
        if not base:
            continue
        if not _is_named_from_outside(base) and not _has_absolute_values_file(base):
            continue
        address = _address_of_copy(base, layout, source.folder) if _comes_from_a_file(base) else base.local_address
        original_text = player.files[source.main].decode()
        text = with_base(original_text, base.at(address).local_spec)
        name = f"{source.folder}/{source.main}"
        layout.copies[name] = layout.copies[name]._replace(content=text.encode())


def _without_absolute_paths(keep: Any) -> Any:
    """The value of `keep` without its absolute paths.

    A folder that is still named by an absolute path is gone, and the games do not need it.
    """
    paths = listed(keep)
    relative_paths = [path for path in paths if not is_far(path)]
    return keep if relative_paths == paths else relative_paths


def _with_paths(value: Any, new_paths: Mapping[str, str]) -> Any:
    """A value of an experiment file, with the old paths replaced by the new ones in all its strings."""
    if isinstance(value, dict):
        table = {key: _with_paths(item, new_paths) for key, item in value.items()}
        if "keep" in table:
            table["keep"] = _without_absolute_paths(table["keep"])
        return table
    if isinstance(value, list):
        return [_with_paths(item, new_paths) for item in value]
    if isinstance(value, str):
        longest_first = sorted(new_paths, key=len, reverse=True)
        any_old_path = "|".join(re.escape(path) for path in longest_first)
        return re.sub(any_old_path, lambda match: new_paths[match.group()], value)
    return value


def _spellings(path: Path) -> list[str]:
    """The ways in which a user may have typed an absolute path."""
    spellings = [str(path), path.as_posix()]
    if path.is_relative_to(Path.home()):
        spellings.append(f"~/{path.relative_to(Path.home()).as_posix()}")
    return spellings


def _paths_of_copies(layout: SourceLayout, plan: Plan, seen_from: str) -> dict[str, str]:
    """For each absolute path that the experiment may have, the path of the copy from the folder `seen_from`."""
    new_paths = {}
    for path, copy_name in layout.named.items():
        for spelling in _spellings(path):
            new_paths[spelling] = posixpath.relpath(copy_name, seen_from)
    for study in plan.studies:
        for entrant in study.players:
            if _is_named_from_outside(entrant):
                new_paths[entrant.address] = _address_of_copy(entrant, layout, seen_from)
    return new_paths


def _add_runnable_copy(layout: SourceLayout, plan: Plan, original: Path) -> str:
    """Returns the name of a copy of the experiment file that runs from the folder. It adds the copy if need be."""
    import tomli_w

    exact_copy = layout.named[original]
    new_paths = _paths_of_copies(layout, plan, posixpath.dirname(exact_copy))
    relocated = _with_paths(plan.table, new_paths)
    if relocated == plan.table:
        return exact_copy
    # The default title is the file's name, and this copy has a different name.
    table = {"title": original.stem} | keyed(relocated)
    name = exact_copy.removesuffix(".toml") + FROM_COPIES
    layout.copies[name] = Copy(tomli_w.dumps(table).encode(), original)
    return name


def relocate_experiment(layout: SourceLayout, plan: Plan) -> None:
    """If the plan's experiment file is copied, notes in the plan a copy of it that runs from the folder."""
    if not plan.experiment:
        return
    original = _absolute(plan.experiment["file"])
    if original in layout.named:
        plan.experiment["copy"] = _add_runnable_copy(layout, plan, original)
