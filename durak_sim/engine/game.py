"""The state of a round: one flat array of words, with the rules inside it."""

from enum import IntEnum
from typing import NamedTuple

from durak_sim.native.jit import inline
from durak_sim.native.structs import Row, Struct, Word, reader
from durak_sim.rules import FIRSTS, LEADS, MAX_PLAYERS, NEXT_LEADS, THROWERS, Rules


class Phase(IntEnum):
    """What a player is asked for."""

    LEAD = 0
    SET = 1
    DEFEND = 2
    THROW = 3
    PILE = 4


class Event(IntEnum):
    """The kinds of entry in `View.history`."""

    ATTACK = 0
    BEAT = 1
    TRANSFER = 2
    TAKE = 3
    DISCARD = 4


# The engine uses plain numbers, and has three states of its own in which nobody is asked.
LEAD, SET, DEFEND, THROW, PILE, TAKEN, BEATEN, OVER = range(8)
ATTACKED, BEAT, TRANSFERRED, TOOK, DISCARDED = range(5)
ENDINGS = ("decided", "draw", "stalemate")
DECIDED, DRAW, STALEMATE = range(3)
ALL_THROW, NEIGHBOURS_THROW, ATTACKER_THROWS = range(3)
FRESH, AFTER_FOOL, AT_FOOL = range(3)
CHOICES = {"throwers": THROWERS, "lead": LEADS, "first": FIRSTS, "next_lead": NEXT_LEADS}

GAME_MARK = 0x6475_7261_6B00
HISTORY_KEPT = 256
HISTORY_ROOM = 512


class Game(Struct):
    """Seats are numbers; sets of seats and sets of cards are bits."""

    # The bout.
    phase = Word()
    seat = Word()  # who is asked
    legal = Word()
    transfers = Word()
    attacker = Word()
    defender = Word()
    leader = Word()  # the first attacker; a transfer does not change it
    turn = Word()  # the seat that the attacker plays: their own, unless they stand in
    table = Word()
    ranks = Word()  # every card of a rank on the table
    defences = Word()  # the cards that beat
    settled = Word()  # those, and the cards that they beat
    to_beat = Word()
    waiting = Word()  # the unbeaten cards after `to_beat`, a byte each, the oldest lowest
    room = Word()

    # The round.
    drawn = Word()  # cards dealt or drawn so far
    seen = Word()  # the shown trump and every card of an earlier bout
    discards = Word()
    playing = Word()  # the seats that are not out
    takes_in_row = Word()
    bout = Word()
    ending = Word()
    fools = Word()
    events = Word()
    hands = Row(MAX_PLAYERS)
    places = Row(MAX_PLAYERS)
    decisions = Row(MAX_PLAYERS)

    # No move changes anything from here to the history.
    trumps = Word()
    mark = Word()  # tells a game from any other array
    trump_card = Word()
    noise = Word()
    points = Row(MAX_PLAYERS)
    top = Row(64)  # top[i] is the set of the first i cards of the shuffled deck, so a draw is one xor

    players = Word()
    teams = Word()
    deck = Word()
    hand = Word()
    attack_limit = Word()
    opening_limit = Word()
    throwers = Word()
    pile_on = Word()
    lead = Word()
    transfer = Word()
    stand_in = Word()
    draws = Word()
    first = Word()
    target = Word()
    next_lead = Word()
    penalties = Row(MAX_PLAYERS)

    history = Row(2 * HISTORY_ROOM)  # two words an event: its cards, then its kind and seat

    @classmethod
    def under(cls, rules: Rules) -> "Game":
        """An empty table."""
        game = cls()
        game.mark = GAME_MARK
        for name, value in rules.model_dump(exclude={"penalties"}).items():
            setattr(game, name, CHOICES[name].index(value) if name in CHOICES else value)
        game.penalties[: rules.players] = rules.penalties
        return game


GAME_WORDS = Game.size
MOVING_WORDS = Game.fields["trumps"].offset
HISTORY_START = Game.fields["history"].offset
game_in = reader(Game)


class Shape(NamedTuple):
    """The options that steer a bout. They travel by value, so LLVM can drop the code that a constant rules out."""

    players: int
    teams: bool
    stand_in: bool
    throwers: int
    lead_set: bool
    transfer: bool


@inline
def shape_of(game: Game) -> Shape:
    teams = game.teams != 0
    return Shape(game.players, teams, teams and game.stand_in != 0, game.throwers, game.lead != 0, game.transfer != 0)


@inline
def duel_shape() -> Shape:
    return Shape(2, False, False, ALL_THROW, False, False)


@inline
def teams_shape() -> Shape:
    return Shape(4, True, True, ALL_THROW, False, False)
