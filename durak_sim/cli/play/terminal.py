"""The course of a game between a person in the terminal and any players."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, redirect_stdout

from durak_sim.cli.play.coaching import coach_folder, coach_rounds
from durak_sim.cli.play.entries import ask_for_entry, moves_meant
from durak_sim.cli.play.narrator import Narrator
from durak_sim.cli.play.saved_game import SavedGame
from durak_sim.common.errors import quoted
from durak_sim.environments.game import Game
from durak_sim.game.history import start_of_bout
from durak_sim.judge.decisions import Decision
from durak_sim.players.specs import resolve
from durak_sim.records.reading import Record
from durak_sim.records.transcript import YOU
from durak_sim.records.unfinished import PERSON
from durak_sim.storage.execute import RunSettings
from durak_sim.studies.judged import usual_judge

HINT = "hint"
UNDO = "undo"
QUITTING = ("quit", "exit", "q")
ASKING_FOR_HELP = ("", "help", "?")
HINT_SEED = 0  # the default of `analyze`, so that a hint has the same values
HELP = (
    "Type a move's number, or a card such as 7S or 10♥, or take or pass.\n"
    "hint scores the moves, undo takes your last move back, and quit stops."
)


class TerminalGame:
    """A round or a match. `specs` names the player of each seat but the person's."""

    def __init__(
        self, game: Game, specs: dict[int, str], saved_games: Sequence[SavedGame], typed: Iterator[str]
    ) -> None:
        self.names = [PERSON, *(resolve(spec).name for spec in specs.values())]
        self.narrator = Narrator(self.names)
        self._specs = specs
        self._saved_games = saved_games
        self._typed = typed
        self.earlier_rounds: list[str] = []  # of a match, as lines of a record
        self._start_round(game)

    def _start_round(self, game: Game) -> None:
        self.game = game
        self._has_undone = False
        self._events_told = 0  # counted from the start of the round, with those that its history has forgotten
        self._before_your_moves: list[Game] = []

    @property
    def record_line(self) -> str:
        """The round so far."""
        keys = {"strategies": self.names} | self.game.record()
        if self._has_undone:
            keys["undone"] = True
        return json.dumps(keys)

    def _count_as_told(self, event: int) -> None:
        """Notes that all before this place in the history needs no telling."""
        self._events_told = self.game._state.forgotten + event

    def _tell_new_events(self) -> None:
        state = self.game._state
        first_new = max(self._events_told - state.forgotten, 0)
        for event in range(first_new, state.events):
            self.narrator.tell_event(state, event)
        self._count_as_told(state.events)

    def _give_hint(self) -> None:
        decision = Decision(self.game._job.rules, self.game._state)
        with closing(RunSettings().coordinator()) as coordinator:
            judge = usual_judge(coordinator, HINT_SEED)
            (valuation,) = judge.values([decision])
            is_solved = judge.solved(decision) is not None
            is_too_long = judge.is_too_long_to_solve(decision)
        self.narrator.show_scores(decision, valuation.scores, is_solved=is_solved)
        if is_too_long:
            self.narrator.say("Everyone can count every card, but the ending is too long to solve.")

    def _move_or_explain(self, entry: str) -> str | None:
        """The one move that an entry means. If there is no such move, it tells the person what to type."""
        moves = moves_meant(entry, self.game.turn.moves)
        if len(moves) == 1:
            return moves[0]
        if moves:
            self.narrator.say(f"That could be {' or '.join(moves)}. Type the move's number.")
        elif entry in ASKING_FOR_HELP:
            self.narrator.say(HELP)
        else:
            self.narrator.say(f"{quoted(entry)} is not a move here. {HELP}")
        return None

    def _ask_the_person(self) -> str | None:
        """Asks until it gets a move or UNDO. It returns None if the person leaves."""
        self.narrator.show_turn(self.game)
        while True:
            entry = ask_for_entry(self._typed)
            if entry is None or entry in QUITTING:
                return None
            if entry == HINT:
                self._give_hint()
            elif entry == UNDO:
                if self._before_your_moves:
                    return UNDO
                self.narrator.say("You have made no move to take back.")
            elif move := self._move_or_explain(entry):
                return move

    def _make(self, move: str) -> None:
        if self.game.turn.seat == YOU:
            self._before_your_moves.append(self.game.copy())
        self.game.play(move)

    def _let_another_seat_move(self) -> None:
        """Has the player of another seat move. What that player prints goes to standard error."""
        spec = self._specs[self.game.turn.seat]
        with redirect_stdout(sys.stderr):
            self._make(self.game.ask(spec))

    def _undo(self) -> None:
        self.game = self._before_your_moves.pop()
        self._has_undone = True
        self._count_as_told(self.game._state.events)
        self.narrator.say("Your last move is taken back.")

    def carry_on(self, record: Record) -> None:
        """Makes the moves of an unfinished round again. Only those of its last bout will be told."""
        for step in record.steps:
            self._make(step["move"])
        self._has_undone = record.undone
        self._count_as_told(start_of_bout(self.game._state))

    def _play_round(self) -> None:
        """Plays until the round is over, or the person leaves. The game is saved before every move, and at the end."""
        while True:
            for saved_game in self._saved_games:
                saved_game.keep(self.record_line)
            self._tell_new_events()
            if self.game.over:
                return
            if self.game.turn.seat != YOU:
                self._let_another_seat_move()
                continue
            move = self._ask_the_person()
            if move is None:
                return
            if move == UNDO:
                self._undo()
            else:
                self._make(move)

    def _go_on_to(self, next_round: Game) -> None:
        self.narrator.tell_round_of_match(self.game, self.record_line)
        self.earlier_rounds.append(self.record_line)
        self._start_round(next_round)
        for saved_game in self._saved_games:
            saved_game.start_next_round()
        self.narrator.tell_start_of_round(next_round)

    @property
    def _is_a_match(self) -> bool:
        return self.game.points is not None

    def play(self) -> None:
        """Plays until the round or its whole match is over, or the person leaves."""
        self._play_round()
        while self.game.over and self._is_a_match:
            next_round = self.game.next_round()
            if next_round is None:
                return
            self._go_on_to(next_round)
            self._play_round()

    def sum_up(self, out: str | None) -> None:
        """Tells the result and the mistakes. With a folder, the finding is about all the games in it."""
        rounds = [*self.earlier_rounds, self.record_line]
        self.narrator.tell_result(self.game, rounds)
        self.narrator.say("\nLooking for your mistakes …")
        result = coach_rounds(rounds) if out is None else coach_folder(out)
        mistakes = [mistake for mistake in result._mistakes if mistake.game.record_line in rounds]
        self.narrator.show_mistakes(mistakes, result.finding, in_match=self._is_a_match)
