"""A match: who opens each round, the penalty points, and when it is over."""

from durak_sim.game.deal import first_attacker
from durak_sim.game.rule_words import code_of
from durak_sim.game.scoring import penalty_of
from durak_sim.game.seats import left_of
from durak_sim.game.state import GameState
from durak_sim.native.intrinsics import low_bit
from durak_sim.native.jit import inline
from durak_sim.rules import Rules

LONGEST_MATCH = 10_000
FRESH, AFTER_FOOL = code_of("next_lead", "fresh"), code_of("next_lead", "after-fool")


@inline
def open_match(game: GameState) -> None:
    game.fools = 0
    for seat in range(game.rules.players):
        game.points[seat] = 0


@inline
def opening_turn(game: GameState) -> int:
    """The seat at which a round starts, given the fools of the round before. Of several, the lowest seat counts."""
    if game.rules.next_lead == FRESH or not game.fools:
        return first_attacker(game)
    return left_of(game, low_bit(game.fools), 1 if game.rules.next_lead == AFTER_FOOL else game.rules.players - 1)


@inline
def add_penalties(game: GameState) -> None:
    for seat in range(game.rules.players):
        game.points[seat] += penalty_of(game, seat)


@inline
def match_is_over(game: GameState, rounds: int) -> bool:
    if game.rules.rounds:
        return rounds == game.rules.rounds
    most = 0
    for seat in range(game.rules.players):
        most = max(most, game.points[seat])
    return most >= game.rules.target or rounds == LONGEST_MATCH


def most_points(rules: Rules) -> int:
    """The most points with which a player can end a match."""
    return rules.rounds * rules.penalties[-1] if rules.rounds else rules.target - 1 + rules.penalties[-1]
