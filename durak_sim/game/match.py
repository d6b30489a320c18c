"""A match: who opens each round, the penalty points, and when it is over."""

from collections.abc import Sequence
from itertools import accumulate

from durak_sim.common.errors import InputError
from durak_sim.game.deal import first_attacker
from durak_sim.game.rule_fields import code_of
from durak_sim.game.scoring import MATCH_WIN, match_result, penalty_of
from durak_sim.game.seats import left_of
from durak_sim.game.state import OVER, GameState, game_in
from durak_sim.native.intrinsics import low_bit
from durak_sim.native.jit import entry, inline
from durak_sim.native.structs import Integers
from durak_sim.rules import MOST_POINTS, Rules

LONGEST_MATCH = 10_000
FURTHER_ROUNDS = 8  # for which the totals of a match that is played on have room; higher ones count as the highest
PLAY_ON = code_of("level", "play-on")
FRESH = code_of("next_lead", "fresh")
AFTER_FOOL = code_of("next_lead", "after-fool")


@inline
def turn_after_fool(game: GameState) -> int:
    """Of several fools, the lowest seat counts."""
    return left_of(game, low_bit(game.fools), 1 if game.rules.next_lead == AFTER_FOOL else game.rules.players - 1)


@inline
def opening_turn(game: GameState) -> int:
    """The seat at which a round starts, given the fools of the round before."""
    return first_attacker(game) if game.rules.next_lead == FRESH or not game.fools else turn_after_fool(game)


@inline
def add_penalties(game: GameState) -> None:
    for seat in range(game.rules.players):
        game.points[seat] += penalty_of(game, seat)


@inline
def is_level(game: GameState) -> bool:
    """Whether several sides have the fewest points."""
    level = False
    for seat in range(game.rules.players):
        level |= 0 < match_result(game, seat)[1] < MATCH_WIN
    return level


@inline
def match_is_over(game: GameState, rounds: int) -> bool:
    most = 0
    for seat in range(game.rules.players):
        most = max(most, game.points[seat])
    is_due = rounds >= game.rules.rounds if game.rules.rounds else most >= game.rules.target
    return (is_due and not (game.rules.level == PLAY_ON and is_level(game))) or rounds == LONGEST_MATCH


@entry
def is_last_round(game_array: Integers) -> bool:
    """Whether a finished round, whose penalties are not yet added, ends its match."""
    twin = game_array.copy()
    add_penalties(game_in(twin, 0))
    return match_is_over(game_in(twin, 0), game_in(game_array, 0).rounds_over + 1)


def points_after(game: GameState) -> list[int]:
    """The score of the match, with the penalties of the round if it is over."""
    points = game.points[: game.rules.players]
    places = game.places[: game.rules.players]
    return (points + game.rules.penalties[places] if game.phase == OVER else points).tolist()


def put_in_match(game: GameState, rules: Rules, points: Sequence[int], number: int) -> None:
    """Makes a round the one with this `number`, counted from 1, of a match at this score."""
    check_points(rules, points, number)
    game.in_match = 1
    game.rounds_over = number - 1
    game.points[: rules.players] = points


def most_points(rules: Rules, start: Sequence[int] = (), further_rounds: int = FURTHER_ROUNDS) -> int:
    """The most points with which a player can end a match, if a level one is played on for so many rounds."""
    before = max([0 if rules.rounds else rules.target - 1, *start])
    return before + ((rules.rounds or 1) + (further_rounds if rules.level == "play-on" else 0)) * rules.penalties[-1]


def match_lengths(rules: Rules, start: Sequence[int] = ()) -> tuple[int, int]:
    """No match from this score has fewer rounds than the first number, or more than the second."""
    if rules.rounds:
        return rules.rounds, rules.rounds if rules.level == "shared" else LONGEST_MATCH
    # The points that each player can still take without ending the match.
    rooms = sorted(rules.target - 1 - points for points in start or [0] * rules.players)
    fewest = max(rooms[0] // rules.penalties[-1], 0) + 1
    if rules.level == "play-on":
        return fewest, LONGEST_MATCH
    # A round is cheapest if it is drawn, and if the players with the least room go out first.
    cheapest = [*rules.penalties[:-1], rules.penalties[-2 if rules.draws else -1]]
    limits = [room // cost + 1 for room, cost in zip(accumulate(rooms), accumulate(cheapest), strict=True) if cost]
    return fewest, min([LONGEST_MATCH, *limits])


def check_points(rules: Rules, points: Sequence[int], number: int = 1) -> None:
    """Refuses a score at which no round of a match can begin."""
    if len(points) != rules.players:
        example = ",".join(["0", "1"] * 4)[: 2 * rules.players - 1]
        raise InputError(
            f"points must be {rules.players} numbers, one for each player, such as {example}, not {len(points)}."
        )
    if not 0 <= min(points) <= max(points) <= MOST_POINTS or not 1 <= number <= LONGEST_MATCH:
        raise InputError(f"points must be from 0 to {MOST_POINTS:,}, and a round from 1 to {LONGEST_MATCH:,}.")
    sides = [sum(points[::2]), sum(points[1::2])] if rules.teams else list(points)
    goes_on = rules.level == "play-on" and sides.count(min(sides)) > 1
    if 0 < rules.rounds < number and not goes_on:
        raise InputError(f"the match has {rules.rounds} rounds, so there is no round {number}.")
    if not rules.rounds and max(points) >= rules.target and not goes_on:
        raise InputError(
            f"points: a player has {max(points):,}, so a match to {rules.target:,} has already ended. "
            "Give an earlier score."
        )
