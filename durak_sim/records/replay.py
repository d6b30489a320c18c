"""Stepping the engine through a record: to check it, to show it, or to stop at one of its decisions."""

from collections.abc import Iterator

from durak_sim.common.errors import InputError, quoted
from durak_sim.game.cardsets import longest_suit
from durak_sim.game.deal import just_dealt, voids_the_deal
from durak_sim.game.match import put_in_match
from durak_sim.game.moves import legal_moves
from durak_sim.game.notation import Move, card_list
from durak_sim.game.state import OVER, GameState
from durak_sim.lookahead.worlds import advance
from durak_sim.records.forced_steps import FORCIBLE_MOVES, LastMove
from durak_sim.records.positions import set_up
from durak_sim.records.reading import Record, Step
from durak_sim.records.writing import outcome
from durak_sim.rules import make_rules

MOST_MOVES_QUOTED = 60  # in an error message, from a record's list of legal moves, which may be of any length


class AgainstTheRules(InputError):
    """The record can be parsed, but its game breaks the rules."""


def walk(record: Record) -> Iterator[tuple[GameState, Move | None]]:
    """Yields (game, move) before each decision, and lastly (game, None) at the record's end.

    Forced passes and takes are skipped, and a step that breaks the rules raises AgainstTheRules.
    The game is one object throughout, which changes as the walk goes on.
    """
    game = starting_position(record)
    _check_deal(game, record)
    last: LastMove | None = None
    for number, step in enumerate(record.steps, 1):
        may_be_forced = step["move"] in FORCIBLE_MOVES
        if may_be_forced and last and last.tick_off_if_forced(game, step):
            continue
        try:
            move = _legal_move(game, step)
        except AgainstTheRules as error:
            raise AgainstTheRules(f"step {number}: {error}") from None
        yield game, move
        last = LastMove(move, game.phase, step["seat"], game.attacker, game.bout)
        advance(game.array, move)
    _check_result(game, record)
    yield game, None


def checked_end(record: Record) -> GameState:
    """Refuses a record that is against the rules. Returns the game at its end."""
    end, _ = list(walk(record))[-1]
    return end


def starting_position(record: Record) -> GameState:
    game = set_up(record.rules, record.trump, record.hands, record.stock, record.attacker, record.takes_in_row)
    if record.out:
        without_cards = [seat for seat, hand in enumerate(record.hands) if not hand]
        if sorted(record.out) != without_cards:
            raise InputError(f"out must list the seats without cards, each once, not {quoted(record.out)}.")
        for place, seat in enumerate(record.out):
            game.places[seat] = place
    if record.in_match:
        put_in_match(game, record.rules, record.points, record.round)
    return game


def _check_deal(game: GameState, record: Record) -> None:
    """Refuses a fresh deal that the redeal rule makes void. Hands with guessed cards are not held to that rule."""
    if not record.rules.redeal or record.hidden:
        return
    has_full_hands = all(len(hand) == record.rules.hand for hand in record.hands)
    if not has_full_hands or not just_dealt(game):
        return
    for seat, hand in enumerate(record.hands):
        cards = sum(hand)
        if voids_the_deal(game, cards):
            dealt = f"{longest_suit(cards)} cards of one suit"
            raise AgainstTheRules(f"seat {seat} is dealt {dealt}, so by the redeal rule the deal is void.")


def _legal_move(game: GameState, step: Step) -> Move:
    """The move of a step, which must be legal in this position."""
    if game.phase == OVER:
        raise AgainstTheRules("the round is already over.")
    if step["seat"] != game.seat:
        raise AgainstTheRules(f"seat {quoted(step['seat'])} moves, but it is for seat {game.seat} to decide.")
    name = step["move"]
    legal = legal_moves(game)
    if name not in legal:
        raise AgainstTheRules(f"seat {game.seat} cannot {name}. Legal: {', '.join(legal)}.")
    listed = step.get("legal")
    if listed is not None and sorted(listed) != sorted(legal):
        claimed = ", ".join(listed[:MOST_MOVES_QUOTED]) if listed else "none"
        raise AgainstTheRules(f"the legal moves are {', '.join(legal)}, not {claimed}.")
    return legal[name]


def _check_result(game: GameState, record: Record) -> None:
    """Refuses a record whose ending, places, fools or bouts, where given, disagree with the replayed game."""
    after = f"after step {len(record.steps)}"
    if game.phase != OVER:
        if record.ending is not None:
            raise AgainstTheRules(f"{after}: the record has an ending, but it is still for seat {game.seat} to decide.")
        return
    for key, actual in outcome(game).items():
        given = getattr(record, key)
        if given is None:
            continue
        comparable = sorted(given) if key == "fools" else given
        if comparable != actual:
            raise AgainstTheRules(f"{after}: {key} should be {quoted(actual)}, not {quoted(given)}.")


def warm_up() -> None:
    """Compiles or loads the code that steps a game, by making one move in a round of one card each."""
    lead, answer = card_list("6S 7S")
    game = set_up(make_rules("duel"), trump=lead, hands=[[lead], [answer]], stock=[], turn=0)
    advance(game.array, lead)
