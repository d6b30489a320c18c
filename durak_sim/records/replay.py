"""Stepping the engine through a record: to check it, to show it, or to stop at one of its decisions."""

from collections.abc import Iterator

from durak_sim.common.errors import InputError, quoted
from durak_sim.game.bout import leads_sets
from durak_sim.game.cardsets import longest_suit
from durak_sim.game.deal import just_dealt, voids_the_deal
from durak_sim.game.history import kind_of, seat_in
from durak_sim.game.match import put_in_match
from durak_sim.game.moves import legal_moves
from durak_sim.game.notation import PASS, SHOW, TRANSFER, Move, card_list
from durak_sim.game.seats import among, left_of, side_of
from durak_sim.game.state import DEFEND, LEAD, OVER, PILE, SET, THROW, TOOK, GameState
from durak_sim.lookahead.worlds import advance
from durak_sim.records.positions import set_up
from durak_sim.records.reading import Record, Step
from durak_sim.records.writing import outcome
from durak_sim.rules import make_rules


class AgainstTheRules(InputError):
    """The record can be read, but the rules do not give its game."""


def _move(game: GameState, step: Step) -> Move:
    if game.phase == OVER:
        raise AgainstTheRules("the round is already over.")
    seat = step["seat"]
    name = step["move"]
    listed = step.get("legal")
    if seat != game.seat:
        raise AgainstTheRules(f"seat {quoted(seat)} moves, but it is for seat {game.seat} to decide.")
    legal = legal_moves(game)
    if name not in legal:
        raise AgainstTheRules(f"seat {game.seat} cannot {name}. Legal: {', '.join(legal)}.")
    if listed is not None and sorted(listed) != sorted(legal):
        raise AgainstTheRules(f"the legal moves are {', '.join(legal)}, not {', '.join(listed[:60]) or 'none'}.")
    return legal[name]


def _forced(game: GameState, move: Move, phase: int, mover: int, attacker: int, bout: int) -> list[tuple[int, str]]:
    """The passes and the take that nobody was asked for, between a move and this position."""
    rules = game.rules
    closed = game.bout != bout
    defender = seat_in(game, game.events - 1) if closed else game.defender
    attacker = mover if move & (TRANSFER | SHOW) else attacker
    found = []
    if move and phase in (LEAD, SET) and leads_sets(game) and game.phase != SET:
        found.append((mover, "pass"))
    given_up = kind_of(game, game.events - 1) == TOOK if closed else game.phase == PILE
    if given_up and phase != PILE and (move or phase != DEFEND):
        found.append((defender, "take"))
    if closed or game.phase in (THROW, PILE):
        seats = [left_of(game, attacker, steps) for steps in range(rules.players)]
        first = seats.index(mover) + 1 if move == PASS and phase in (THROW, PILE) else 0
        last = rules.players if closed else seats.index(game.seat)
        seats = [seat for seat in seats[first:last] if game.phase != OVER or game.hands[seat]]
        found += [(seat, "pass") for seat in seats if not among(side_of(game, seat), defender)]
    return found


def _check_deal(game: GameState, record: Record) -> None:
    if (
        record.rules.redeal
        and not record.hidden
        and just_dealt(game)
        and all(len(hand) == record.rules.hand for hand in record.hands)
    ):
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
    """The game before each decision, with the move made, and lastly at the end. It is one object throughout."""
    game = set_up(record.rules, record.trump, record.hands, record.stock, record.attacker, record.takes_in_row)
    if record.out:
        if sorted(record.out) != [seat for seat, hand in enumerate(record.hands) if not hand]:
            raise InputError(f"out must list the seats without cards, each once, not {quoted(record.out)}.")
        game.places[record.out] = range(len(record.out))
    if record.in_match:
        put_in_match(game, record.rules, record.points, record.round)
    _check_deal(game, record)
    last: tuple[int, ...] = ()
    forced: list[tuple[int, str]] | None = None
    for number, step in enumerate(record.steps, 1):
        if last and step["move"] in ("pass", "take"):
            forced = _forced(game, *last) if forced is None else forced
            if (written := (step["seat"], step["move"])) in forced and step.get("legal") in (None, [], [step["move"]]):
                forced = forced[forced.index(written) + 1 :]
                continue
        try:
            move = _move(game, step)
        except AgainstTheRules as error:
            raise AgainstTheRules(f"step {number}: {error}") from None
        yield game, move
        last = (move, game.phase, game.seat, game.attacker, game.bout)
        forced = None
        advance(game.array, move)
    _check_result(game, record)
    yield game, None


def check(record: Record) -> GameState:
    *_, (game, _) = walk(record)
    return game


def warm_up() -> None:
    """Compiles what stepping needs, or loads it, by playing a round of one card each."""
    first, second = card_list("6S 7S")
    advance(set_up(make_rules("duel"), first, [[first], [second]], [], 0).array, first)
