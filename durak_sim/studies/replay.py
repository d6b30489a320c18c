"""Stepping the engine through a record: to check it, to show it, or to stop at one of its decisions."""

from collections.abc import Iterator

from durak_sim.engine.game import DEFEND, OVER, TOOK, Game
from durak_sim.engine.positions import set_up
from durak_sim.engine.view import moves_of
from durak_sim.engine.worlds import advance
from durak_sim.errors import InputError, quoted
from durak_sim.notation import Move, card_list, move_name, show
from durak_sim.records import Record, Step
from durak_sim.report.text import label, plural
from durak_sim.rules import make_rules
from durak_sim.runner.tracing import outcome


class AgainstTheRules(InputError):
    """The record can be read, but the rules do not give its game."""


def legal_moves(game: Game) -> dict[str, Move]:
    return {move_name(move, game.phase == DEFEND): move for move in moves_of(game.phase, game.legal, game.transfers)}


def _move(game: Game, step: Step) -> Move:
    if game.phase == OVER:
        raise AgainstTheRules("the round is already over.")
    if step.seat != game.seat:
        raise AgainstTheRules(f"seat {quoted(step.seat)} moves, but it is for seat {game.seat} to decide.")
    legal = legal_moves(game)
    if step.move not in legal:
        raise AgainstTheRules(f"seat {game.seat} cannot {step.move}. Legal: {', '.join(legal)}.")
    if step.legal is not None and sorted(step.legal) != sorted(legal):
        raise AgainstTheRules(f"the legal moves are {', '.join(legal)}, not {', '.join(step.legal[:60]) or 'none'}.")
    return legal[step.move]


def _check_result(game: Game, record: Record) -> None:
    after = f"after step {len(record.steps)}"
    if game.phase != OVER:
        if "ending" in record.result:
            raise AgainstTheRules(f"{after}: the record has an ending, but it is still for seat {game.seat} to decide.")
        return
    for name, true in outcome(game).items():
        given = record.result.get(name, true)
        if (sorted(given) if name == "fools" else given) != true:
            raise AgainstTheRules(f"{after}: {name} should be {quoted(true)}, not {quoted(given)}.")


def walk(record: Record) -> Iterator[tuple[Game, Move | None]]:
    """The game before each step with that step's move, and lastly the game at the end. It is one Game throughout."""
    game = set_up(record.rules, record.trump, record.hands, record.stock, record.attacker)
    for number, step in enumerate(record.steps, 1):
        try:
            move = _move(game, step)
        except AgainstTheRules as error:
            raise AgainstTheRules(f"step {number}: {error}") from None
        yield game, move
        advance(game.words, move)
    _check_result(game, record)
    yield game, None


def check(record: Record) -> Game:
    *_, (game, _) = walk(record)
    return game


def _opening(game: Game, seats: list[str]) -> Iterator[str]:
    yield f"\nBout {game.bout + 1}: seat {game.attacker} attacks seat {game.defender}; stock {game.deck - game.drawn}"
    for seat, name in enumerate(seats):
        yield f"  {name}  {show(game.hands[seat]) or 'is out'}"


def _closing(game: Game) -> str:
    cards, event = game.history[2 * game.events - 2 : 2 * game.events].tolist()
    return f"  Seat {event >> 32} takes {show(cards)}." if event & 255 == TOOK else f"  Beaten off: {show(cards)}."


def story(record: Record) -> Iterator[str]:
    """The game in lines of text, bout by bout."""
    names = [f"seat {seat}" for seat in range(record.rules.players)]
    if len(record.strategies) == len(names):
        names = [f"{seat} ({label(name, 24)})" for seat, name in zip(names, record.strategies, strict=True)]
    seats, bout = [name.ljust(max(map(len, names))) for name in names], -1
    yield f"Rules: {record.rules}. Trump: {show(record.trump)}."
    for number, (game, move) in enumerate(walk(record), 1):
        if game.bout != bout:
            if bout >= 0:
                yield _closing(game)
            if game.phase != OVER:
                yield from _opening(game, seats)
            bout = game.bout
        if move is not None:
            yield f"  {number:>4}. seat {game.seat}: {move_name(move, game.phase == DEFEND)}"
    if game.phase != OVER:
        yield f"\nUnfinished: it is for seat {game.seat} to decide. Legal: {', '.join(legal_moves(game))}."
        return
    result = outcome(game)
    fools = " and ".join(names[seat] for seat in result["fools"])
    yield f"\n{result['ending'].capitalize()} after {plural(game.bout, 'bout')}. Fool: {fools or 'none'}."
    for name, place in zip(seats, result["places"], strict=True):
        yield f"  {name}  place {place}, {plural(record.rules.penalties[place], 'penalty point')}"


def warm_up() -> None:
    """Compiles what stepping needs, or loads it, by playing a round of one card each."""
    first, second = card_list("6S 7S")
    advance(set_up(make_rules("duel"), first, [[first], [second]], [], 0).words, first)
