"""The spec study:NAME, which in an experiment stands for the player that an earlier study made."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from durak_sim.common.errors import InputError
from durak_sim.common.values import STUDY_PREFIX
from durak_sim.players.entrant import Entrant

STUDY_NAME = re.compile(r"\w[\w .-]*")
_SPEC = re.compile(rf"study\s*:\s*(?P<name>{STUDY_NAME.pattern})", re.IGNORECASE)

FindPlayer = Callable[[str], Entrant]  # by the name of its study
_find_player: ContextVar[FindPlayer | None] = ContextVar("find_player", default=None)


@contextmanager
def with_studies(find_player: FindPlayer) -> Iterator[None]:
    """Within this block, study:NAME may stand wherever a spec can, also in a team or after a label."""
    token = _find_player.set(find_player)
    try:
        yield
    finally:
        _find_player.reset(token)


def study_named_in(spec: str) -> str | None:
    """The NAME of a spec of the form study:NAME, and else None."""
    found = _SPEC.fullmatch(spec.strip())
    return found["name"] if found else None


def refuse_values_after_a_study(spec: str) -> None:
    before_values, _, values = spec.rpartition(":")
    if study_named_in(before_values) and "=" in values:
        raise InputError(
            f"{before_values} is the player as its study left it, and takes no values. Leave out :{values}"
        )


def player_of_study(name: str) -> Entrant:
    find_player = _find_player.get()
    if find_player is None:
        raise InputError(
            f"{STUDY_PREFIX}{name} names the player of an earlier study, which works only in an experiment file. "
            "Here, give the spec that tune has printed, or the playbook that discover has written."
        )
    return find_player(name)
