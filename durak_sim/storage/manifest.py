"""A study as an entry of a manifest, and back."""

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

NAME_FIELDS = ("address", "spec", "label", "local_address", "local_spec")  # of an entrant; they are stored as they are


# Writing


def _entry_of_parameter(parameter: Parameter) -> Json:
    entry = parameter.to_dict()
    if parameter.kind is str:  # its default may be a password from the environment
        return entry | {"default": ""}
    return entry


def _entry_of_entrant(entrant: Entrant, sources: Mapping[Player, Source]) -> Json:
    if entrant.members:
        members = [_entry_of_entrant(member, sources) for member in entrant.members]
        return {"label": entrant.label, "members": members}
    entry: Json = {
        "name": entrant.name,
        "strategy": entrant.strategy,
        "values": entrant.values,
        "parameters": {name: _entry_of_parameter(parameter) for name, parameter in entrant.parameters.items()},
    }
    for field in NAME_FIELDS:
        entry[field] = getattr(entrant, field)
    entry["source"] = asdict(sources.get(entrant.player, entrant.source))
    if entrant.made_by is not None:
        entry["made_by"] = entrant.made_by
    if entrant.base:
        entry["lines"] = entrant.lines
        entry["base"] = _entry_of_entrant(entrant.base, sources)
    return entry


def entry_of(study: Study[Any], sources: Mapping[Player, Source]) -> Json:
    """The study's entry in a manifest. `sources` say where the folder has the players' files."""
    return {
        "kind": study.kind,
        "method": study.method,
        "rules": study.rules.model_dump(mode="json"),
        "options": as_stored(study.options.stored()),
        "strategies": [_entry_of_entrant(entrant, sources) for entrant in study.entrants],
        "against": [_entry_of_entrant(entrant, sources) for entrant in study.against],
        "found": study.found,
        "unsteady": study.nondeterministic,
        "exhibits": study.exhibits,
        "copies": study.copies,
        "withheld": study.withheld,
    }


# Reading


def _parameter_in(name: str, entry: Json) -> Parameter:
    default = entry["default"]
    if isinstance(default, list):
        default = tuple(default)
    value_range = Range(*entry["range"]) if entry["range"] else None
    return Parameter(name, type(default), default, value_range)


def _entrant_in(entry: Json) -> Entrant:
    """The entrant of an entry, without its code."""
    if "members" in entry:
        members = [_entrant_in(member) for member in entry["members"]]
        return Entrant.of_team(members, entry["label"])
    entry = upgraded_entrant(entry)
    parameters = {name: _parameter_in(name, declared) for name, declared in entry["parameters"].items()}
    values = {name: parameters[name].read(value) for name, value in entry["values"].items()}
    fields = {field: entry[field] for field in NAME_FIELDS}
    fields["made_by"] = entry.get("made_by")
    if "base" in entry:
        fields["lines"] = tuple(entry["lines"])
        fields["base"] = _entrant_in(entry["base"])
    source = Source(**entry["source"])
    return Entrant(entry["name"], entry["strategy"], parameters, values, source, loaded=None, **fields)


def entrants_in(entry: Json) -> list[Entrant]:
    """The entrants of a study's entry, with each team replaced by its members, and with playbooks' bases added."""
    entrants: list[Entrant] = []
    for side in entry["strategies"] + entry["against"]:
        for player in _entrant_in(side).players:
            entrants += player.with_bases
    return entrants


def _copies_of_plugins(study: Study[Any]) -> dict[str, str]:
    """The address of each plug-in's copy, for a manifest of an earlier release that lacks the key `copies`."""
    copies = {}
    for entrant in study.with_bases:
        source = entrant.source
        if source.origin == FILE:
            copies[entrant.local_address] = f"{source.folder}/{source.main}:{source.variable}"
    return copies


def study_in(
    folder: RunFolder, entry: Json, revive: Callable[[Entrant], Entrant] = lambda entrant: entrant
) -> Study[Any]:
    """The study of an entry. Options that have been added since get their defaults.

    Its entrants have no code, unless `revive` loads it for them.
    """
    study_class = study_of(entry["kind"], entry["options"])
    result_file = folder.inside(name_in(entry["folder"], RESULT))
    entry = upgraded_study(entry, result_file)
    entrants = [_entrant_in(side).with_each(revive) for side in entry["strategies"]]
    against = [_entrant_in(side).with_each(revive) for side in entry["against"]]
    options = checked(study_class.model, entry["options"])
    rules = checked(Rules, entry["rules"])
    study = study_class(options, rules, entrants, against, entry["method"])
    study.found = entry["found"]
    study.nondeterministic = entry["unsteady"]
    study.exhibits = entry["exhibits"]
    study.copies = entry.get("copies", _copies_of_plugins(study))
    study.withheld = entry["withheld"]
    return study
