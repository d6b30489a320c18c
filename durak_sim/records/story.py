"""A game in words."""

from collections.abc import Iterator

from durak_sim.common.wording import label, plural
from durak_sim.game.moves import legal_moves
from durak_sim.game.notation import PASS, Cards, move_name, names, show
from durak_sim.game.state import DEFEND, OVER, GameState, stock_size
from durak_sim.records.frames import last_bout_in_words, place_in_words
from durak_sim.records.reading import Record
from durak_sim.records.replay import walk
from durak_sim.records.scoreboard import RoundResult, Scoreboard, score_in_words
from durak_sim.records.writing import outcome

LONGEST_LABEL = 24  # characters of a strategy's name, which stands before each of its hands


def story(record: Record) -> Iterator[str]:
    """Yields the game in lines of text, bout by bout."""
    seat_names = _seat_names(record)
    yield from _introduction(record)
    bout = None
    for number, (game, move) in enumerate(walk(record), 1):
        if game.bout != bout:
            if bout is not None:
                yield f"  {last_bout_in_words(game)}"
            if game.phase != OVER:
                yield from _opening(game, seat_names, record.hidden_cards)
            bout = game.bout
        if move is None:
            continue
        # Another seat's pass is left out of a transcript's story: its hand is guessed, so it may have had no choice.
        if move != PASS or _is_hand_known(record, game.seat):
            yield f"  {number:>4}. seat {game.seat}: {move_name(move, game.phase == DEFEND)}"
    if game.phase == OVER:
        yield from _result(record, game, seat_names)
    else:
        yield _open_decision(record, game)


def _seat_names(record: Record) -> list[str]:
    players = record.rules.players
    if len(record.strategies) != players:
        return [f"seat {seat}" for seat in range(players)]
    return [f"seat {seat} ({label(name, LONGEST_LABEL)})" for seat, name in enumerate(record.strategies)]


def _aligned(seat_names: list[str]) -> list[str]:
    width = max(len(name) for name in seat_names)
    return [name.ljust(width) for name in seat_names]


def _is_hand_known(record: Record, seat: int) -> bool:
    return record.viewer is None or record.viewer == seat


def _introduction(record: Record) -> Iterator[str]:
    yield f"Rules: {record.rules}. Trump: {show(record.trump)}."
    if record.in_match:
        score = score_in_words(record.points, record.rules.teams, seat=0)
        points = ",".join(str(number) for number in record.points)
        yield f"Round {record.round} of a match, at {score} for seat 0. The seats' penalty points are {points}."


def _opening(game: GameState, seat_names: list[str], secret: Cards) -> Iterator[str]:
    yield f"\nBout {game.bout + 1}: seat {game.attacker} attacks seat {game.defender}; stock {stock_size(game)}"
    for seat, name in enumerate(_aligned(seat_names)):
        yield f"  {name}  {_hand_in_words(game, seat, secret)}"


def _hand_in_words(game: GameState, seat: int, secret: Cards) -> str:
    """The cards of a seat, with ?? for each `secret` card that has not been seen."""
    hand = int(game.hands[seat])
    if not hand:
        return "is out"
    unknown = hand & secret & ~game.seen
    placeholders = ["??"] * unknown.bit_count()
    return " ".join(names(hand & ~unknown) + placeholders)


def _open_decision(record: Record, game: GameState) -> str:
    line = f"\nUnfinished: it is for seat {game.seat} to decide."
    if _is_hand_known(record, game.seat):
        line += f" Legal: {', '.join(legal_moves(game))}."
    return line


def _result(record: Record, game: GameState, seat_names: list[str]) -> Iterator[str]:
    result = outcome(game)
    fool_names = [seat_names[seat] for seat in result["fools"]]
    fools = " and ".join(fool_names) if fool_names else "none"
    yield f"\n{result['ending'].capitalize()} after {plural(game.bout, 'bout')}. Fool: {fools}."
    for seat, name in enumerate(_aligned(seat_names)):
        place = result["places"][seat]
        penalty = plural(record.rules.penalties[place], "penalty point")
        yield f"  {name}  {place_in_words(game, seat)}, {penalty}"
    if record.in_match:
        yield Scoreboard([RoundResult.of(record, game)], record, seat=0).result
