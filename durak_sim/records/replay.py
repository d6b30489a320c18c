"""Stepping the engine through a record: to check it, to show it, or to stop at one of its decisions."""

from collections.abc import Iterator

from durak_sim.engine.cardsets import longest_suit
from durak_sim.engine.deal import just_dealt, voids_the_deal
from durak_sim.engine.game import OVER, GameState
from durak_sim.engine.positions import set_up
from durak_sim.engine.view import legal_moves
from durak_sim.engine.worlds import advance
from durak_sim.errors import InputError, quoted
from durak_sim.notation import Move, card_list
from durak_sim.records.reading import Record, Step
from durak_sim.records.writing import outcome
from durak_sim.rules import make_rules


class AgainstTheRules(InputError):
    """The record can be read, but the rules do not give its game."""


def _move(game: GameState, step: Step) -> Move:
    if game.phase == OVER:
        raise AgainstTheRules("the round is already over.")
    seat, name, listed = step["seat"], step["move"], step.get("legal")
    if seat != game.seat:
        raise AgainstTheRules(f"seat {quoted(seat)} moves, but it is for seat {game.seat} to decide.")
    legal = legal_moves(game)
    if name not in legal:
        raise AgainstTheRules(f"seat {game.seat} cannot {name}. Legal: {', '.join(legal)}.")
    if listed is not None and sorted(listed) != sorted(legal):
        raise AgainstTheRules(f"the legal moves are {', '.join(legal)}, not {', '.join(listed[:60]) or 'none'}.")
    return legal[name]


def _check_deal(game: GameState, record: Record) -> None:
    if record.rules.redeal and just_dealt(game) and all(len(hand) == record.rules.hand for hand in record.hands):
        for seat, hand in enumerate(record.hands):
            if voids_the_deal(game, sum(hand)):
                cards = f"{longest_suit(sum(hand))} cards of one suit"
                raise AgainstTheRules(f"seat {seat} is dealt {cards}, so by the redeal rule the deal is void.")


def _check_result(game: GameState, record: Record) -> None:
    after = f"after step {len(record.steps)}"
    if game.phase != OVER:
        if record.ending is not None:
            raise AgainstTheRules(f"{after}: the record has an ending, but it is still for seat {game.seat} to decide.")
        return
    for name, true in outcome(game).items():
        given = getattr(record, name)
        if given is not None and (sorted(given) if name == "fools" else given) != true:
            raise AgainstTheRules(f"{after}: {name} should be {quoted(true)}, not {quoted(given)}.")


def walk(record: Record) -> Iterator[tuple[GameState, Move | None]]:
    """The game before each step with that step's move, and lastly the game at the end. It is one object throughout."""
    game = set_up(record.rules, record.trump, record.hands, record.stock, record.attacker)
    _check_deal(game, record)
    for number, step in enumerate(record.steps, 1):
        try:
            move = _move(game, step)
        except AgainstTheRules as error:
            raise AgainstTheRules(f"step {number}: {error}") from None
        yield game, move
        advance(game.words, move)
    _check_result(game, record)
    yield game, None


def check(record: Record) -> GameState:
    *_, (game, _) = walk(record)
    return game


def warm_up() -> None:
    """Compiles what stepping needs, or loads it, by playing a round of one card each."""
    first, second = card_list("6S 7S")
    advance(set_up(make_rules("duel"), first, [[first], [second]], [], 0).words, first)
