"""What `play` prints: the moves of the others, the table, hints, results and mistakes."""

import textwrap
from collections.abc import Sequence

from durak_sim.common.values import BUILT_IN_PREFIX
from durak_sim.common.wording import label, plural
from durak_sim.environments.game import Game
from durak_sim.game.history import cards_in, kind_of, seat_in
from durak_sim.game.notation import show
from durak_sim.game.state import Event, GameState
from durak_sim.judge.decisions import Decision
from durak_sim.records.drawing import table_in_lines
from durak_sim.records.frames import Frame, ending_in_words, frame_of_game, place_in_words
from durak_sim.records.reading import parse_record
from durak_sim.records.replay import checked_end
from durak_sim.records.scoreboard import RoundResult, Scoreboard
from durak_sim.records.transcript import YOU
from durak_sim.report.terminal import WIDTH_WITH_CARDS, say
from durak_sim.report.text import PERCENT, interval
from durak_sim.stats.estimates import Estimate
from durak_sim.studies.coach.mistakes import Mistake
from durak_sim.studies.coach.sentences import LOST, WON
from durak_sim.studies.options import JUDGE

MISTAKES_SHOWN = 3  # the costliest ones
LONGEST_NAME = 24  # characters of a player's name
MOVES_A_LINE = 4  # with CHOICE_WIDTH, they fit a terminal of 80 columns
CHOICE_WIDTH = 18  # characters for a move with its number

VERBS = {
    Event.ATTACK: "plays",
    Event.BEAT: "beats with",
    Event.TRANSFER: "transfers with",
    Event.SHOW: "shows",
    Event.TAKE: "takes",
}
QUESTIONS = {  # by phase
    "lead": "Your lead:",
    "set": "Add to your lead?",
    "defend": "Your defence:",
    "throw": "Throw in?",
    "pile": "The defender takes. Pile on?",
}


def _score_in_words(score: float | None) -> str:
    if score == WON:
        return "You win"
    if score == LOST:
        return "You lose"
    return f"You score {score:.0%}"


def _scoreboard(rounds: Sequence[str]) -> Scoreboard:
    records = [parse_record(line) for line in rounds]
    results = [RoundResult.of(record, checked_end(record)) for record in records]
    return Scoreboard(results, records[0], YOU, you=True)


class Narrator:
    """Speaks to the person. `names` has the player of each seat."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names

    def say(self, text: str = "") -> None:
        say(text, [label(name) for name in self._names])

    def _say_in_lines(self, paragraph: str, later_indent: str = "") -> None:
        self.say(textwrap.fill(paragraph, WIDTH_WITH_CARDS, subsequent_indent=later_indent, break_on_hyphens=False))

    def _who(self, seat: int) -> str:
        if seat == YOU:
            return "You"
        return f"{label(self._names[seat], LONGEST_NAME)} (seat {seat})"

    def _table_in_lines(self, frame: Frame) -> list[str]:
        return table_in_lines(frame, you=True, who=self._who)

    def tell_event(self, state: GameState, event: int) -> None:
        """Tells one entry of the history, unless it is a card that the person has played."""
        seat = seat_in(state, event)
        kind = Event(kind_of(state, event))
        cards = show(cards_in(state, event))
        if kind == Event.DISCARD:
            self.say(f"  Beaten off: {cards}.")
        elif seat != YOU:
            self.say(f"  {self._who(seat)} {VERBS[kind]} {cards}.")
        elif kind == Event.TAKE:
            self.say(f"  You take {cards}.")

    def show_turn(self, game: Game) -> None:
        """Shows the table, and the person's moves with their numbers."""
        turn = game.turn
        self.say()
        for line in self._table_in_lines(frame_of_game(game._state)):
            self._say_in_lines(line, later_indent="  ")
        self.say(QUESTIONS[turn.phase])
        choices = []
        for number, move in enumerate(turn.moves, 1):
            in_brackets = f"[{number}]"
            choices.append(f"{in_brackets:>4} {move}".ljust(CHOICE_WIDTH))
        for start in range(0, len(choices), MOVES_A_LINE):
            line = "".join(choices[start : start + MOVES_A_LINE])
            self.say(line.rstrip())

    def show_scores(self, decision: Decision, scores: Sequence[Estimate], *, is_solved: bool) -> None:
        """Lists the moves of a decision, best first."""
        score_of = dict(zip(decision.moves, scores, strict=True))
        for move in sorted(score_of, key=lambda move: -score_of[move].mean):
            self.say(f"  {decision.name(move):<12} {interval(score_of[move], PERCENT)}")
        unit = "match" if decision.game.in_match else "round"
        policy = JUDGE.removeprefix(BUILT_IN_PREFIX)
        condition = "both sides play their best" if is_solved else f"{policy} plays on"
        self.say(f"These are your scores in the {unit} if {condition} from here.")

    def tell_places(self, game: Game, first_words: str = "") -> None:
        """Tells how a finished round ended, and how it did for each seat."""
        state = game._state
        points = game.points
        self.say(f"\n{first_words}{ending_in_words(state, YOU)}")
        for seat in range(len(self._names)):
            line = f"  {self._who(seat)}: {place_in_words(state, seat)}"
            if points:
                line += f", and so {plural(points[seat], 'penalty point')} in all"
            self.say(line)

    def tell_round_of_match(self, game: Game, record_line: str) -> None:
        """Tells how a round has ended, and the score after it."""
        self.tell_places(game)
        number, points, score = _scoreboard([record_line]).rows()[0]
        self.say(f"Round {number} ends {points} in penalty points, so the match stands at {score}.")

    def tell_start_of_round(self, game: Game) -> None:
        self.say(f"\nRound {game.turn.round} begins.")

    def tell_result(self, game: Game, rounds: Sequence[str]) -> None:
        """Tells how a single round or a whole match has ended. `rounds` are lines of a record."""
        if game.points is None:
            assert game.scores is not None
            self.tell_places(game, f"{_score_in_words(game.scores[YOU])}. ")
            return
        self.tell_places(game)
        board = _scoreboard(rounds)
        self.say(f"\n{board.result}\n{board.order}")
        for number, points, score in board.rows():
            self.say(f"  Round {number}: {points}, in all {score}")

    def show_mistakes(self, mistakes: Sequence[Mistake], finding: str, *, in_match: bool) -> None:
        """Shows the costliest mistakes, and then the coach's finding."""
        if not mistakes:
            self._say_in_lines(f"None of your moves here was clearly a mistake. {finding}")
            return
        for mistake in mistakes[:MISTAKES_SHOWN]:
            before_the_step = f"Round {mistake.game.record.round}, step" if in_match else "Step"
            position = mistake.position(before_the_step)
            self.say()
            self._say_in_lines(f"{position.title}. {position.text}")
            for line in self._table_in_lines(position.frame):
                self._say_in_lines(f"  {line}", later_indent="    ")
        self.say()
        self._say_in_lines(finding)
