"""Endings that can be solved: what each outcome of the round is worth, and which outcome each move leads to.

The last two players of a round have four *outcomes*: a loss, a draw, a win and a stalemate. An outcome's *worth* is its
score, and its *rank* is its place among the distinct worths, from 0 for the worst.
"""

import math
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple

from durak_sim.common.background import interruptibly
from durak_sim.game.match import is_last_round
from durak_sim.game.scoring import score_unit
from durak_sim.game.seats import only
from durak_sim.game.state import OVER, GameState, stock_size
from durak_sim.judge.decisions import Decision
from durak_sim.judge.rest_of_match import GRAIN, chance_after
from durak_sim.lookahead.solver import RANK_BITS, UNKNOWN, solve_ranked
from durak_sim.lookahead.worlds import World, play, score
from durak_sim.native.intrinsics import low_bit
from durak_sim.native.structs import Integers
from durak_sim.stats.estimates import Estimate, estimate

SOLVER_BUDGETS = (20_000, 400_000, 10_000_000)  # nodes for each move; small ones need less memory, so they come first
INTERVAL_ERRORS = 1.96  # standard errors on each side of a 95% interval

GetOrders = Callable[[], Integers]  # finishing orders take games to find, so they are fetched only where needed


class Stakes(NamedTuple):
    """What the last two players of a round play for."""

    rival: int  # the seat of the player who is not to move
    ranking: int  # the rank of each outcome, packed as the solver takes it
    worths: list[Estimate]  # of each rank, for the player to move


class _Worths(NamedTuple):
    """What one outcome is worth to the player to move, and to the rival."""

    ours: Estimate
    theirs: Estimate


def _outcomes(game: GameState, rival: int) -> list[GameState]:
    """The finished round for each outcome, in the solver's order."""

    def ended(our_place: int, their_place: int, fools: int) -> GameState:
        end = game.copy()
        end.places[game.seat] = our_place
        end.places[rival] = their_place
        end.fools = fools
        end.phase = OVER
        return end

    last = game.rules.players - 1
    loss = ended(last, last - 1, fools=only(game.seat))
    draw = ended(last - 1, last - 1, fools=0)
    win = ended(last - 1, last, fools=only(rival))
    stalemate = ended(last, last, fools=0)
    return [loss, draw, win, stalemate]


def _worth(end: GameState, seat: int, get_orders: GetOrders) -> Estimate:
    """The seat's score for a finished round, in the match if there is one.

    If the match goes on, the score is estimated from the finishing orders. Its confidence interval is then that of
    a proportion, with the number of orders as the sample size.
    """
    if not end.in_match:
        round_score = score(end.array, seat)
        return Estimate(round_score, round_score, round_score)
    orders = get_orders()
    chance = chance_after(end.array, orders, seat) / GRAIN / score_unit(end.rules)
    margin = 0.0
    if not is_last_round(end.array):
        margin = INTERVAL_ERRORS * math.sqrt(chance * (1 - chance) / len(orders))
    return estimate(chance, max(chance - margin, 0), min(chance + margin, 1))


def _two_can_count_every_card(game: GameState) -> bool:
    """Whether two players are left, and both can deduce every card. A stock of one card is known: it lies face up."""
    return stock_size(game) <= 1 and game.playing.bit_count() == 2 and not game.guessed


def _are_opposed(outcomes: Sequence[_Worths]) -> bool:
    """Whether no outcome is better than another for both players."""
    for first, second in combinations(outcomes, 2):
        our_gain = first.ours.mean - second.ours.mean
        their_gain = first.theirs.mean - second.theirs.mean
        if our_gain * their_gain > 0:
            return False
    return True


def _ranked_stakes(rival: int, worths: Sequence[Estimate]) -> Stakes:
    """Ranks the outcomes, which have these worths, from the worst up. Outcomes with the same mean share a rank."""
    means = sorted({worth.mean for worth in worths})
    ranking = 0
    for outcome, worth in enumerate(worths):
        rank = means.index(worth.mean)
        ranking |= rank << (RANK_BITS * outcome)
    worths_by_rank = []
    for mean in means:
        sharing_the_rank = [worth for worth in worths if worth.mean == mean]
        worths_by_rank.append(min(sharing_the_rank))
    return Stakes(rival, ranking, worths_by_rank)


def stakes_of(decision: Decision, get_orders: GetOrders) -> Stakes | None:
    """The stakes, if two players are left who can count every card, and what one gains the other loses."""
    game = decision.game
    if not _two_can_count_every_card(game):
        return None
    rival = low_bit(game.playing & ~only(game.seat))
    outcomes = []
    for end in _outcomes(game, rival):
        ours = _worth(end, game.seat, get_orders)
        theirs = _worth(end, rival, get_orders)
        outcomes.append(_Worths(ours, theirs))
    if not _are_opposed(outcomes):
        return None
    return _ranked_stakes(rival, [outcome.ours for outcome in outcomes])


def _solved_rank(world: World, seat: int, stakes: Stakes) -> int:
    """The rank that the seat can force, or UNKNOWN if even the largest budget runs out."""

    def try_each_budget() -> int:
        for budget in SOLVER_BUDGETS:
            rank = solve_ranked(world, seat, stakes.rival, stakes.ranking, budget)
            if rank != UNKNOWN:
                return rank
        return UNKNOWN

    return interruptibly(try_each_budget)


def ranks_of(decision: Decision, stakes: Stakes) -> list[int] | None:
    """The rank of the outcome that each move leads to under best play, or None if the solver cannot finish."""
    game = decision.game
    ranks = []
    for move in decision.moves:
        world = play(game.array, move)
        rank = _solved_rank(world, game.seat, stakes)
        if rank == UNKNOWN:
            return None
        ranks.append(rank)
    return ranks
