"""Copies that name one another, so that the commands of a report run from its folder alone.

The copies lie as the originals lie to each other, which is enough for most paths. But a whole path, such as ~/bot.py,
would still lead to the original.
"""

import posixpath
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from durak_sim.common.values import keyed, listed
from durak_sim.playbooks.files import with_base
from durak_sim.players.entrant import Entrant
from durak_sim.players.identity.source import FILE, PLAYBOOK, is_far
from durak_sim.players.program import ProgramPlayer
from durak_sim.storage.plan import Plan
from durak_sim.storage.sources import Copy, SourceLayout

FROM_COPIES = "-from-copies.toml"  # ends the name of an experiment file that names the copies


def _is_named_from_outside(entrant: Entrant) -> bool:
    if isinstance(entrant.player, ProgramPlayer):
        return entrant.player.is_named_from_outside
    return entrant.source.origin in (FILE, PLAYBOOK) and is_far(entrant.address)


def _address_of_copy(entrant: Entrant, layout: SourceLayout, seen_from: str) -> str:
    source = layout.sources[entrant.player]
    return entrant.player.address_in(posixpath.relpath(source.folder, seen_from), source.withheld)


def relocate_bases(layout: SourceLayout) -> None:
    """Gives the copy of each playbook a base that is a copy too."""
    for player, source in layout.sources.items():
        base = player.base
        if not base:
            continue
        has_far_values = any(map(is_far, re.findall(r"@\s*(\S+)", base.spec)))
        if not (_is_named_from_outside(base) or has_far_values):
            continue
        is_copied = base.source.origin in (FILE, PLAYBOOK)
        address = _address_of_copy(base, layout, source.folder) if is_copied else base.local_address
        name = f"{source.folder}/{source.main}"
        text = with_base(player.files[source.main].decode(), base.at(address).local_spec)
        layout.copies[name] = layout.copies[name]._replace(content=text.encode())


def _with_paths(value: Any, paths: Mapping[str, str]) -> Any:
    """The value of an experiment file, with these paths replaced in all its texts."""
    if isinstance(value, dict):
        changed = {key: _with_paths(item, paths) for key, item in value.items()}
        if "keep" in changed:  # a folder that still has its whole path is gone, and the games do not need it
            near = [path for path in listed(changed["keep"]) if not is_far(path)]
            changed["keep"] = changed["keep"] if near == listed(changed["keep"]) else near
        return changed
    if isinstance(value, list):
        return [_with_paths(item, paths) for item in value]
    if not isinstance(value, str):
        return value
    longest_first = sorted(paths, key=len, reverse=True)
    return re.sub("|".join(map(re.escape, longest_first)), lambda found: paths[found[0]], value)


def _spellings(path: Path) -> list[str]:
    at_home = [f"~/{path.relative_to(Path.home()).as_posix()}"] if path.is_relative_to(Path.home()) else []
    return [str(path), path.as_posix(), *at_home]


def relocate_experiment(layout: SourceLayout, plan: Plan, original: Path) -> str:
    """Returns the name of a copy of the experiment file that runs from the folder. It adds one if need be."""
    import tomli_w

    name = layout.named[original]
    here = posixpath.dirname(name)
    table = plan.table
    paths = {
        spelling: posixpath.relpath(copy, here) for path, copy in layout.named.items() for spelling in _spellings(path)
    }
    for player in (player for study in plan.studies for player in study.players):
        if _is_named_from_outside(player):
            paths[player.address] = _address_of_copy(player, layout, here)
    relocated = _with_paths(table, paths)
    if relocated == table:
        return name
    name = name.removesuffix(".toml") + FROM_COPIES
    layout.copies[name] = Copy(tomli_w.dumps({"title": original.stem} | keyed(relocated)).encode(), original)
    return name
