"""Turns the specs in a study's options, such as "thrifty" or "thrifty+lowest", into its entrants."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from durak_sim.players.entrant import Entrant, told_apart
from durak_sim.players.teams import resolve_side
from durak_sim.rules import Rules
from durak_sim.studies.kept_files import taking_along
from durak_sim.studies.options import Options


def resolve_sides(
    specs: Sequence[Any], options: Options, rules: Rules, kept_files: Sequence[Path], folder: Path
) -> list[Entrant]:
    """Returns an entrant for each spec, named so that different entrants can be told apart.

    A side is one player or a team. Paths in the specs are relative to `folder`. `kept_files` are the data files that
    --keep names. Their contents are attached to the players, so that a cluster's worker can read them too.
    """
    resolved = told_apart([resolve_side(spec, folder) for spec in specs])
    studies_first_player = options.of_one_player or options.varies_first
    sides = []
    for place, side in enumerate(resolved):
        # A team of copies is the same as its one player, unless the study looks at or changes the first member alone.
        is_studied = place == 0 and studies_first_player
        if _is_team_of_copies(side, rules) and not is_studied:
            side = _as_one_player(side, rules)
        sides.append(side)
    if not kept_files:
        return sides
    contents = {path: path.read_bytes() for path in kept_files}
    return [taking_along(side, contents) for side in sides]


def _is_team_of_copies(side: Entrant, rules: Rules) -> bool:
    """Whether the side is a team whose members are all the same player, such as thrifty+thrifty."""
    if not side.members:
        return False
    identities = {player.identity for player in side.seated(rules)}
    return len(identities) == 1


def _as_one_player(team: Entrant, rules: Rules) -> Entrant:
    """The team's first player, under the team's label if it has one."""
    player = team.seated(rules)[0]
    return player.labelled(team.label) if team.label else player
