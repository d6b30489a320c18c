"""A View as numbers for a network, and moves as numbered actions. docs/learning.md describes both.

Whatever changes an observation needs a new VERSION: trained networks depend on every number.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from durak_sim.common.errors import InputError, quoted
from durak_sim.game.cardsets import ALL
from durak_sim.game.notation import PASS, SHOW, TRANSFER, Cards
from durak_sim.game.seats import among
from durak_sim.game.state import LEAD, PILE
from durak_sim.native.intrinsics import each, low_bit
from durak_sim.native.jit import dual, entry, inline
from durak_sim.native.structs import Integers
from durak_sim.views.flat import column, flat_view_in, short_noise

VERSION = 1
PASS_ACTION = 104
SHOW_ACTION = 105
ACTIONS = 106
LARGEST_NUMBER = 2.0**14  # points and bouts are scaled, but have no small bound
PLANES = 9
NUMBERS = 9
SEAT_NUMBERS = 6
# The four cards of a rank, for each way of holding some of them.
_RANK_BITS = (np.arange(16)[:, None] >> np.arange(4) & 1).astype(np.float32)

Observations = NDArray[np.float32]
Masks = NDArray[np.bool_]


@dual
def observation_size(players: int) -> int:
    return 52 * (PLANES + players) + NUMBERS + SEAT_NUMBERS * players


@inline
def _write_plane(observation: Observations, at: int, cards: Cards) -> int:
    for rank in range(13):
        held = np.uint64(cards >> 4 * rank & 15)
        for suit in range(4):
            observation[np.uint64(at + 4 * rank + suit)] = _RANK_BITS[held, suit]
    return at + 52


@inline
def _write_observation(flat: Any, observation: Observations) -> None:
    at = 0
    defences = flat.table ^ flat.attacks
    in_bout = flat.attacks, flat.unbeaten, flat.to_beat, defences
    # Tuples are added, since from Python 3.14 on a loop over (*a, *b) makes a list, which would have to be allocated.
    for cards in (flat.hand, flat.trumps, flat.trump_card) + in_bout + (flat.discards, flat.unseen):  # noqa: RUF005
        at = _write_plane(observation, at, cards)
    for steps in range(flat.players):
        at = _write_plane(observation, at, flat.known[(flat.seat + steps) % flat.players])
    for phase in range(PILE + 1):
        observation[at + phase] = flat.phase == phase
    at += PILE + 1
    for number in (flat.stock / 32, flat.room / 8, flat.bout / 32, flat.takes_in_row / 128):
        observation[at] = number
        at += 1
    for steps in range(flat.players):
        seat = (flat.seat + steps) % flat.players
        observation[at] = flat.counts[seat] / 8
        observation[at + 1] = flat.points[seat] / 8
        observation[at + 2] = seat == flat.attacker
        observation[at + 3] = seat == flat.defender
        observation[at + 4] = among(flat.allies, seat)
        observation[at + 5] = among(flat.playing, seat)
        at += SEAT_NUMBERS


@entry
def _observe(flat_views: Integers, observations: Observations, masks: Masks) -> None:
    for index in range(len(flat_views)):
        flat = flat_view_in(flat_views, index)
        mask = masks[index]
        _write_observation(flat, observations[index])
        for card in each(flat.legal):
            mask[low_bit(card)] = True
        for card in each(flat.transfers):
            mask[52 + low_bit(card)] = True
        mask[PASS_ACTION] = flat.phase != LEAD
        mask[SHOW_ACTION] = flat.shows != 0


def observe(flat_views: Integers, players: int) -> tuple[Observations, Masks]:
    """The observations as new arrays, with a row for each FlatView."""
    observations = np.empty((len(flat_views), observation_size(players)), np.float32)
    masks = np.zeros((len(flat_views), ACTIONS), np.bool_)
    _observe(np.ascontiguousarray(flat_views), observations, masks)
    return observations, masks


class Batch(NamedTuple):
    """Decisions from many games. Each array has a row for each, as in the states of `Env`."""

    seat: Integers
    observation: Observations
    mask: Masks
    noise: Integers


def batch_of(flat_views: Integers, players: int) -> Batch:
    seats = flat_views[:, column("seat")].copy()
    noise = short_noise(flat_views[:, column("noise")])
    return Batch(seats, *observe(flat_views, players), noise)


_MOVES = np.array([*(1 << card for card in range(52)), *(1 << card | TRANSFER for card in range(52)), PASS, SHOW])


def moves_for(actions: Integers, flat_views: Integers) -> Integers:
    """The moves of some actions, each from 0 up to ACTIONS."""
    return _MOVES[actions] | np.where(actions == SHOW_ACTION, flat_views[:, column("shows")], 0)


def actions_for(moves: Integers) -> Integers:
    cards = np.bitwise_count((moves & ALL) - 1).astype(np.int64) + np.where(moves & TRANSFER, 52, 0)
    return np.select([moves == PASS, moves & SHOW != 0], [PASS_ACTION, SHOW_ACTION], cards)


def as_actions(given: Any, games: int) -> Integers:
    """A list, an array or a tensor of whole numbers, one for each game."""
    try:
        actions = np.asarray(given)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"the actions cannot be read as an array ({error})") from None
    if actions.shape != (games,) or actions.dtype.kind not in "iu":
        found = f"an array of {actions.dtype} with the shape {actions.shape}" if actions.ndim else quoted(given)
        raise InputError(f"the actions must be {games} whole numbers, one for each game, not {found}")
    return actions.astype(np.int64, copy=False)


def illegal(actions: Integers, masks: Masks) -> Integers:
    """The games whose action is not allowed."""
    in_range = (actions >= 0) & (actions < ACTIONS)
    return np.flatnonzero(~(in_range & masks[np.arange(len(actions)), np.where(in_range, actions, 0)]))
