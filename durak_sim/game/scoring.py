"""What a round and a match are worth to each seat. Scores are whole numbers, of which `score_unit` stands for 1."""

from durak_sim.game.seats import among, side_of
from durak_sim.game.state import GameState
from durak_sim.native.jit import dual, inline
from durak_sim.rules import Rules

MATCH_WIN = 840  # a whole win; it splits evenly among any number of sides


@dual
def score_unit(rules: Rules) -> int:
    """The score that stands for 1: two for each other side, so that a tie can count half."""
    return 2 if rules.teams else 2 * (rules.players - 1)


@inline
def score_of(game: GameState, seat: int) -> int:
    """A team scores by the side of the fool, and a lone player by the others who finish later."""
    if game.rules.teams:
        side = side_of(game, seat)
        return 1 + (game.fools & ~side != 0) - (game.fools & side != 0)
    score = -1  # the loop counts a tie with oneself
    for other in range(game.rules.players):
        score += (game.places[other] > game.places[seat]) + (game.places[other] >= game.places[seat])
    return score


@inline
def penalty_of(game: GameState, seat: int) -> int:
    return game.rules.penalties[game.places[seat]]


@inline
def side_points(game: GameState, seat: int) -> int:
    points = 0
    for other in range(game.rules.players):
        points += game.points[other] if among(side_of(game, seat), other) else 0
    return points


@inline
def match_result(game: GameState, seat: int) -> tuple[int, int]:
    """A seat's score, which ranks sides by their points as a round ranks players by place, and its share of the win."""
    ours = side_points(game, seat)
    behind = 0
    level = 0
    ahead = 0
    for side in range(2 if game.rules.teams else game.rules.players):
        points = side_points(game, side)
        behind += points > ours
        level += points == ours
        ahead += points < ours
    return 2 * behind + level - 1, 0 if ahead else MATCH_WIN // level


@inline
def is_match_fool(game: GameState, seat: int) -> bool:
    """Whether a seat reached the target, or after a fixed number of rounds has the most points, and not all do."""
    if not game.rules.rounds:
        return game.points[seat] >= game.rules.target
    fewer = more = False
    for other in range(game.rules.players):
        fewer |= game.points[other] < game.points[seat]
        more |= game.points[other] > game.points[seat]
    return fewer and not more
