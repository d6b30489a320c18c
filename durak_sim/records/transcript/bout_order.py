"""Finding the engine's moves for the plays of one bout, or saying why there are none.

A `Way` is a legal sequence of some of the plays. It has "arrived" if it stops where the bout's line stops.
"""

from durak_sim.common.errors import InputError
from durak_sim.common.wording import plural
from durak_sim.game.cardsets import same_rank
from durak_sim.game.state import PILE, GameState
from durak_sim.native.intrinsics import count
from durak_sim.records.ordering import Play, Search, Way, ends_with_take
from durak_sim.records.transcript.bout_line import BoutLine, card_face
from durak_sim.records.transcript.text import YOU, who


def way_through(search: Search, start: GameState, bout: BoutLine, plays: list[Play]) -> Way:
    """Returns the way that leads to the end of the bout, or to the writer's decision.

    It takes the first way that arrives with every card played. Failing that, if the defender took, it takes the way
    that arrives with the most plays and lacks only defence cards. Failing that, it raises an error that says why.
    """
    is_taken = bool(plays) and plays[-1].verb == "take"
    card_plays = _bits_of_cards(plays)
    needed_plays = card_plays
    if is_taken:
        # A defender who takes gets the defence cards back, so it matters little if the engine could not lay them.
        needed_plays &= ~_bits_of_defences(plays)

    furthest = Way(start, used=0, steps=())  # the way that has laid the most cards
    best_partial = furthest  # of the ways that arrive with the needed plays, the one that has used the most plays
    for way in search.ways(start, plays):
        if _has_arrived(way.game, start, bout, is_taken):
            if way.has_used_all(card_plays):
                return way
            if way.has_used_all(needed_plays) and count(way.used) > count(best_partial.used):
                best_partial = way
        if count(way.used & card_plays) > count(furthest.used & card_plays):
            furthest = way
    if best_partial.used != 0:
        return best_partial
    raise InputError(_obstacle(start, furthest, bout, plays))


def _bits_of_cards(plays: list[Play]) -> int:
    """A bit mask, like `Way.used`, of the plays that lay or show a card."""
    return sum(1 << place for place, play in enumerate(plays) if play.card)


def _bits_of_defences(plays: list[Play]) -> int:
    return sum(1 << place for place, play in enumerate(plays) if play.verb == "beat")


def _has_arrived(game: GameState, start: GameState, bout: BoutLine, is_taken: bool) -> bool:
    """Whether the game stands where the line of the bout ends."""
    is_bout_over = game.bout != start.bout
    if bout.asks_for_advice:
        has_given_up = game.phase == PILE
        return not is_bout_over and game.seat == YOU and has_given_up == is_taken
    return is_bout_over and ends_with_take(game) == is_taken


def _obstacle(start: GameState, furthest: Way, bout: BoutLine, plays: list[Play]) -> str:
    """Says why even the way that laid the most cards does not arrive."""
    made = []
    stuck = []
    for place, play in enumerate(plays):
        if furthest.has_used(place):
            made.append(play)
        elif play.card:
            stuck.append(play)
    if stuck:
        return _why_stuck(stuck[0], made, start, plays)
    if not bout.asks_for_advice:
        return "the bout cannot have ended so."
    if bout.has_unbeaten_card and not bout.says_take:
        return "the rules ask you for no decision here. If the defender has given up, write take before the ?."
    return "the rules ask you for no decision here."


def _why_stuck(stuck: Play, made: list[Play], start: GameState, plays: list[Play]) -> str:
    """Says why a card cannot follow the plays that have been `made`."""
    card = card_face(stuck.card)
    if not made:
        return f"{who(start.attacker)} had to lead, but {card} comes from {who(stuck.seat)}."
    if stuck.verb == "beat":
        return f"{card} cannot have been played here, since {card_face(stuck.target)} came after an unbeaten card."
    if stuck.verb != "attack":
        return f"{card} cannot pass the attack on: its rank must be that of the attack, and the next hand large enough."

    table = sum(play.card for play in made)
    if not stuck.card & same_rank(table):
        return f"{card} matches no rank on the table."
    verbs = [play.verb for play in plays]
    if "transfer" not in verbs and verbs.count("attack") > start.room:  # a transfer changes the limit
        return f"{card} is one card too many: this bout has a limit of {plural(start.room, 'attack card')}."
    return f"{who(stuck.seat)} may not add {card} to this attack under these rules."
