"""Endings that can be solved: what each way to end the round is worth, and which one each move leads to."""

import math
from collections.abc import Callable, Iterator
from itertools import combinations
from typing import NamedTuple

from durak_sim.common.background import interruptibly
from durak_sim.game.match import is_last_round
from durak_sim.game.notation import Move
from durak_sim.game.scoring import score_unit
from durak_sim.game.state import OVER, GameState, stock_size
from durak_sim.judge.decisions import Decision
from durak_sim.judge.rest_of_match import GRAIN, chance_after
from durak_sim.lookahead.solver import UNKNOWN, solve_ranked
from durak_sim.lookahead.worlds import play, score
from durak_sim.native.structs import Integers
from durak_sim.stats.estimates import Estimate, estimate

SOLVER_NODES = 20_000, 400_000, 10_000_000  # for each move; a small budget is tried first, as it needs less memory
Orders = Callable[[], Integers]


class Stakes(NamedTuple):
    """What the two who are left play for."""

    rival: int
    ranking: int  # as the solver takes it
    worths: list[Estimate]  # of each rank, for the player who is asked


def _ends(game: GameState, rival: int) -> Iterator[GameState]:
    """The round in each of the solver's outcomes."""
    me = game.seat
    last = game.rules.players - 1
    for mine, theirs, fools in (
        (last, last - 1, 1 << me),
        (last - 1, last - 1, 0),
        (last - 1, last, 1 << rival),
        (last, last, 0),
    ):
        end = game.copy()
        end.places[me] = mine
        end.places[rival] = theirs
        end.fools = fools
        end.phase = OVER
        yield end


def _worth(end: GameState, seat: int, orders: Orders) -> Estimate:
    """A chance that is looked up has the interval of a share among so many rounds."""
    if not end.in_match:
        return Estimate(*[score(end.array, seat)] * 3)
    chance = chance_after(end.array, orders(), seat) / GRAIN / score_unit(end.rules)
    half = 0 if is_last_round(end.array) else 1.96 * math.sqrt(chance * (1 - chance) / len(orders()))
    return estimate(chance, max(chance - half, 0), min(chance + half, 1))


def stakes_of(decision: Decision, orders: Orders) -> Stakes | None:
    """There are none unless two players can count every card, and what one gains the other loses.

    They can with a stock of one card too, since the last card lies face up.
    """
    game = decision.game
    if stock_size(game) > 1 or game.playing.bit_count() != 2 or game.guessed:
        return None
    rival = (game.playing ^ 1 << game.seat).bit_length() - 1
    pairs = [(_worth(end, game.seat, orders), _worth(end, rival, orders)) for end in _ends(game, rival)]
    if any((a.mean - c.mean) * (b.mean - d.mean) > 0 for (a, b), (c, d) in combinations(pairs, 2)):
        return None
    means = sorted({ours.mean for ours, _ in pairs})
    ranking = sum(means.index(ours.mean) << 2 * outcome for outcome, (ours, _) in enumerate(pairs))
    return Stakes(rival, ranking, [min(ours for ours, _ in pairs if ours.mean == mean) for mean in means])


def ranks_of(decision: Decision, stakes: Stakes) -> list[int] | None:
    """The rank that each move comes to under best play, if the solver can finish."""
    game = decision.game
    ranks = []

    def after(move: Move) -> int:
        world = play(game.array, move)
        tries = (solve_ranked(world, game.seat, stakes.rival, stakes.ranking, nodes) for nodes in SOLVER_NODES)
        return interruptibly(lambda: next((rank for rank in tries if rank != UNKNOWN), UNKNOWN))

    for rank in map(after, decision.moves):
        if rank == UNKNOWN:
            return None
        ranks.append(rank)
    return ranks
