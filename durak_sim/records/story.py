"""A game, or one position of it, in words."""

from collections.abc import Iterator

from durak_sim.engine.game import DEFEND, OVER, TOOK, GameState, stock_size
from durak_sim.engine.history import cards_in, kind_of, seat_in
from durak_sim.engine.view import legal_moves
from durak_sim.notation import move_name, show
from durak_sim.records.reading import Record
from durak_sim.records.replay import walk
from durak_sim.records.writing import outcome
from durak_sim.wording import label, plural


def _opening(game: GameState, seats: list[str]) -> Iterator[str]:
    yield f"\nBout {game.bout + 1}: seat {game.attacker} attacks seat {game.defender}; stock {stock_size(game)}"
    for seat, name in enumerate(seats):
        yield f"  {name}  {show(game.hands[seat]) or 'is out'}"


def _closing(game: GameState) -> str:
    last = game.events - 1
    cards = show(cards_in(game, last))
    return f"  Seat {seat_in(game, last)} takes {cards}." if kind_of(game, last) == TOOK else f"  Beaten off: {cards}."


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
