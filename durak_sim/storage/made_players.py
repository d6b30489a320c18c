"""The players that the studies of an experiment make, and that its later studies name as study:NAME.

A *maker* is a study that makes a player. Until it has been played, the later studies have a *stand-in* for its player,
or, in a resumed run, the player that it made the last time. A `place` is a study's index in the plan.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from durak_sim.common.errors import InputError, quoted, unknown
from durak_sim.common.json_data import as_stored
from durak_sim.common.values import STUDY_PREFIX, key
from durak_sim.players.entrant import Entrant
from durak_sim.players.made import STUDY_NAME
from durak_sim.storage.plan import Plan, folder_of
from durak_sim.studies.study import Study


def checked_name(given: object, taken: Sequence[str | None]) -> str:
    """The name of a study. `taken` are those of the studies before it."""
    name = str(given).strip()
    if not isinstance(given, str | int) or not STUDY_NAME.fullmatch(name):
        raise InputError(f'{quoted(given)} cannot name a study. Use letters, digits and dashes, as in name = "tuned".')
    for number, other in enumerate(taken, 1):
        if other is not None and key(other) == key(name):
            raise InputError(f"study {number} has the name {name} too. Give each study its own.")
    return name


def stand_in(name: str, names: Sequence[str | None], earlier: Sequence[Study[Any]]) -> Entrant:
    """The stand-in for study:NAME in the study that follows the `earlier` ones. `names` are those of all studies."""
    spec = STUDY_PREFIX + name
    places = {key(declared): place for place, declared in enumerate(names) if declared is not None}
    if not places:
        raise InputError(f'{spec} names no study. Add a line name = "{name}" to an earlier tune or discover.')
    if key(name) not in places:
        raise unknown("study", name, [declared for declared in names if declared is not None])
    place = places[key(name)]
    if place == len(earlier):
        raise InputError(f"{spec} is this very study, which cannot play the player that it has yet to make.")
    if place > len(earlier):
        raise InputError(f"{spec} is study {place + 1}, which comes later in the file. Move it before this one.")
    maker = earlier[place]
    if not maker.made_key:
        raise InputError(f"{spec} is a study of the kind {maker.kind}, which makes no player. Name a tune or discover.")
    spec = f"{STUDY_PREFIX}{names[place]}"
    player = maker.made_player(None, folder_of(place, maker.kind))
    return replace(player, name=spec, spec=spec, label="", made_by=place)


def _with_made(plan: Plan, place: int, made: Mapping[int, Any]) -> Study[Any]:
    """A study with new players from the makers at the places in `made`, whose values are as for `made_player`."""

    def renewed(old: Entrant) -> Entrant:
        if old.made_by is None or old.made_by not in made:
            return old
        player = plan.studies[old.made_by].made_player(made[old.made_by], plan.folder(old.made_by))
        return replace(player, name=old.name, spec=old.spec, label=old.label, made_by=old.made_by)

    try:
        return plan.studies[place].with_players(renewed)
    except InputError as error:
        raise InputError(f"study {place + 1}: {error}") from None


def _makers_of(study: Study[Any]) -> set[int]:
    return {player.made_by for player in study.players if player.made_by is not None}


def _play_of(study: Study[Any]) -> list[Any]:
    return [player.play_key for player in study.players]


def enter_stored_players(plan: Plan, place: int, stored: Study[Any]) -> None:
    """Gives a study the made players of the `stored` one, so that it can be compared with that and build on it."""
    makers = _makers_of(plan.studies[place])
    made = {}
    for player in stored.players:
        if player.made_by in makers:
            made[player.made_by] = getattr(player, plan.studies[player.made_by].made_key)
    if made:
        plan.studies[place] = _with_made(plan, place, made)


def enter_made_player(plan: Plan, maker_place: int) -> list[int]:
    """Gives the later studies the player that a study has just made, and returns the places of those that change.

    A study that changes may be a maker too. Its own player is then unknown again, so its users get a stand-in.
    """
    maker = plan.studies[maker_place]
    if not maker.made_key:
        return []
    made = {maker_place: maker.found[maker.made_key]}
    changed = []
    for place in range(maker_place + 1, len(plan.studies)):
        old = plan.studies[place]
        if _makers_of(old).isdisjoint(made):
            continue
        new = _with_made(plan, place, made)
        if _play_of(new) != _play_of(old):
            plan.studies[place] = new
            changed.append(place)
            made[place] = None
    return changed


def is_what_was_made(player: Entrant, maker: Study[Any]) -> bool:
    """Whether a stored player is the one that the stored maker came to."""
    if not maker.made_key:
        return False
    return bool(as_stored(getattr(player, maker.made_key)) == maker.found.get(maker.made_key))
