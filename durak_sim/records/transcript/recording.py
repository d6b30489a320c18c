"""From a transcript to a record.

The game is played on stand-ins for the cards that the player has not seen. When a card turns up, it changes places
with a stand-in, in the deal too. The moves are then found once more on that final deal.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from durak_sim.common.errors import InputError
from durak_sim.common.values import named, named_whole
from durak_sim.common.wording import plural
from durak_sim.game.cardsets import beaters, lowest_card, same_rank
from durak_sim.game.history import kind_of
from durak_sim.game.match import LONGEST_MATCH, is_last_round, points_after, put_in_match
from durak_sim.game.notation import CARD_PATTERN, Card, Cards, face, names, parse_card, show, singles
from durak_sim.game.state import OVER, PILE, TOOK, GameState, stock_cards
from durak_sim.native.intrinsics import count
from durak_sim.records.matches import round_at
from durak_sim.records.ordering import Play, Search, Way
from durak_sim.records.positions import as_after_a_transfer, begin, check_cards, set_up
from durak_sim.records.reading import Step
from durak_sim.records.transcript.text import LONGEST_TRANSCRIPT, BoutLine, Heading, Slip, read_words, rules_in
from durak_sim.records.writing import outcome
from durak_sim.rules import Rules, make_rules, read_points

YOU = 0
SEAT_WORDS = dict.fromkeys(("me", "i", "you", "myself"), YOU)


def _named(card: Card) -> str:
    return face(show(card))


@contextmanager
def _in_line(number: int) -> Iterator[None]:
    try:
        yield
    except Slip:
        raise
    except InputError as error:
        raise Slip(str(error), number) from None


class _Round:
    def __init__(self, heading: Heading, bouts: list[BoutLine]) -> None:
        def read(name: str, reader: Any, usual: Any = None) -> Any:
            if name not in heading and usual is None:
                example = {"trump": "Q♥", "hand": "6♦ 7♥ 8♥ 9♦ 9♠ K♥", "first": "0"}[name]
                raise Slip(f"a transcript needs a line such as {name}: {example}")
            with _in_line(heading.get(name, (1,))[0]):
                return reader(heading[name][1]) if name in heading else usual

        rules = self.rules = read("rules", rules_in, make_rules("duel"))
        self.trump = read("trump", self._trump)
        hand = read("hand", self._hand)
        lead = next((laid for bout in bouts[:1] for laid in bout.laid), None)
        last = rules.players - 1
        evident = YOU if not lead or lead.card in hand else 1 if last == 1 else lead.seat
        self.first = read(
            "first", lambda text: named_whole("first", SEAT_WORDS.get(text.lower(), text), 0, last), evident
        )
        dealer = read("dealer", lambda text: named_whole("dealer", text, 1, last), last)

        # The cards in the order of the deal. With no stock, the trump card is in the dealer's hand.
        self.deal = [*hand, *singles(rules.cards & ~sum(hand) & ~self.trump)]
        if self.trump not in hand:
            self.deal.insert(rules.deck - 1 if self.dealt < rules.deck else dealer * rules.hand, self.trump)
        self.certain = sum(hand) | (self.trump if self.dealt < rules.deck or "dealer" in heading else 0)
        self.yours = sum(hand)
        self.last_met = dict.fromkeys(hand, heading["hand"][0])
        self.game = self.start()
        self.search = Search()

    def _trump(self, text: str) -> Card:
        check_cards(self.rules, {"the trump": [card := parse_card(text)]})
        return card

    def _hand(self, text: str) -> list[Card]:
        check_cards(self.rules, {"your hand": (cards := [parse_card(name) for name in _names_in(text)])})
        if len(cards) != self.rules.hand:
            raise InputError(f"your hand has {plural(len(cards), 'card')}, but {self.rules.hand} are dealt.")
        if self.trump in cards and self.dealt < self.rules.deck:
            raise InputError(f"{_named(self.trump)} is the trump card, which lies under the stock.")
        return cards

    @property
    def dealt(self) -> int:
        return self.rules.players * self.rules.hand

    @property
    def hands(self) -> list[list[Card]]:
        return [self.deal[start : start + self.rules.hand] for start in range(0, self.dealt, self.rules.hand)]

    def start(self) -> GameState:
        return set_up(self.rules, self.trump, self.hands, self.deal[self.dealt :], self.first)

    def holder(self, card: Card) -> int | None:
        return next((seat for seat in range(self.rules.players) if self.game.hands[seat] & card), None)

    def whereabouts(self, card: Card) -> str:
        """Says where a card is, if that is certain."""
        since = f"line {self.last_met.get(card)}"
        holder = self.holder(card)
        if card & self.game.discards:
            return f"{_named(card)} was discarded in {since}"
        if holder is None:
            return f"{_named(card)} is the trump card, which still lies under the stock"
        return (
            f"{_named(card)} has been in {'your hand' if holder == YOU else f'the hand of seat {holder}'} since {since}"
        )

    def reveal(self, card: Card, stand_in: Card) -> None:
        one = self.deal.index(card)
        other = self.deal.index(stand_in)
        self.deal[one] = stand_in
        self.deal[other] = card
        for row in (self.game.hands, self.game.top) if card != stand_in else ():
            row[np.bitwise_count(row & (card | stand_in)) == 1] ^= card | stand_in
        self.certain |= card

    def give(self, seat: int, card: Card) -> None:
        """Sees to it that a seat holds a card that it plays."""
        hand = int(self.game.hands[seat])
        if card & self.certain:
            if not card & hand:
                raise InputError(f"{self.whereabouts(card)}, so {_who(seat)} cannot play it.")
        elif seat == YOU:
            raise InputError(f"{_named(card)} is not in your hand, which is {' '.join(map(_named, singles(hand)))}.")
        elif not (unknown := hand & ~self.certain):
            cards = " ".join(map(_named, singles(hand))) or "no card"
            raise InputError(f"seat {seat} cannot have {_named(card)}: it holds just {cards}.")
        else:
            self.reveal(card, card & unknown or lowest_card(unknown & ~self.trump or unknown))

    def check_groups(self, bout: BoutLine) -> None:
        for group in bout.together:
            laid = [bout.laid[place] for place in group]
            if len(laid) > 1 and laid[0].verb == "transfer":
                raise InputError(_two_at_once(laid[0].card, laid[1].card))
            if len(laid) > 1 and group.start == 0 and self.rules.lead != "set":
                raise InputError("a lead of several cards needs lead=set in the line of the rules, or rules: online.")
            if group.start == 0 and (strays := [one.card for one in laid if not one.card & same_rank(laid[0].card)]):
                raise InputError(
                    f"{_named(strays[0])} cannot be led with {_named(laid[0].card)}, as their ranks differ."
                )

    def plays_of(self, bout: BoutLine) -> list[Play]:
        """Who laid each card."""
        self.check_groups(bout)
        roles = self.game.copy()
        plays = list[Play]()
        cards = [card for laid in bout.laid if laid.verb != "show" for card in (laid.card, laid.defence) if card]
        check_cards(self.rules, {"this bout": cards, "the cards that you drew": bout.drawn})
        for verb, seat, card, _ in bout.laid:
            check_cards(self.rules, {"this bout": [card]})
            if verb != "attack" and not (self.rules.transfer and (verb == "transfer" or self.rules.show_trump)):
                needed = "transfer=true" if verb == "transfer" else "transfer=true, show_trump=true"
                raise InputError(f"{_named(card)} passes the attack on, which needs {needed} in the line of the rules.")
            if seat is not None and seat >= self.rules.players:
                raise InputError(f"there is no seat {seat}: the seats are 0 to {self.rules.players - 1}.")
            known = self.holder(card) if card & self.certain else None
            if verb == "attack":
                seat = seat if seat is not None else roles.attacker if known in (None, roles.defender) else known
            elif roles.attacker in (seat, known) and plays and plays[-1].verb != "attack":
                seat = roles.attacker  # a transfer with several cards
            elif roles.defender == YOU and known != YOU and plays and plays[-1].verb == "transfer":
                raise InputError(_two_at_once(plays[-1].card, card))
            else:
                seat = roles.defender
                as_after_a_transfer(roles.array)
            self.give(seat, card)
            plays.append(Play(seat, verb, card))
        ordered = list[Play]()
        answers = list[Play]()
        for place, (play, (_, _, card, defence)) in enumerate(zip(plays, bout.laid, strict=True)):
            ordered.append(play)
            if defence:
                if not defence & beaters(card, self.game.trumps):
                    raise InputError(f"{_named(defence)} does not beat {_named(card)}.")
                self.give(roles.defender, defence)
                answers.append(Play(roles.defender, "beat", defence, card))
            if not any(place in group[:-1] for group in bout.together):
                ordered = ordered + answers
                answers = []
        if bout.says_take and not _unbeaten(bout):
            raise InputError("it says take, but every card is beaten.")
        takes = _unbeaten(bout) and (bout.says_take or not bout.asks)
        return [*ordered, *([Play(roles.defender, "take")] if takes else [])]

    def draw(self, bout: BoutLine, stand_ins: Cards) -> None:
        said = sum(bout.drawn)
        if count(stand_ins) != count(said | stand_ins & self.trump):
            raise InputError(
                f"you drew {plural(count(stand_ins), 'card')} after this bout, but {count(said)} follow the +."
            )
        if stand_ins & self.trump and not said & self.trump and count(said) == count(stand_ins):
            raise InputError(f"the last card that you drew was the trump card, {_named(self.trump)}.")
        for card in singles(said & ~(stand_ins & self.trump)):
            if card & self.certain:
                raise InputError(f"{self.whereabouts(card)}, so you cannot have drawn it.")
            unknown = int(self.game.hands[YOU]) & ~self.certain
            self.reveal(card, card & unknown or lowest_card(unknown & ~said or unknown))
        self.yours |= said

    def follow(self, bout: BoutLine) -> list[Play]:
        if self.game.phase == OVER:
            raise InputError("the round is already over.")
        plays = self.plays_of(bout)
        before = self.game
        begin(before.array, before.turn)
        self.game = _way_through(self.search, before, bout, plays).game
        self.last_met |= {play.card: bout.number for play in plays}
        drawn = stock_cards(before) & int(self.game.hands[YOU])
        self.last_met |= dict.fromkeys(singles(stock_cards(before) & ~stock_cards(self.game) & self.trump), bout.number)
        self.draw(bout, drawn)
        self.last_met |= dict.fromkeys(bout.drawn, bout.number)
        return plays


def _two_at_once(first: Card, second: Card) -> str:
    return (
        f"a transfer of two cards at once, such as {_named(first)} and {_named(second)}, is not modelled. "
        f"Write the second as a card that was thrown in: >{_named(first)} {_named(second)}"
    )


def _unfaced(bout: BoutLine, steps: Sequence[Step]) -> Iterator[int]:
    """The places of the steps that the engine puts between cards which were thrown in together."""
    moves = [step["move"] for step in steps]
    for group in bout.together:
        laid = [at for at, move in enumerate(moves) if move in {f"attack {show(bout.laid[one].card)}" for one in group}]
        if laid and any(move.startswith(("beat", "take", "transfer", "show")) for move in moves[laid[0] : laid[-1]]):
            yield from range(laid[0] + 1, laid[-1] + 1)


def _names_in(text: str) -> list[str]:
    return re.findall(rf"{CARD_PATTERN}|[^\s,;.]+", " ".join(text.upper().split()))


def _who(seat: int) -> str:
    return "you" if seat == YOU else f"seat {seat}"


def _unbeaten(bout: BoutLine) -> bool:
    return any(not laid.defence and laid.verb != "show" for laid in bout.laid)


def _way_through(search: Search, game: GameState, bout: BoutLine, plays: list[Play]) -> Way:
    """The moves that lead to the end of the bout, or to the player's decision."""
    takes = bool(plays) and plays[-1].verb == "take"
    cards = sum(1 << place for place, play in enumerate(plays) if play.card)
    # One who takes gets their own cards back, so it matters little if the engine could not have laid them.
    needed = cards & ~sum(1 << place for place, play in enumerate(plays) if takes and play.verb == "beat")
    furthest = Way(game, 0, ())
    second_best = None
    for way in search.ways(game, plays):
        after = way.game
        closed = way.game.bout != game.bout
        if bout.asks:
            arrived = not closed and after.seat == YOU and (after.phase == PILE) == takes
        else:
            arrived = closed and (kind_of(after, after.events - 1) == TOOK) == takes
        if arrived and way.used & cards == cards:
            return way
        if arrived and way.used & needed == needed and count(way.used) > count(second_best.used if second_best else 0):
            second_best = way
        furthest = max(furthest, way, key=lambda one: count(one.used & cards))
    if second_best:
        return second_best
    raise InputError(_obstacle(game, furthest, bout, plays))


def _obstacle(start: GameState, furthest: Way, bout: BoutLine, plays: list[Play]) -> str:
    stuck = next((play for place, play in enumerate(plays) if play.card and not furthest.used >> place & 1), None)
    if stuck is None:
        hint = (
            " If the defender has given up, write take before the ?." if _unbeaten(bout) and not bout.says_take else ""
        )
        return f"the rules ask you for no decision here.{hint}" if bout.asks else "the bout cannot have ended so."
    card = _named(stuck.card)
    laid = [play.card for place, play in enumerate(plays) if furthest.used >> place & 1]
    if not laid:
        return f"{_who(start.attacker)} had to lead, but {card} comes from {_who(stuck.seat)}."
    if stuck.verb == "attack" and not stuck.card & same_rank(sum(laid)):
        return f"{card} matches no rank on the table."
    if stuck.verb == "beat":
        return f"{card} cannot have been played here, since {_named(stuck.target)} came after an unbeaten card."
    if stuck.verb != "attack":
        return f"{card} cannot pass the attack on: its rank must be that of the attack, and the next hand large enough."
    attacks = sum(play.verb in ("attack", "transfer") for play in plays)
    if attacks > start.room and all(play.verb != "transfer" for play in plays):
        return f"{card} is one card too many: this bout has a limit of {plural(start.room, 'attack card')}."
    return f"{_who(stuck.seat)} may not add {card} to this attack under these rules."


def transcribed(text: str, file: str) -> list[tuple[str, str]]:
    """A line of a record for each round, with the place in the file where it starts. Several rounds are one match."""
    if len(text) > LONGEST_TRANSCRIPT:
        raise InputError(f"{file} is no record, and is longer than the limit of 256 KiB for a transcript.")
    try:
        rounds = read_words(text)
        found = list[tuple[str, str]]()
        before = None
        for heading, bouts in rounds:
            start = min((number for number, _ in heading.values()), default=1) if found else 1
            played = _Round({key: value for key, value in rounds[0][0].items() if key == "rules"} | heading, bouts)
            record, game = _recorded(played, bouts)
            if rounds[1:] or {"points", "round"} & heading.keys():
                with _in_line(heading.get("points", (start,))[0]):
                    record |= _place_in_match(heading, played.rules, game, before)
            found.append((f"line {start}", json.dumps(record)))
            before = game
    except Slip as slip:
        reason, *line = slip.args
        raise InputError(f"{file}, line {line[0]}: {reason}" if line else f"{file}: {reason}") from None
    return found


def _place_in_match(heading: Heading, rules: Rules, game: GameState, before: GameState | None) -> dict[str, Any]:
    """A round's number and score. They follow from the round before it, if that was written to its end."""
    given = list(named("points", read_points, heading["points"][1])) if "points" in heading else None
    number = named_whole("round", heading["round"][1], 1, LONGEST_MATCH) if "round" in heading else None
    points = [0] * rules.players if given is None else given
    if before and before.phase == OVER:
        if is_last_round(before.array):
            raise InputError("the round before has ended the match. Put another match in a file of its own.")
        if given not in (None, points := points_after(before)):
            raise InputError(f"the round before leaves the points {','.join(map(str, points))}.")
    elif before and given is None:
        raise InputError("the round before is not written to its end, so this one needs a line such as points: 0,3,1,3")
    number = round_at(rules, points, number or (before.rounds_over + 2 if before else None))
    put_in_match(game, rules, points, number)
    return {"round": number, "points": points}


def _recorded(played: _Round, bouts: list[BoutLine]) -> tuple[dict[str, Any], GameState]:
    """The record, and the game at its end. Its `hidden` cards are those that the player never held."""
    every = []
    for bout in bouts:
        with _in_line(bout.number):
            every.append(played.follow(bout))
    game = played.start()
    search = Search()
    steps = list[Step]()
    unfaced = list[int]()
    for bout, plays in zip(bouts, every, strict=True):
        with _in_line(bout.number):
            way = _way_through(search, game, bout, plays)
        unfaced += [len(steps) + place + 1 for place in _unfaced(bout, way.steps)]
        game = way.game
        steps = [*steps, *way.steps]
    record: dict[str, Any] = {"rules": played.rules.departures(), "trump": show(played.trump)}
    record |= {
        "hands": [names(sum(hand)) for hand in played.hands],
        "stock": list(map(show, played.deal[played.dealt :])),
    }
    record |= {
        "attacker": played.first,
        "steps": steps,
        "viewer": YOU,
        "hidden": names(played.rules.cards & ~played.yours & ~played.trump),
    }
    record |= {"unfaced": unfaced} if unfaced else {}
    return record | (outcome(game) if game.phase == OVER else {}), game
