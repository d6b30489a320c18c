"""The passes and takes that the engine makes without asking. A record may write them out, or leave them out."""

from dataclasses import dataclass

from durak_sim.game.bout import leads_sets
from durak_sim.game.history import seat_in
from durak_sim.game.notation import PASS, SHOW, TRANSFER, Move
from durak_sim.game.seats import among, left_of, side_of
from durak_sim.game.state import DEFEND, LEAD, OVER, PILE, SET, THROW, GameState
from durak_sim.records.ordering import ends_with_take
from durak_sim.records.reading import Step

FORCIBLE_MOVES = ("pass", "take")


@dataclass(slots=True)
class LastMove:
    """A move that has been made, and how the game stood before it."""

    move: Move
    phase: int
    seat: int
    attacker: int
    bout: int
    # The forced steps after the move that the record may still write out. None until they are first needed.
    forced: list[Step] | None = None

    def tick_off_if_forced(self, game: GameState, step: Step) -> bool:
        """Returns whether `step` is a pass or take that was forced between this move and the position `game`.

        If so, it and the forced steps before it are removed from `forced`, so that they cannot match again.
        """
        if step.get("legal") not in (None, [], [step["move"]]):  # the record says that there was a choice
            return False
        if self.forced is None:
            self.forced = _forced_steps(self, game)
        written = Step(seat=step["seat"], move=step["move"])
        if written not in self.forced:
            return False
        del self.forced[: self.forced.index(written) + 1]
        return True


def _forced_steps(last: LastMove, game: GameState) -> list[Step]:
    """The passes and the take that nobody was asked for between a move and this position, in their order."""
    is_bout_over = game.bout != last.bout
    if is_bout_over:
        last_event = game.events - 1
        defender = seat_in(game, last_event)
        has_given_up = ends_with_take(game)
    else:
        defender = game.defender
        has_given_up = game.phase == PILE

    steps = []
    has_led_a_card = last.move != PASS and last.phase in (LEAD, SET)
    if has_led_a_card and leads_sets(game) and game.phase != SET:
        steps.append(Step(seat=last.seat, move="pass"))  # the leader could add nothing to the set
    chose_to_take = last.move == PASS and last.phase == DEFEND
    if has_given_up and last.phase != PILE and not chose_to_take:
        steps.append(Step(seat=defender, move="take"))
    if is_bout_over or game.phase in (THROW, PILE):
        for seat in _seats_passed_over(last, game, is_bout_over):
            if not among(side_of(game, seat), defender):
                steps.append(Step(seat=seat, move="pass"))
    return steps


def _seats_passed_over(last: LastMove, game: GameState, is_bout_over: bool) -> list[int]:
    """The seats whose turn to throw in has gone by since the move. The turn goes round from the attacker."""
    attacker = last.seat if last.move & (TRANSFER | SHOW) else last.attacker
    seats = [left_of(game, attacker, steps) for steps in range(game.rules.players)]
    has_thrower_passed = last.move == PASS and last.phase in (THROW, PILE)
    start = seats.index(last.seat) + 1 if has_thrower_passed else 0
    stop = len(seats) if is_bout_over else seats.index(game.seat)
    passed_over = seats[start:stop]
    if game.phase == OVER:
        return [seat for seat in passed_over if game.hands[seat]]
    return passed_over
