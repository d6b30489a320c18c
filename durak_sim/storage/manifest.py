"""A study as a manifest has it."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

from durak_sim.common.folder_names import RESULT, name_in
from durak_sim.common.json_data import Json, as_stored
from durak_sim.common.values import checked
from durak_sim.players.entrant import Entrant
from durak_sim.players.identity.source import FILE, Source
from durak_sim.players.player import Player
from durak_sim.players.plugins.parameters import Parameter, Range
from durak_sim.rules import Rules
from durak_sim.storage.folder import RunFolder
from durak_sim.storage.legacy import upgraded_entrant, upgraded_study
from durak_sim.storage.plan import study_of
from durak_sim.studies.study import Study

NAMES = ("address", "spec", "label", "local_address", "local_spec")


def _entry_of_entrant(entrant: Entrant, sources: Mapping[Player, Source]) -> Json:
    if entrant.members:
        return {"label": entrant.label, "members": [_entry_of_entrant(one, sources) for one in entrant.members]}
    # A text's default may be a password from the environment.
    declared = {
        name: one.to_dict() | ({"default": ""} if one.kind is str else {}) for name, one in entrant.parameters.items()
    }
    entry = {"name": entrant.name, "strategy": entrant.strategy, "values": entrant.values, "parameters": declared}
    entry |= {name: getattr(entrant, name) for name in NAMES}
    entry["source"] = asdict(sources.get(entrant.player, entrant.source))
    return entry | ({"lines": entrant.lines, "base": _entry_of_entrant(entrant.base, sources)} if entrant.base else {})


def _entrant_in(entry: Json) -> Entrant:
    if "members" in entry:
        return Entrant.of_team(list(map(_entrant_in, entry["members"])), entry["label"])
    entry = upgraded_entrant(entry)
    parameters = {}
    for name, declared in entry["parameters"].items():
        default = tuple(declared["default"]) if isinstance(declared["default"], list) else declared["default"]
        parameters[name] = Parameter(name, type(default), default, declared["range"] and Range(*declared["range"]))
    values = {name: parameters[name].read(value) for name, value in entry["values"].items()}
    more = {key: entry[key] for key in NAMES}
    more |= {"lines": tuple(entry["lines"]), "base": _entrant_in(entry["base"])} if "base" in entry else {}
    return Entrant(entry["name"], entry["strategy"], parameters, values, Source(**entry["source"]), None, **more)


def entrants_in(entry: Json) -> list[Entrant]:
    """Those of a study, with their bases."""
    sides = map(_entrant_in, entry["strategies"] + entry["against"])
    return [one for side in sides for player in side.players for one in player.with_bases]


def entry_of(study: Study[Any], sources: Mapping[Player, Source]) -> Json:
    groups = {"strategies": study.entrants, "against": study.against}
    return {
        "kind": study.kind,
        "method": study.method,
        "rules": study.rules.model_dump(mode="json"),
        "options": as_stored(study.options.stored()),
        **{key: [_entry_of_entrant(entrant, sources) for entrant in group] for key, group in groups.items()},
        "found": study.found,
        "unsteady": study.nondeterministic,
        "exhibits": study.exhibits,
        "copies": study.copies,
        "withheld": study.withheld,
    }


def study_in(
    folder: RunFolder, entry: Json, revive: Callable[[Entrant], Entrant] = lambda entrant: entrant
) -> Study[Any]:
    """It has no code, unless `revive` gives the entrants theirs. Options that have been added get their defaults."""
    kind = study_of(entry["kind"])
    entry = upgraded_study(entry, folder.inside(name_in(entry["folder"], RESULT)))
    entrants, against = (
        [_entrant_in(one).with_each(revive) for one in entry[key]] for key in ("strategies", "against")
    )
    options = checked(kind.model, entry["options"])
    rules = checked(Rules, entry["rules"])
    study = kind(options, rules, entrants, against, entry["method"])
    study.found = entry["found"]
    study.nondeterministic = entry["unsteady"]
    study.exhibits = entry["exhibits"]
    files = {one.local_address: one.source for one in study.with_bases if one.source.origin == FILE}
    copies = {address: f"{source.folder}/{source.main}:{source.variable}" for address, source in files.items()}
    study.copies = entry.get("copies", copies)
    study.withheld = entry["withheld"]
    return study
