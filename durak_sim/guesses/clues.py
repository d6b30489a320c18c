"""Reading a round's history for what the others chose to play and to keep.

A *clue* is one decision of another player, as the table saw it. That includes a chance to throw in which they let go
by, though nobody saw whether they had a card for it. A *slot* is one card that a player was dealt or has drawn unseen.

The history has no draws and no passes, so the rules for those are followed again here. Only public facts are read,
and the order in which the reader drew their own cards.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from durak_sim.game.bout import ALL_THROW, FIRST_BOUT, NEIGHBOURS_THROW, leads_sets
from durak_sim.game.cardsets import beaters, same_rank, whole_deck
from durak_sim.game.deal import SEAT_LEADS
from durak_sim.game.history import cards_in, kind_of, seat_in
from durak_sim.game.match import FRESH
from durak_sim.game.notation import PASS, Card, Cards
from durak_sim.game.seats import among, side_of
from durak_sim.game.state import (
    ATTACKED,
    BEAT,
    DEFEND,
    DISCARDED,
    LEAD,
    PILE,
    SET,
    SHOWED,
    THROW,
    TOOK,
    GameState,
    stock_cards,
    stock_size,
)

NOBODY = -1


class Event(NamedTuple):
    kind: int
    seat: int
    cards: Cards


class Clue(NamedTuple):
    seat: int
    phase: int  # LEAD, THROW, PILE or DEFEND. Adding to a set counts as throwing in
    bout: int  # counted from 0
    card: Card  # that they played, or PASS
    is_transfer: bool  # whether that card passed the attack on
    playable: Cards  # every card of the deck with which they could have attacked or beaten
    transferable: Cards  # and those with which they could have passed the attack on

    # What everybody knew then.
    known: Cards  # in their hand
    seen: Cards  # every card that had been face up
    discards: Cards
    table: Cards
    to_beat: Card
    trumps: Cards
    stock: int
    room: int  # for further attack cards
    hand_size: int
    rival_size: int  # of the defender, or for a defender of the attacker
    rivals_known: Cards  # in the defender's hand, or for a defender in the hands of all opponents
    partners_known: Cards
    players_left: int


class Slot(NamedTuple):
    first_clue: int  # the number of the first of its seat's clues at which the card was there
    deck_place: int  # of a drawn card, counted from the top of the deck. It is NOBODY for one that was there at first


class Revealed(NamedTuple):
    """A card that came out of a player's hidden ones. It was in one of the first so many of their `slots`."""

    card: Card
    slots: int


@dataclass
class Trail:
    """All that is known of how one other player came by their hidden cards, and what they did with them."""

    slots: list[Slot] = field(default_factory=list)
    revealed: list[Revealed] = field(default_factory=list)
    clues: list[Clue] = field(default_factory=list)


class Reading(NamedTuple):
    """What the player who is asked can tell of the hidden cards."""

    unseen: Cards
    trails: list[Trail]  # by seat. The reader's own is empty
    # These are empty, and NOBODY, unless the history goes back to a whole deal.
    dealt: list[Cards]  # by seat, the cards that it is known to have been dealt
    first_attacker: int  # if the lowest trump chose them


class _NoSuchRound(Exception):
    """The events do not follow from the start that was assumed."""


def unseen_cards(game: GameState) -> Cards:
    """The cards that the player who is asked cannot place. Discards that a typed position left out are among them."""
    elsewhere = int(stock_cards(game)) & ~game.trump_card
    for seat in range(game.rules.players):
        if seat != game.seat:
            elsewhere |= int(game.hands[seat])
    return (elsewhere & ~game.seen) | game.guessed


def _ends_a_bout(event: Event) -> bool:
    return event.kind in (TOOK, DISCARDED)


class _Reader:
    """Follows some events, from the start of a bout at which the hands had these `sizes` and `known` cards."""

    def __init__(self, game: GameState, events: list[Event], sizes: list[int], known: list[Cards]) -> None:
        self.game = game
        self.rules = game.rules
        self.players: int = game.rules.players
        self.events = events
        self.sizes = sizes
        self.known = known
        self.trails = [Trail() for _ in sizes]
        for seat, trail in enumerate(self.trails):
            trail.slots = [Slot(0, NOBODY)] * (sizes[seat] - known[seat].bit_count())
        bouts_read = [event for event in events if _ends_a_bout(event)]
        self.bout = game.bout - len(bouts_read)
        self.discards = game.discards & ~game.guessed
        for event in bouts_read:
            self.discards &= ~event.cards
        self.stock = self.rules.deck - sum(sizes) - (self.discards | game.guessed).bit_count()
        self.seen = self.discards | sum(known) | (game.trump_card & ~game.guessed)
        self.leader = self.attacker = self.defender = NOBODY
        self.is_leader_sure = True  # a typed table does not say who led before a transfer
        self._open_bout()

    def _open_bout(self) -> None:
        self.playing = [seat for seat, size in enumerate(self.sizes) if size]
        self.table = 0
        self.attacks: list[Card] = []
        self.beaten = 0  # how many of the attacks
        self.is_set_open = False  # whether the leader may still add to the lead
        self.has_given_up = False
        self.let_go = [0] * self.players  # the cards that each has not thrown in already, in this phase of the bout

    # The rules

    def _is_opponent(self, seat: int, of_seat: int) -> bool:
        return not among(side_of(self.game, of_seat), seat)

    def _next_opponent(self, seat: int) -> int:
        """The first opponent on a seat's left who is still in."""
        following = [(seat + steps) % self.players for steps in range(1, self.players)]
        opponents = [other for other in following if other in self.playing and self._is_opponent(other, seat)]
        return opponents[0] if opponents else seat

    def _is_opening(self) -> bool:
        return not (self.discards or self.game.guessed) and not (self.rules.opening == FIRST_BOUT and self.bout > 0)

    def _room_against(self, seat: int) -> int:
        limit = min(self.rules.attack_limit, self.sizes[seat] + self.beaten)
        if self.rules.opening_limit and self._is_opening():
            limit = min(limit, self.rules.opening_limit)
        return limit - len(self.attacks)

    def _throwers(self) -> list[int]:
        """Those who may throw in, in the order in which they are asked."""
        in_turn = [(self.attacker + steps) % self.players for steps in range(self.players)]
        opponents = [seat for seat in in_turn if self._is_opponent(seat, self.defender)]
        if self.rules.throwers == ALL_THROW:
            return opponents
        neighbour = self._next_opponent(self.defender) if self.rules.throwers == NEIGHBOURS_THROW else self.attacker
        return [seat for seat in opponents if seat in (self.attacker, neighbour)]

    def _transferable(self) -> Cards:
        if not self.rules.transfer or self.beaten or (self._is_opening() and not self.rules.opening_transfer):
            return 0
        return same_rank(self.table) if self._room_against(self._next_opponent(self.defender)) > 0 else 0

    def _draw(self) -> None:
        """The leader draws first, then the others clockwise, and the defender last."""
        in_turn = [(self.leader + steps) % self.players for steps in range(self.players)]
        in_turn.sort(key=lambda seat: seat == self.defender)
        for seat in in_turn:
            while self.stock and seat in self.playing and self.sizes[seat] < self.rules.hand:
                if self.stock == 1:
                    self.known[seat] |= self.game.trump_card
                else:
                    trail = self.trails[seat]
                    trail.slots.append(Slot(len(trail.clues), deck_place=self.rules.deck - self.stock))
                self.stock -= 1
                self.sizes[seat] += 1

    # The clues

    def _note(self, seat: int, phase: int, card: Card, playable: Cards, is_transfer: bool = False) -> None:
        if seat == self.game.seat or not self.sizes[seat]:
            return
        is_defending = phase == DEFEND
        rivals = [other for other in range(self.players) if self._is_opponent(other, seat)]
        partners = [other for other in range(self.players) if other != seat and other not in rivals]
        transferable = self._transferable() if is_defending else 0
        clue = Clue(
            seat=seat,
            phase=phase,
            bout=self.bout,
            card=card,
            is_transfer=is_transfer,
            playable=playable if is_transfer else playable | card,
            transferable=transferable | card if is_transfer else transferable,
            known=self.known[seat],
            seen=self.seen,
            discards=self.discards,
            table=self.table,
            to_beat=self.attacks[self.beaten] if is_defending else 0,
            trumps=self.game.trumps,
            stock=self.stock,
            room=self._room_against(self.defender),
            hand_size=self.sizes[seat],
            rival_size=self.sizes[self.attacker if is_defending else self.defender],
            rivals_known=sum(self.known[rival] for rival in rivals) if is_defending else self.known[self.defender],
            partners_known=sum(self.known[partner] for partner in partners),
            players_left=len(self.playing),
        )
        self.trails[seat].clues.append(clue)

    def _note_defence(self, card: Card, is_transfer: bool = False) -> None:
        if self.beaten == len(self.attacks):
            raise _NoSuchRound
        answers = beaters(self.attacks[self.beaten], self.game.trumps)
        self._note(self.defender, DEFEND, card, answers, is_transfer)

    def _note_pass(self, seat: int, phase: int) -> None:
        """One who has passed will pass again on the same ranks, so only the new ranks make a clue."""
        new = same_rank(self.table) & ~self.let_go[seat]
        if new and self._room_against(self.defender) > 0:
            self._note(seat, phase, PASS, new)
            self.let_go[seat] |= new

    def _note_passes_before(self, thrower: int) -> None:
        """Notes that all who are asked before this thrower have let their chance go. With NOBODY, all have."""
        if self.has_given_up and not self.rules.pile_on:
            return
        for seat in self._throwers():
            if seat == thrower:
                return
            self._note_pass(seat, PILE if self.has_given_up else THROW)

    def _close_the_set(self) -> None:
        if self.is_set_open:
            self._note_pass(self.leader, THROW)
            self.is_set_open = False

    def _give_up(self) -> None:
        self._close_the_set()
        if not self.has_given_up:
            self._note_defence(PASS)
            self.has_given_up = True
            self.let_go = [0] * self.players

    # The events

    def _reveal(self, seat: int, card: Card) -> None:
        if not card & self.known[seat]:
            trail = self.trails[seat]
            trail.revealed.append(Revealed(card, len(trail.slots)))
            if len(trail.revealed) > len(trail.slots):
                raise _NoSuchRound
        self.seen |= card

    def _lay(self, seat: int, card: Card) -> None:
        self._reveal(seat, card)
        self.known[seat] &= ~card
        self.sizes[seat] -= 1
        self.table |= card

    def _read_attack(self, event: Event, is_taken_later: bool) -> None:
        seat = event.seat
        is_waiting = self.beaten < len(self.attacks)
        if not self.table:
            self.leader = self.attacker = seat
            self._note(seat, LEAD, event.cards, whole_deck(self.rules.deck))
            self.is_set_open = bool(leads_sets(self.game))
        elif self.is_set_open and seat == self.leader:
            self._note(seat, THROW, event.cards, same_rank(self.table))
        elif is_waiting and not is_taken_later:
            self.is_leader_sure = False
        else:
            if is_waiting:
                self._give_up()
            self._note_passes_before(seat)
            self._note(seat, PILE if is_waiting else THROW, event.cards, same_rank(self.table))
        self._lay(seat, event.cards)
        self.attacks.append(event.cards)

    def _read_defence(self, event: Event) -> None:
        self._close_the_set()
        self._note_defence(event.cards, is_transfer=event.kind != BEAT)
        if event.kind == SHOWED:
            self._reveal(event.seat, event.cards)
            self.known[event.seat] |= event.cards
        else:
            self._lay(event.seat, event.cards)
        if event.kind == BEAT:
            self.beaten += 1
            return
        if event.kind != SHOWED:
            self.attacks.append(event.cards)
        self.attacker = event.seat

    def _read_end_of_bout(self, event: Event) -> None:
        if event.kind == TOOK:
            self._give_up()
        self._note_passes_before(NOBODY)
        if event.kind == TOOK:
            self.known[event.seat] |= self.table
            self.sizes[event.seat] += self.table.bit_count()
        else:
            self.discards |= self.table
        self._draw()
        self.bout += 1
        self._open_bout()

    def read(self) -> None:
        game = self.game
        for number, event in enumerate(self.events):
            # Every event but an attack is the defender's.
            answer = next((later for later in self.events[number:] if later.kind != ATTACKED), None)
            self.defender = answer.seat if answer else game.defender
            if event.kind == ATTACKED:
                if not self._is_opponent(event.seat, self.defender):
                    raise _NoSuchRound
                self._read_attack(event, is_taken_later=answer.kind == TOOK if answer else game.phase == PILE)
            elif _ends_a_bout(event):
                self._read_end_of_bout(event)
            else:
                self._read_defence(event)

        self.defender = game.defender
        if self.table and game.phase != SET:
            self._close_the_set()
        if game.phase == PILE:
            self._give_up()
        if game.phase in (THROW, PILE):
            self._note_passes_before(game.seat)
        sizes_now = [int(hand).bit_count() for hand in game.hands[: self.players]]
        if self.sizes != sizes_now or self.stock != stock_size(game):
            raise _NoSuchRound


def _known_now(game: GameState) -> list[Cards]:
    return [int(hand) & game.seen & ~game.guessed for hand in game.hands[: game.rules.players]]


def _known_at_the_deal(game: GameState, events: list[Event]) -> list[Cards]:
    """The cards that a typed position gives as known, and the trump card if the deal left no stock."""
    laid = 0
    for event in events:
        laid |= event.cards
    known = [cards & ~laid & ~game.trump_card for cards in _known_now(game)]
    if game.rules.players * game.rules.hand == game.rules.deck:
        holders = [event.seat for event in events if event.cards & game.trump_card]
        holders += [seat for seat, hand in enumerate(game.hands) if hand & game.trump_card]
        if holders:
            known[holders[0]] |= game.trump_card
    return known


def _is_led_by_the_lowest_trump(game: GameState) -> bool:
    """After a round with a fool, the rules may give the lead to a neighbour of the fool instead."""
    is_first_round = not (game.rounds_over or game.points.any())
    return game.rules.first != SEAT_LEADS and (is_first_round or game.rules.next_lead == FRESH)


def _dealt_to_the_reader(game: GameState, trail: Trail) -> Cards | None:
    """The cards that the reader has had hidden, but for those that they drew. A View does not say which those were."""
    cards = int(game.hands[game.seat]) & ~game.seen
    cards |= sum(revealed.card for revealed in trail.revealed)
    for slot in trail.slots:
        if slot.deck_place != NOBODY:
            drawn = int(game.top[slot.deck_place + 1] ^ game.top[slot.deck_place])
            if not drawn:
                return None
            cards &= ~drawn
    return cards


def _read_from_the_deal(game: GameState, events: list[Event]) -> Reading:
    rules = game.rules
    discarded = sum(event.cards for event in events if event.kind == DISCARDED)
    if game.forgotten or game.discards != discarded or game.bout != sum(map(_ends_a_bout, events)):
        raise _NoSuchRound
    dealt = _known_at_the_deal(game, events)
    reader = _Reader(game, events, sizes=[rules.hand] * rules.players, known=list(dealt))
    reader.read()
    if reader.known != _known_now(game):
        raise _NoSuchRound
    own = _dealt_to_the_reader(game, reader.trails[game.seat])
    dealt[game.seat] |= own or 0
    reader.trails[game.seat] = Trail()
    first_attacker = events[0].seat if events else game.attacker
    is_by_trump = reader.is_leader_sure and _is_led_by_the_lowest_trump(game)
    if own is None and first_attacker == game.seat:
        is_by_trump = False
    return Reading(unseen_cards(game), reader.trails, dealt, first_attacker if is_by_trump else NOBODY)


def _read_this_bout(game: GameState, events: list[Event]) -> Reading:
    """Reads these events, which lie in the bout that is being played."""
    sizes = [int(hand).bit_count() for hand in game.hands[: game.rules.players]]
    known = _known_now(game)
    for event in events:
        if event.kind != SHOWED:
            sizes[event.seat] += 1
            known[event.seat] |= event.cards & game.seen
    reader = _Reader(game, events, sizes, known)
    if events:
        reader.read()
    reader.trails[game.seat] = Trail()
    return Reading(unseen_cards(game), reader.trails, dealt=[], first_attacker=NOBODY)


def read_the_play(game: GameState) -> Reading:
    """Reads the whole round. If its history does not go back to a deal, it reads the last bout, or else nothing."""
    events = []
    for number in range(game.events):
        events.append(Event(int(kind_of(game, number)), int(seat_in(game, number)), int(cards_in(game, number))))
    try:
        return _read_from_the_deal(game, events)
    except _NoSuchRound:
        pass
    ends = [number for number, event in enumerate(events, 1) if _ends_a_bout(event)]
    try:
        return _read_this_bout(game, events[max(ends, default=0) :])
    except _NoSuchRound:
        return _read_this_bout(game, [])
