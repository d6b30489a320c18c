"""The state of a round: one flat array of integers, with the rules inside it."""

from enum import IntEnum

from durak_sim.common.values import MAX_PLAYERS
from durak_sim.game.notation import Cards
from durak_sim.game.rule_fields import RuleFields, store_rules
from durak_sim.native.jit import dual
from durak_sim.native.structs import Inner, Row, Scalar, Struct, reader
from durak_sim.rules import Rules


class Phase(IntEnum):
    """What a player is asked for: to LEAD a bout, to add to a SET of one rank, to DEFEND, to THROW in, or to PILE on.

    >>> make_view(hand="9S", trump="AH", table="8S").phase == Phase.DEFEND
    True
    """

    LEAD = 0
    SET = 1
    DEFEND = 2
    THROW = 3
    PILE = 4


class Event(IntEnum):
    """The kinds of entry in `View.history`.

    >>> Event(make_view(hand="9S", trump="AH", table="8S").history[-1].kind).name
    'ATTACK'
    """

    ATTACK = 0
    BEAT = 1
    TRANSFER = 2
    TAKE = 3
    DISCARD = 4
    SHOW = 5


class Ending(IntEnum):
    DECIDED = 0
    DRAW = 1
    STALEMATE = 2


# Compiled code uses plain numbers. It has three more phases, in which nobody is asked.
LEAD, SET, DEFEND, THROW, PILE = map(int, Phase)
TAKEN, BEATEN, OVER = range(len(Phase), len(Phase) + 3)
ATTACKED, BEAT, TRANSFERRED, TOOK, DISCARDED, SHOWED = map(int, Event)
DECIDED, DRAW, STALEMATE = map(int, Ending)
ENDINGS = tuple(ending.name.lower() for ending in Ending)

GAME_MARK = 0x6475_7261_6B00
EVENT_SIZE = 2
HISTORY_ROOM = 576  # events


class GameState(Struct):
    """Seats are numbers; sets of seats and sets of cards are bits."""

    # The bout.
    phase = Scalar()
    seat = Scalar()  # who is asked
    legal = Scalar()  # the cards that can attack or beat now
    transfers = Scalar()
    shows = Scalar()  # the trump that the defender may show
    attacker = Scalar()
    defender = Scalar()
    leader = Scalar()  # the first attacker; a transfer does not change it
    turn = Scalar()  # the seat that the attacker plays: their own, unless they stand in
    table = Scalar()
    ranks = Scalar()  # every card of a rank on the table
    defences = Scalar()  # the cards that beat
    settled = Scalar()  # those, and the cards that they beat
    to_beat = Scalar()
    waiting = Scalar()  # the unbeaten cards after `to_beat`, a byte each, the oldest lowest
    room = Scalar()  # attack cards that may still be added
    shown = Scalar()  # the trump that has been shown in this bout

    # The round.
    drawn = Scalar()  # cards dealt or drawn so far
    seen = Scalar()  # the trump card, every card of an earlier bout, and any trump shown
    discards = Scalar()
    playing = Scalar()  # the seats that are not out
    takes_in_row = Scalar()
    bout = Scalar()
    ending = Scalar()
    fools = Scalar()
    events = Scalar()
    forgotten = Scalar()  # events that have been cut from the history
    hands = Row(MAX_PLAYERS)
    places = Row(MAX_PLAYERS)
    laid_last = Row(MAX_PLAYERS)  # when each seat laid its last card, as a number that grows through the round

    # The solver does not take back anything from here on.
    trumps = Scalar()
    mark = Scalar()  # tells a game from any other array
    trump_card = Scalar()
    guessed = Scalar()  # in a typed position, the discards that were not given
    noise = Scalar()
    decisions = Row(MAX_PLAYERS)
    in_match = Scalar()
    rounds_over = Scalar()  # of the match
    points = Row(MAX_PLAYERS)
    top = Row(64)  # top[i] is the set of the first i cards of the shuffled deck, so a draw is one xor

    rules = Inner(RuleFields)

    history = Row(EVENT_SIZE * HISTORY_ROOM)

    @classmethod
    def under(cls, rules: Rules) -> "GameState":
        """A game that has not been dealt."""
        game = cls()
        game.mark = GAME_MARK
        store_rules(game.rules, rules)
        return game

    def copy(self) -> "GameState":
        return GameState(self.array.copy())


GAME_SIZE = GameState.size
MOVING_SIZE = GameState.fields["trumps"].offset
HISTORY_START = GameState.fields["history"].offset
game_in = reader(GameState)


@dual
def stock_size(game: GameState) -> int:
    return game.rules.deck - game.drawn


@dual
def stock_cards(game: GameState) -> Cards:
    return game.top[game.rules.deck] ^ game.top[game.drawn]
