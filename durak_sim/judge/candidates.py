"""Which moves are worth playing out in the search for a mistake. The network of `master2` rates them first."""

from functools import cache

from durak_sim.game.moves import legal_moves
from durak_sim.game.notation import Move
from durak_sim.game.state import stock_size
from durak_sim.judge.answers import USUAL_POLICY, is_the_usual
from durak_sim.judge.decisions import Decision
from durak_sim.networks.network import worths
from durak_sim.networks.weights import Weights, load_weights
from durak_sim.players.entrant import Entrant
from durak_sim.players.plugins.builtins import builtin_source
from durak_sim.views.view import snapshot

# A move is left out if its worth, the logarithm of its chance, lies so far below the best one's. Without a stock the
# guesses know much that the network does not. experiments/judge.py measures how many mistakes are still found.
MOST_BELOW_THE_BEST = 8.0
MOST_BELOW_WITHOUT_A_STOCK = 15.0


@cache
def _networks() -> list[Weights]:
    """Those for two players, for teams and for any other table."""
    return list(load_weights(builtin_source(USUAL_POLICY).with_suffix(".npy")))


def worths_of(decision: Decision) -> dict[Move, float]:
    for_two, for_teams, for_crowds = _networks()
    network = for_teams if decision.rules.teams else for_crowds
    if decision.rules.players == 2:
        network = for_two
    view = snapshot(decision.game)
    return dict(zip(legal_moves(view).values(), worths(view, network, view.in_match).tolist(), strict=True))


def would_surely_play(policy: Entrant, decision: Decision, move: Move) -> bool:
    """It is known only of the usual policy, and not in the endings of two, for which that has another network."""
    game = decision.game
    if not is_the_usual(policy) or (game.playing.bit_count() == 2 and stock_size(game) <= 1):
        return False
    worth_of = worths_of(decision)
    return all(worth < worth_of[move] for other, worth in worth_of.items() if other != move)


def candidates(decision: Decision, policy: Entrant) -> list[Move]:
    """The moves that may be better than the played one. Under another policy the ratings say too little, so all may."""
    _, *others = decision.moves
    if not is_the_usual(policy):
        return others
    worth_of = worths_of(decision)
    least = max(worth_of.values()) - (MOST_BELOW_THE_BEST if stock_size(decision.game) else MOST_BELOW_WITHOUT_A_STOCK)
    return [move for move in others if worth_of[move] >= least]
