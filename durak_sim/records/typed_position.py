"""Building a whole game from a position that is typed as one player knows it."""

from collections.abc import Mapping, Sequence
from typing import Any

from durak_sim.common.errors import InputError
from durak_sim.common.values import MAX_COUNT, named_choice, named_whole
from durak_sim.game.cardsets import same_suit
from durak_sim.game.notation import show
from durak_sim.game.state import GameState, Phase, stock_size
from durak_sim.records.positions import ask_seat, open_bout_at, seat_players
from durak_sim.records.typed_cards import TypedCards, read_cards
from durak_sim.records.typed_table import TypedTable, check_table, lay_table
from durak_sim.records.unseen_cards import Guessing, assume_hand_sizes, place_unseen_cards, read_hand_sizes
from durak_sim.rules import Rules, RulesLike, make_rules
from durak_sim.views.view import View, snapshot


def typed_game(
    rules: Rules,
    hand: str,
    trump: str,
    table: str = "",
    *,
    phase: str | Phase | None = None,
    seat: int = 0,
    attacker: int | None = None,
    defender: int | None = None,
    counts: Sequence[int] | str | None = None,
    known: Mapping[int, str] | None = None,
    discards: str = "",
    stock: int | None = None,
    bouts: int | None = None,
    may_guess: bool = False,
    notes: list[str] | None = None,
) -> GameState:
    """Builds a whole game in which the player at `seat` sees what was typed. `make_view` explains the arguments.

    The cards that were not typed fill the other hands and the stock, and the lowest of them are left as discards.
    With `may_guess`, any game that gives the player this View will do. Without it, those discards are marked to be
    sampled along with the hidden cards, and a sentence is appended to `notes` for each assumption.
    """
    guessing = Guessing(is_free=may_guess, notes=[] if notes is None else notes)
    cards = read_cards(
        rules, seat=seat, hand=hand, trump=trump, table=table, known=known, discards=discards, stock=stock
    )
    phase = _read_phase(phase, cards.table)
    game = _game_with_known_cards(rules, cards)
    check_table(rules, cards.table, game.trumps, phase)
    sizes = None if counts is None else read_hand_sizes(rules, counts, cards)

    seat_players(game, rules, _still_in(rules, cards.table, sizes, attacker, defender))
    _open_fitting_bout(game, rules, cards.seat, phase, attacker, defender)
    _place_shown_trump(game, cards)
    lay_table(game, cards.table)

    if sizes is None:
        sizes = assume_hand_sizes(game, rules, cards, guessing)
    place_unseen_cards(game, rules, sizes, cards.stock, guessing)
    _check_empty_hands(game, rules, cards.table)
    _set_bout(game, rules, bouts, sizes)
    _ask_player(game, rules, cards, phase)
    return game


def _read_phase(phase: str | Phase | None, table: TypedTable) -> Phase:
    if phase is None:
        return table.usual_phase
    if isinstance(phase, str):
        phases = {member.name.lower(): member for member in Phase}
        return phases[named_choice(phase, phases, "phase")]
    return Phase(phase)


def _game_with_known_cards(rules: Rules, cards: TypedCards) -> GameState:
    """A game with the trump, the discards and the hands as far as they are known. The table is still empty."""
    game = GameState.under(rules)
    game.trump_card = cards.trump_card
    game.trumps = same_suit(cards.trump_card) & rules.cards
    game.discards = sum(cards.discards)
    for seat, known in cards.known.items():
        game.hands[seat] = sum(known)
    game.seen = int(game.hands.sum()) | cards.table.shown
    if cards.is_trump_card_given:
        game.seen |= cards.trump_card
    game.hands[cards.seat] = sum(cards.hand)
    return game


def _still_in(
    rules: Rules, table: TypedTable, sizes: list[int] | None, attacker: int | None, defender: int | None
) -> list[bool]:
    """For each seat, whether it is still in. An attacker or defender without cards stays in until the bout ends."""
    if sizes is None:
        return [True] * rules.players
    in_this_bout: set[int | None] = set()
    if table.pairs:
        in_this_bout = {attacker, defender}
        if rules.players == 2:
            in_this_bout = {0, 1}
    return [size > 0 or seat in in_this_bout for seat, size in enumerate(sizes)]


def _open_fitting_bout(
    game: GameState, rules: Rules, seat: int, phase: Phase, attacker: int | None, defender: int | None
) -> None:
    """Opens a bout that has the given attacker and defender, and in which `seat` defends only in the phase DEFEND.

    It tries the turn to lead at `seat` first, and then at each seat to its right.
    """
    must_defend = phase == Phase.DEFEND
    for steps in range(rules.players):
        turn = (seat - steps) % rules.players
        open_bout_at(game.array, turn)
        has_given_roles = attacker in (None, game.attacker) and defender in (None, game.defender)
        defends = game.defender == seat
        if has_given_roles and defends == must_defend:
            return
    raise InputError(f"seat {seat} cannot be asked to {phase.name.lower()} with that attacker and defender.")


def _place_shown_trump(game: GameState, cards: TypedCards) -> None:
    """Gives the attacker the trump that was shown to pass the attack on, unless its place is already known."""
    shown = cards.table.shown
    if not shown:
        return
    if shown & game.discards:
        raise InputError(f"{show(shown)} was shown in this bout, so it cannot be among the discards.")
    if shown in cards.table.cards or shown & int(game.hands.sum()):
        return
    if game.attacker == cards.seat:
        raise InputError(f"you attack after {show(shown)} was shown, but do not hold it. Say who does, with known.")
    game.hands[game.attacker] |= shown


def _check_empty_hands(game: GameState, rules: Rules, table: TypedTable) -> None:
    is_anyone_out = game.playing.bit_count() < rules.players
    if is_anyone_out and stock_size(game) > 0:
        raise InputError(f"a seat with a count of 0 is out, but the stock still has {stock_size(game)} cards.")
    if not game.hands[game.defender] and not table.pairs:
        raise InputError("the defender has a count of 0, so the round is over.")


def _set_bout(game: GameState, rules: Rules, bouts: int | None, sizes: list[int]) -> None:
    """Sets how many bouts are over.

    If `bouts` is not given, the count stays 0, except under opening=first-bout: there it is 1 if the cards show that
    somebody has drawn or taken.
    """
    if bouts is not None:
        game.bout = named_whole("bouts", bouts, 0, MAX_COUNT)
    elif rules.opening == "first-bout":
        has_anyone_drawn = game.drawn > rules.players * rules.hand
        has_anyone_taken = max(sizes) > rules.hand
        if has_anyone_drawn or has_anyone_taken:
            game.bout = 1


def _ask_player(game: GameState, rules: Rules, cards: TypedCards, phase: Phase) -> None:
    """Brings the game to the player's decision, or says why the rules give them none."""
    if phase == Phase.PILE:
        game.waiting = 0  # the defender has given up, so no card waits to be beaten
    if ask_seat(game.array, int(phase), cards.seat):
        return
    if game.room >= 0:
        raise InputError(
            f"seat {cards.seat} has no card to {phase.name.lower()} with here, so the rules ask no decision."
        )
    attacks = len(cards.table.pairs)
    limit = attacks + game.room
    flag = _flag_that_changes(limit, rules)
    raise InputError(f"{attacks} attack cards are more than this bout's limit of {limit}, which {flag} changes.")


def _flag_that_changes(limit: int, rules: Rules) -> str:
    if limit == rules.opening_limit:
        return "--set opening_limit"
    if limit == rules.attack_limit:
        return "--set attack_limit"
    return "--counts"


def make_view(
    hand: str,
    trump: str,
    table: str = "",
    *,
    rules: RulesLike = "duel",
    phase: str | Phase | None = None,
    seat: int = 0,
    attacker: int | None = None,
    defender: int | None = None,
    counts: Sequence[int] | None = None,
    known: Mapping[int, str] | None = None,
    discards: str = "",
    stock: int | None = None,
    noise: int = 0,
    bouts: int | None = None,
) -> View:
    """A View from typed cards, to test a strategy with.

    Args:
        hand: Your cards, such as "6S 10h ♦Q".
        trump: The card that was turned up, or just its suit once the stock is gone.
        table: In the order laid: "6S/7S 7D" is a beaten six and an open seven, and "^7H" is a shown trump.
        rules: A preset, a TOML file or a dict, as for `run`.
        phase: "lead", "set", "defend", "throw" or "pile". By default it follows from the table.
        seat, attacker, defender: Your seat, and two more. By default they are the nearest that fit.
        counts: The size of each seat's hand.
        known: For a seat, the cards that it is known to hold.
        discards: The cards that are out of play.
        stock: How many cards are left to draw. By default they are all that are nowhere else.
        noise: The View's random number.
        bouts: How many bouts are over.

    >>> view = make_view(hand="7C AS", trump="6H", table="AD", phase="pile")
    >>> show(strategies.thrifty(view))
    'AS'
    """
    roles: dict[str, Any] = {"phase": phase, "seat": seat, "attacker": attacker, "defender": defender}
    facts: dict[str, Any] = {"counts": counts, "known": known, "discards": discards, "stock": stock, "bouts": bouts}
    game = typed_game(make_rules(rules), hand, trump, table, **roles, **facts, may_guess=True)
    return snapshot(game)._replace(noise=noise)
