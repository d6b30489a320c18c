"""A position typed as one player knows it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from durak_sim.common.errors import InputError, quoted
from durak_sim.common.values import MAX_COUNT, items, named_whole, word
from durak_sim.common.wording import plural
from durak_sim.game.bout import cards_can_wait, leads_sets, queue
from durak_sim.game.cardsets import beaters, same_rank, same_suit, suit_of
from durak_sim.game.history import note, recall_last_cards
from durak_sim.game.notation import Card, Cards, card_list, parse_card, parse_suit, show, singles
from durak_sim.game.state import ATTACKED, BEAT, SHOWED, GameState, Phase
from durak_sim.native.intrinsics import count
from durak_sim.records.positions import ask_again, begin, check_cards, seat_players
from durak_sim.rules import Rules, RulesLike, make_rules
from durak_sim.views.view import View, snapshot

MOST_WAITING = 3  # the other cards of one rank
Pair = tuple[Card, Card]  # an attack card, and the card that beat it or 0


def _pairs(table: str) -> list[Pair]:
    pairs = []
    for token in re.split(r"[\s,;]+", re.sub(r"\s*[/>:-]\s*", "/", table.strip())):
        attack, _, defence = token.partition("/")
        pairs += [(parse_card(attack), parse_card(defence))] if defence else [(card, 0) for card in card_list(attack)]
    return pairs


def _check_table(rules: Rules, pairs: list[Pair], trumps: int, phase: Phase) -> None:
    ranks = 0
    for attack, defence in pairs:
        if defence and not defence & beaters(attack, trumps):
            raise InputError(f"{show(defence)} does not beat {show(attack)}.")
        if ranks and not attack & ranks:
            raise InputError(f"{show(attack)} matches no rank laid before it. Write a beaten card as 6S/7S, in order.")
        ranks |= same_rank(attack | defence)
    unbeaten = [attack for attack, defence in pairs if not defence]
    if not _can_come_about(rules, phase, len(pairs), len(unbeaten)):
        changes: dict[str, Any] = {
            "lead=set": {"lead": "set"},
            "transfer=true": {"transfer": True},
            "pile_on=true": {"pile_on": True},
        }
        ways = [
            f"--set {text}"
            for text, change in changes.items()
            if _can_come_about(rules.model_copy(update=change), phase, len(pairs), len(unbeaten))
        ]
        hint = f" It can with {' or '.join(ways)}." if ways else ""
        cards = f"{len(unbeaten)} of {len(pairs)} attack cards unbeaten"
        raise InputError(f"the phase {phase.name.lower()} cannot come about with {cards} under these rules.{hint}")


def _can_come_about(rules: Rules, phase: Phase, attacks: int, unbeaten: int) -> bool:
    game = GameState.under(rules)
    return {
        Phase.LEAD: attacks == 0,
        Phase.SET: leads_sets(game) and 0 < unbeaten == attacks,
        Phase.DEFEND: unbeaten == 1 or (unbeaten > 1 and cards_can_wait(game)),
        Phase.THROW: attacks > 0 and unbeaten == 0,
        Phase.PILE: unbeaten > 0 and rules.pile_on,
    }[phase]


def _card_for_a_suit(suit: int, placed: Sequence[Card]) -> Card:
    """A stand-in for the trump card. It must say nothing new, so it is placed already, or is not in the deck."""
    return next((card for card in placed if suit_of(card) == suit), 1 << suit)


def _hand_sizes(rules: Rules, counts: object, seat: int, yours: int) -> list[int]:
    sizes = [named_whole("a hand's count", size, 0, rules.deck) for size in items(counts)]
    if len(sizes) == rules.players - 1:
        sizes = [[yours, *sizes][(other - seat) % rules.players] for other in range(rules.players)]
    if len(sizes) != rules.players:
        raise InputError(f"counts has {len(sizes)} numbers for {rules.players} players. Give one for each seat.")
    if sizes[seat] != yours:
        raise InputError(f"counts gives seat {seat} {sizes[seat]} cards, but its hand has {yours}.")
    return sizes


def _shown_trump(rules: Rules, table: str, trumps: Cards) -> tuple[str, Card]:
    """The table without its ^7H, and that card."""
    marked = re.compile(r"\^\s*([^\s,;]+)")
    cards = [parse_card(name) for name in marked.findall(table)]
    rest = marked.sub(" ", table)
    if not cards:
        return table, 0
    if not (rules.transfer and rules.show_trump):
        raise InputError(f"{show(cards[0])} can be shown only with --set transfer=true --set show_trump=true.")
    if cards[1:] or not any(cards[0] & trumps & same_rank(led) for led, _ in _pairs(rest)[:1]):
        raise InputError("only the trump of the rank that was led can be shown, and once in a bout.")
    return rest, cards[0]


def _lay_table(game: GameState, pairs: list[Pair], shown: Card) -> None:
    game.shown = shown
    for attack, defence in pairs:
        note(game, ATTACKED, game.attacker, attack)
        if shown and not game.table:
            holder = next((seat for seat, hand in enumerate(game.hands) if hand & shown), game.attacker)
            note(game, SHOWED, holder, shown)
        if defence:
            note(game, BEAT, game.defender, defence)
            game.defences |= defence
            game.settled |= attack | defence
        game.table |= attack | defence
    game.ranks = same_rank(game.table)
    recall_last_cards(game)
    game.to_beat, *waiting = [attack for attack, defence in pairs if not defence] or [0]
    for card in waiting[:MOST_WAITING]:
        queue(game, card)


def _find_turn(
    game: GameState, rules: Rules, seat: int, phase: Phase, attacker: int | None, defender: int | None
) -> None:
    """Opens the bout at the nearest turn, going right from `seat`, that gives everyone their role."""
    for steps in range(rules.players):
        begin(game.array, (seat - steps) % rules.players)
        fits = attacker in (None, game.attacker) and defender in (None, game.defender)
        if fits and (game.defender == seat) == (phase == Phase.DEFEND):
            return
    raise InputError(f"seat {seat} cannot be asked to {phase.name.lower()} with that attacker and defender.")


def _hide_the_rest(
    game: GameState, rules: Rules, sizes: list[int], stock: int | None, may_guess: bool, notes: list[str]
) -> None:
    """Fills the other hands and the stock with the cards that the player cannot place."""
    placed = game.table | game.discards | int(game.hands.sum())
    free = singles(rules.cards & ~placed & ~game.trump_card)
    gaps = [size - int(hand).bit_count() for size, hand in zip(sizes, game.hands, strict=False)]
    if min(gaps) < 0:
        seat = gaps.index(min(gaps))
        raise InputError(
            f"seat {seat} holds {sizes[seat]} cards, but {sizes[seat] - gaps[seat]} are known to be there."
        )
    loose = bool(game.trump_card & rules.cards & ~placed)
    left = len(free) + loose - sum(gaps)
    if left < (stock or 0):
        needed = f"{sum(gaps)} in the other hands and {stock or 0} in the stock"
        raise InputError(f"the counts need {needed}, but only {len(free) + loose} cards are left unplaced.")
    if stock is None and left and not loose and not may_guess:
        stock = 0
        notes.append("The trump card has been drawn, so the stock is taken to be gone.")
    stock = left if stock is None else stock
    if stock and not loose:
        raise InputError(f"the shown trump {show(game.trump_card)} is drawn last, yet the stock has {stock} cards.")
    given = game.discards
    if sampled := left > stock and not may_guess and (any(gaps) or stock > 1):
        notes.append(
            f"{plural(left - stock, 'discard')} were not given, so they are sampled with the hidden cards. "
            "The answer is less sure than it would be with --discards."
        )
    if not stock and loose:
        takers = [seat for seat, gap in enumerate(gaps) if gap]
        if left:
            game.discards |= game.trump_card
        elif len(takers) > 1 and not may_guess:
            raise InputError(f"everyone saw who drew {show(game.trump_card)}. Say so with known or discards.")
        else:
            game.hands[takers[0]] |= game.trump_card
            gaps[takers[0]] -= 1
    for seat, gap in enumerate(gaps):
        for _ in range(gap):
            game.hands[seat] |= free.pop()
    game.drawn = rules.deck - stock
    for place in range(game.drawn, rules.deck):
        game.top[place + 1] = game.top[place] | (free.pop() if place + 1 < rules.deck else game.trump_card)
    game.discards |= sum(free, 0)
    game.seen |= game.discards
    game.guessed = game.discards & ~given if sampled else 0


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
    """A whole game with this player's View. The lowest cards that are left over count as discards.

    Without `may_guess` those are marked to be sampled, and `notes` is told of all that was assumed.
    """
    if not isinstance(table, str) or not isinstance(known or {}, Mapping):
        raise InputError('table must be text such as "6S/7S 7D", and known a dict such as {1: "8C"}.')
    last = rules.players - 1
    seat = named_whole("seat", seat, 0, last)
    suit = parse_suit(trump)
    notes = [] if notes is None else notes
    trump_card = parse_card(trump) if suit is None else 1 << suit
    table, shown = _shown_trump(rules, table, same_suit(trump_card))
    pairs = _pairs(table)
    stock = None if stock is None else named_whole("stock", stock, 0, rules.deck)
    held = {named_whole("a seat in known", other, 0, last): card_list(cards) for other, cards in (known or {}).items()}
    yours = card_list(hand)
    gone = card_list(discards)
    if stray := set(held.get(seat, ())) - set(yours):
        raise InputError(f"{show(sum(stray))} is known to be in your hand, but is not in it.")
    laid = [card for pair in pairs for card in pair if card]
    others = {f"the hand of seat {other}": cards for other, cards in held.items() if other != seat}
    if suit is None:
        check_cards(rules, {"the trump": [trump_card]})
    elif stock:
        raise InputError("while there is a stock, the trump card lies face up. Give that card, and not just its suit.")
    else:
        trump_card = _card_for_a_suit(
            suit, [*gone, *laid, *(card for cards in held.values() for card in cards), *yours]
        )
        stock = 0
    check_cards(rules, {"your hand": yours, "the table": laid, "the discards": gone, **others})
    if not yours:
        raise InputError(f"the hand {quoted(hand)} is empty, so there is nothing to decide.")

    usual = Phase.LEAD if not pairs else Phase.THROW if all(defence for _, defence in pairs) else Phase.DEFEND
    if isinstance(phase, str):
        phase = Phase[word(phase, [member.name.lower() for member in Phase], "phase").upper()]
    phase = usual if phase is None else Phase(phase)
    game = GameState.under(rules)
    game.trump_card = trump_card
    game.trumps = same_suit(trump_card) & rules.cards
    game.discards = sum(gone)
    _check_table(rules, pairs, game.trumps, phase)
    pairs.sort(key=lambda pair: not pair[1])  # people beat open cards in any order, but the engine the oldest first
    game.seen = (trump_card if suit is None else 0) | shown | sum(map(sum, held.values()))
    for other, cards in (held | {seat: yours}).items():
        game.hands[other] = sum(cards)

    sizes = None if counts is None else _hand_sizes(rules, counts, seat, len(yours))
    # One who has just played their last card is still in until the bout ends.
    just_played = {attacker, defender, *((0, 1) if last == 1 else ())} if pairs else set()
    seat_players(game, rules, [not sizes or sizes[other] > 0 or other in just_played for other in range(last + 1)])
    _find_turn(game, rules, seat, phase, attacker, defender)
    if shown & game.discards:
        raise InputError(f"{show(shown)} was shown in this bout, so it cannot be among the discards.")
    if shown & ~(sum(laid) | int(game.hands.sum())):  # unless `known` says otherwise, the attacker showed it
        if game.attacker == seat:
            raise InputError(f"you attack after {show(shown)} was shown, but do not hold it. Say who does, with known.")
        game.hands[game.attacker] |= shown
    _lay_table(game, pairs, shown)
    if sizes is None:
        played = {game.attacker: len(pairs), game.defender: len(laid) - len(pairs)}
        sizes = [max(rules.hand - played.get(other, 0), count(game.hands[other])) for other in range(last + 1)]
        if last == 1 and stock is not None and gone:
            sizes[1 - seat] = max(rules.deck - len(yours) - len(laid) - len(gone) - stock, 0)
        sizes[seat] = len(yours)
        no_stock = stock == 0 or (stock is None and trump_card & (sum(laid) | game.discards | int(game.hands.sum())))
        if no_stock and not may_guess and sum(sizes) + len(laid) + len(gone) != rules.deck:
            for other in sorted(other for other in held if other != seat and sizes[other] > len(held[other]) > 0):
                sizes[other] = len(held[other])
                notes.append(f"Seat {other} is taken to hold just the cards of --known. If it has more, give --counts.")
    _hide_the_rest(game, rules, sizes, stock, may_guess, notes)
    if game.drawn < rules.deck and game.playing.bit_count() < rules.players:
        raise InputError(f"a seat with a count of 0 is out, but the stock still has {rules.deck - game.drawn} cards.")
    if not game.hands[game.defender] and not pairs:
        raise InputError("the defender has a count of 0, so the round is over.")
    if bouts is not None:
        game.bout = named_whole("bouts", bouts, 0, MAX_COUNT)
    elif rules.opening == "first-bout" and (game.drawn > rules.players * rules.hand or max(sizes) > rules.hand):
        game.bout = 1  # cards have been drawn or taken
    if phase == Phase.PILE:
        game.waiting = 0
    if not ask_again(game.array, int(phase), seat):
        if game.room < 0:
            limit = len(pairs) + game.room
            cause = {rules.attack_limit: "--set attack_limit", rules.opening_limit: "--set opening_limit"}.get(
                limit, "--counts"
            )
            raise InputError(
                f"{len(pairs)} attack cards are more than this bout's limit of {limit}, which {cause} changes."
            )
        raise InputError(f"seat {seat} has no card to {phase.name.lower()} with here, so the rules ask no decision.")
    return game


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
    cards: dict[str, Any] = {"counts": counts, "known": known, "discards": discards, "stock": stock, "bouts": bouts}
    return snapshot(typed_game(make_rules(rules), hand, trump, table, **roles, **cards, may_guess=True))._replace(
        noise=noise
    )
