"""`play`: a person against any players, in the terminal."""

import io
import json
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, redirect_stdout, suppress

from durak_sim.cli.play.coaching import coached
from durak_sim.cli.play.saved_game import SavedGame
from durak_sim.common.errors import InputError, quoted
from durak_sim.common.values import BUILT_IN_PREFIX
from durak_sim.common.wording import label, plural, printable
from durak_sim.environments.game import Game
from durak_sim.game.history import cards_in, kind_of, seat_in, start_of_bout
from durak_sim.game.notation import parse_card, show, tidy_move
from durak_sim.game.state import Event
from durak_sim.judge.decisions import Decision
from durak_sim.players.specs import resolve
from durak_sim.records.drawing import table_in_lines
from durak_sim.records.frames import ending_in_words, frame_of_game, place_in_words
from durak_sim.records.matches import match_score, score_in_words
from durak_sim.records.reading import Record
from durak_sim.records.transcript import YOU
from durak_sim.records.unfinished import PERSON
from durak_sim.report.terminal import say
from durak_sim.report.text import PERCENT, interval
from durak_sim.storage.execute import RunSettings
from durak_sim.studies.judged import usual_judge
from durak_sim.studies.options import JUDGE
from durak_sim.views.turn import Turn

MISTAKES_SHOWN = 3
UNDO = "undo"
LONGEST_ENTRY = 200
MOVES_A_LINE = 4
HELP = (
    "Type a move's number, or a card such as 7S or 10♥, or take or pass.\n"
    "hint scores the moves, undo takes your last move back, and quit stops."
)
_DOINGS = {"attack": "plays", "beat": "beats with", "transfer": "transfers with", "show": "shows", "take": "takes"}


def typed_lines() -> Iterator[str]:
    """The lines of standard input. Piped moves may have any encoding that a file may have."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        piped = None if sys.stdin.isatty() else json.detect_encoding(sys.stdin.buffer.peek(4))
        sys.stdin.reconfigure(encoding=piped, errors="replace", newline=None)
    yield from iter(sys.stdin.readline, "") if sys.stdin else ()


class TerminalGame:
    def __init__(
        self, game: Game, specs: dict[int, str], saved_games: Sequence[SavedGame], typed: Iterator[str]
    ) -> None:
        self.game = game
        self.specs = specs
        self.saved_games = saved_games
        self.undone = False
        self.names = [PERSON, *(resolve(spec).name for spec in specs.values())]
        self._told = 0
        self._typed = typed
        self._before: list[Game] = []  # each of the person's moves in this round
        self.earlier_rounds: list[str] = []  # of a match, as lines of a record

    def say(self, text: str = "") -> None:
        say(text, map(label, self.names))

    def who(self, seat: int) -> str:
        return "You" if seat == YOU else f"{label(self.names[seat], 24)} (seat {seat})"

    @property
    def line(self) -> str:
        return json.dumps({"strategies": self.names} | self.game.record() | ({"undone": True} if self.undone else {}))

    def tell_events(self) -> None:
        state = self.game._state
        for event in range(max(self._told - state.forgotten, 0), state.events):
            seat = seat_in(state, event)
            kind = Event(kind_of(state, event))
            cards = show(cards_in(state, event))
            if kind == Event.DISCARD:
                self.say(f"  Beaten off: {cards}.")
            elif seat != YOU or kind == Event.TAKE:
                doing = "take" if seat == YOU else _DOINGS[kind.name.lower()]
                self.say(f"  {self.who(seat)} {doing} {cards}.")
        self._told = state.events + state.forgotten

    def show_turn(self, turn: Turn) -> None:
        self.say()
        for line in table_in_lines(frame_of_game(self.game._state), True, self.who):
            self.say(line)
        task = {"lead": "Your lead:", "set": "Add to your lead?", "defend": "Your defence:", "throw": "Throw in?"}
        self.say(task.get(turn.phase, "The defender takes. Pile on?"))
        choices = [f"{f'[{number}]':>4} {move}".ljust(18) for number, move in enumerate(turn.moves, 1)]
        for start in range(0, len(choices), MOVES_A_LINE):
            self.say("".join(choices[start : start + MOVES_A_LINE]).rstrip())

    def hint(self) -> None:
        decision = Decision(self.game._job.rules, self.game._state)
        policy = JUDGE.removeprefix(BUILT_IN_PREFIX)
        with closing(RunSettings().coordinator()) as coordinator:
            judge = usual_judge(coordinator, 0)
            ((scores, _),) = judge.values([decision])
            is_solved = judge.solved(decision)
        for move, score in sorted(zip(decision.moves, scores, strict=True), key=lambda pair: -pair[1].mean):
            self.say(f"  {decision.name(move):<12} {interval(score, PERCENT)}")
        scored = "match" if decision.game.in_match else "round"
        players = "both play their best" if is_solved else f"{policy} plays on"
        self.say(f"These are your scores in the {scored} if {players} from here.")

    def your_move(self, turn: Turn) -> str | None:
        """A move or UNDO, or None if the person leaves."""
        self.show_turn(turn)
        while True:
            print("> ", end="", flush=True)
            typed_line = next(self._typed, "")
            entry = typed_line.strip().lower()[:LONGEST_ENTRY]
            if not typed_line or not sys.stdin.isatty():
                print(printable(entry))
            if not typed_line or entry in ("quit", "exit", "q"):
                return None
            if entry == "hint":
                self.hint()
            elif entry == UNDO:
                if self._before:
                    return UNDO
                self.say("You have made no move to take back.")
            elif len(moves := _meant(entry, turn.moves)) == 1:
                return moves[0]
            elif moves:
                self.say(f"That could be {' or '.join(moves)}. Type the move's number.")
            else:
                self.say(HELP if entry in ("", "help", "?") else f"{quoted(entry)} is not a move here. {HELP}")

    def make(self, move: str) -> None:
        if self.game.turn.seat == YOU:
            self._before.append(self.game.copy())
        self.game.play(move)

    def carry_on(self, record: Record) -> None:
        for step in record.steps:
            self.make(step["move"])
        self.undone, self._told = record.undone, start_of_bout(self.game._state) + self.game._state.forgotten

    def undo(self) -> None:
        self.game = self._before.pop()
        self.undone = True
        self._told = self.game._state.events + self.game._state.forgotten
        self.say("Your last move is taken back.")

    def play(self) -> None:
        while True:
            for saved_game in self.saved_games:
                saved_game.keep(self.line)
            self.tell_events()
            if self.game.over:
                if not self.next_round():
                    return
                continue
            if (turn := self.game.turn).seat != YOU:
                with redirect_stdout(sys.stderr):
                    self.make(self.game.ask(self.specs[turn.seat]))
            elif (move := self.your_move(turn)) is None:
                return
            else:
                self.undo() if move == UNDO else self.make(move)

    def tell_places(self, verdict: str) -> None:
        state = self.game._state
        points = self.game.points
        self.say(f"\n{verdict}{ending_in_words(state, YOU)}")
        for seat in range(len(self.names)):
            penalty = f", and so {plural(points[seat], 'penalty point')} in all" if points else ""
            self.say(f"  {self.who(seat)}: {place_in_words(state, seat)}{penalty}")

    def next_round(self) -> bool:
        """Goes on to the next round, if the game is a match that is not over."""
        if self.game.points is None or not (following := self.game.next_round()):
            return False
        self.tell_places("")
        self.earlier_rounds.append(self.line)
        self.game = following
        self.undone = False
        self._told = 0
        self._before = []
        for saved_game in self.saved_games:
            saved_game.next_round()
        self.say(f"\nRound {following.turn.round} begins at {self.score}.")
        return True

    @property
    def score(self) -> str:
        return score_in_words(self.game.points or (), self.game._job.rules.teams, YOU)

    def sum_up(self, out: str | None) -> None:
        in_match = self.game.points is not None
        score = match_score(self.game._state, YOU) if in_match else (self.game.scores or [])[YOU]
        verdict = "You win" if score == 1 else "You lose" if score == 0 else f"You score {score:.0%}"
        self.tell_places("" if in_match else f"{verdict}. ")
        if in_match:
            self.say(f"\nThe match ends at {self.score}. {'It is level' if score == 0.5 else verdict}.")
        self.say("\nLooking for your mistakes …")
        result = coached(lines := [*self.earlier_rounds, self.line], out)
        own = [one for one in result._mistakes if one.game.line in lines]
        for position in (
            one.position(f"Round {one.game.record.round}, step" if in_match else "Step") for one in own[:MISTAKES_SHOWN]
        ):
            self.say(f"\n{position.title}. {position.text}")
            for line in table_in_lines(position.frame, True, self.who):
                self.say(f"  {line}")
        self.say(f"\n{result.finding}" if own else f"None of your moves was clearly a mistake. {result.finding}")


def _meant(entry: str, moves: Sequence[str]) -> list[str]:
    if re.fullmatch(r"[0-9]{1,3}", entry):
        return list(moves[int(entry) - 1 : int(entry)]) if int(entry) else []
    with suppress(InputError):
        return [move for move in moves if move == tidy_move(entry)]
    with suppress(InputError):
        return [move for move in moves if move.endswith(f" {show(parse_card(entry))}")]
    return []
