"""A game in words."""

from collections.abc import Iterator

from durak_sim.common.wording import label, plural
from durak_sim.game.moves import legal_moves
from durak_sim.game.notation import PASS, Cards, move_name, names, show
from durak_sim.game.state import DEFEND, OVER, GameState, stock_size
from durak_sim.records.frames import last_bout_in_words, place_in_words
from durak_sim.records.reading import Record
from durak_sim.records.replay import walk
from durak_sim.records.writing import outcome


def hand_in_words(game: GameState, seat: int, secret: Cards) -> str:
    hand = int(game.hands[seat])
    unknown = hand & secret & ~game.seen
    return " ".join([*names(hand ^ unknown), *["??"] * unknown.bit_count()])


def _opening(game: GameState, seats: list[str], secret: Cards) -> Iterator[str]:
    yield f"\nBout {game.bout + 1}: seat {game.attacker} attacks seat {game.defender}; stock {stock_size(game)}"
    for seat, name in enumerate(seats):
        yield f"  {name}  {hand_in_words(game, seat, secret) or 'is out'}"


def story(record: Record) -> Iterator[str]:
    """The game in lines of text, bout by bout."""
    names = [f"seat {seat}" for seat in range(record.rules.players)]
    if len(record.strategies) == len(names):
        names = [f"{seat} ({label(name, 24)})" for seat, name in zip(names, record.strategies, strict=True)]
    seats = [name.ljust(max(map(len, names))) for name in names]
    bout = -1
    yield f"Rules: {record.rules}. Trump: {show(record.trump)}."
    if record.in_match:
        yield f"Round {record.round} of a match, with the points {','.join(map(str, record.points))}."
    for number, (game, move) in enumerate(walk(record), 1):
        if game.bout != bout:
            if bout >= 0:
                yield f"  {last_bout_in_words(game)}"
            if game.phase != OVER:
                yield from _opening(game, seats, record.hidden_cards)
            bout = game.bout
        # Whether another player had a card to hold back is not in a transcript.
        if move is not None and (move != PASS or record.viewer in (None, game.seat)):
            yield f"  {number:>4}. seat {game.seat}: {move_name(move, game.phase == DEFEND)}"
    if game.phase != OVER:
        legal = f" Legal: {', '.join(legal_moves(game))}." if record.viewer in (None, game.seat) else ""
        yield f"\nUnfinished: it is for seat {game.seat} to decide.{legal}"
        return
    result = outcome(game)
    fools = " and ".join(names[seat] for seat in result["fools"])
    yield f"\n{result['ending'].capitalize()} after {plural(game.bout, 'bout')}. Fool: {fools or 'none'}."
    for seat, (name, place) in enumerate(zip(seats, result["places"], strict=True)):
        yield f"  {name}  {place_in_words(game, seat)}, {plural(record.rules.penalties[place], 'penalty point')}"
