"""`play`: a person against any players, in the terminal."""

import io
import json
import re
import secrets
import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

from durak_sim.background import interruptibly
from durak_sim.environments.game import Game
from durak_sim.errors import InputError, quoted
from durak_sim.files import encoding_of, user_path, write_file, writing_to
from durak_sim.game.history import cards_in, kind_of, seat_in
from durak_sim.game.state import Event
from durak_sim.notation import parse_card, show, tidy_move
from durak_sim.players.specs import resolve
from durak_sim.records.frames import ending_in_words, place_in_words
from durak_sim.records.transcript import YOU
from durak_sim.report.page import Page
from durak_sim.report.suits import for_screen
from durak_sim.report.text import PERCENT, interval
from durak_sim.rules import make_rules
from durak_sim.studies.options import AnalyzeOptions
from durak_sim.values import MAX_COUNT, MAX_SEED, assignment, named_whole
from durak_sim.views.turn import Turn
from durak_sim.wording import label, plural, printable

ADVISER = "master"
HINT_SAMPLES, REVIEW_SAMPLES, MISTAKES_SHOWN = 1500, 500, 3
GAMES_FILE = "games.jsonl"
LONGEST_ENTRY, MOVES_A_LINE = 200, 4
HELP = "Type a move's number, or a card such as 7S or 10♥, or take or pass.\nhint scores the moves, and quit stops."
_DOINGS = {"attack": "plays", "beat": "beats with", "transfer": "transfers with", "show": "shows", "take": "takes"}


class _Keeper:
    """Adds one game to a record, and writes it again after every move, so that nothing is lost however it ends."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with writing_to(path):
            earlier = path.read_bytes() if path.exists() else b""
        if earlier.strip() and not all(
            line.startswith(b"{") and line.endswith(b"}") for line in earlier.strip().splitlines()
        ):
            raise InputError(f"{path} is in the way, and is not a record to add to. Choose another file.")
        self._earlier = earlier.rstrip() + b"\n" if earlier.strip() else b""
        self.number = self._earlier.count(b"\n") + 1

    def keep(self, line: str) -> None:
        with writing_to(self.path):
            write_file(self.path.resolve(), self._earlier + line.encode() + b"\n")


def _typed_lines() -> Iterator[str]:
    """Piped moves may have any encoding that a file may have."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        piped = None if sys.stdin.isatty() else encoding_of(sys.stdin.buffer.peek(4))
        sys.stdin.reconfigure(encoding=piped, errors="replace", newline=None)
    yield from iter(sys.stdin.readline, "") if sys.stdin else ()


class _Sitting:
    def __init__(self, game: Game, specs: dict[int, str], keepers: Sequence[_Keeper]) -> None:
        self.game, self.specs, self.keepers = game, specs, keepers
        self.names = ["you", *(resolve(spec).name for spec in specs.values())]
        self._told, self._typed = 0, _typed_lines()

    def say(self, text: str = "") -> None:
        print(for_screen(printable(text), sys.stdout, map(label, self.names)), flush=True)

    def who(self, seat: int) -> str:
        return "You" if seat == YOU else f"{label(self.names[seat], 24)} (seat {seat})"

    @property
    def line(self) -> str:
        return json.dumps({"strategies": self.names} | self.game.record())

    def tell_events(self) -> None:
        state = self.game._state
        for event in range(max(self._told - state.forgotten, 0), state.events):
            seat, kind, cards = seat_in(state, event), Event(kind_of(state, event)), show(cards_in(state, event))
            if kind == Event.DISCARD:
                self.say(f"  Beaten off: {cards}.")
            elif seat != YOU or kind == Event.TAKE:
                doing = "take" if seat == YOU else _DOINGS[kind.name.lower()]
                self.say(f"  {self.who(seat)} {doing} {cards}.")
        self._told = state.events + state.forgotten

    def show_turn(self, turn: Turn) -> None:
        self.say(f"\nBout {turn.bout + 1}. Trump: {turn.trump}. Stock: {turn.stock}.")
        for seat, cards in list(enumerate(turn.counts))[1:]:
            roles = {turn.attacker: ["attacks"], turn.defender: ["defends"]}.get(seat, [])
            facts = [plural(cards, "card"), *roles, *(["your partner"] if seat in turn.allies else [])]
            known = f"; known to hold {' '.join(turn.known[seat])}" if turn.known[seat] else ""
            self.say(f"{self.who(seat)}: {', '.join(facts)}{known}")
        table = ("/".join(filter(None, pair.values())) for pair in turn.table)
        self.say(f"Table: {'  '.join(table) or 'empty'}")
        self.say(f"Your hand: {' '.join(sorted(turn.hand, key=lambda card: card[1] == turn.trump[1]))}")
        task = {"lead": "Your lead:", "set": "Add to your lead?", "defend": "Your defence:", "throw": "Throw in?"}
        self.say(task.get(turn.phase, "The defender takes. Pile on?"))
        choices = [f"{f'[{number}]':>4} {move}".ljust(18) for number, move in enumerate(turn.moves, 1)]
        for start in range(0, len(choices), MOVES_A_LINE):
            self.say("".join(choices[start : start + MOVES_A_LINE]).rstrip())

    def analysis(self, samples: int) -> Any:
        from durak_sim.studies.analyze import Analyze
        from durak_sim.workflow.execute import RunSettings, execute
        from durak_sim.workflow.plans import Plan

        kept = self.keepers[-1] if self.keepers else None
        where: dict[str, Any] = {"file": kept.path.as_posix(), "game": kept.number} if kept else {}
        options = AnalyzeOptions(line=self.line, seat=YOU, samples=samples, **where)
        return execute(Plan([Analyze(options, self.game._job.rules, [resolve(ADVISER)], [])]), RunSettings())

    def hint(self) -> None:
        found = self.analysis(HINT_SAMPLES).to_dict()
        for row in found["moves"]:
            self.say(f"  {row['move']:<12} {interval(tuple(row['score'].values()), PERCENT)}")
        self.say(
            "These scores are exact." if found["exact"] else f"These are the scores if {ADVISER} plays on from here."
        )

    def your_move(self, turn: Turn) -> str | None:
        """None if the person leaves."""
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
            elif len(moves := _meant(entry, turn.moves)) == 1:
                return moves[0]
            elif moves:
                self.say(f"That could be {' or '.join(moves)}. Type the move's number.")
            else:
                self.say(HELP if entry in ("", "help", "?") else f"{quoted(entry)} is not a move here. {HELP}")

    def play(self) -> None:
        game = self.game
        while True:
            for keeper in self.keepers:
                keeper.keep(self.line)
            self.tell_events()
            if game.over:
                return
            if (turn := game.turn).seat != YOU:
                with redirect_stdout(sys.stderr):
                    game.play(game.ask(self.specs[turn.seat]))
            elif move := self.your_move(turn):
                game.play(move)
            else:
                return

    def sum_up(self) -> Page:
        state, score = self.game._state, (self.game.scores or [])[YOU]
        verdict = "You win." if score == 1 else "You lose." if score == 0 else f"You score {score:.0%}."
        self.say(f"\n{verdict} {ending_in_words(state)}")
        for seat in range(len(self.names)):
            self.say(f"  {self.who(seat)}: {place_in_words(state, seat)}")
        self.say("\nLooking for your mistakes …")
        page: Page = self.analysis(REVIEW_SAMPLES)._pages[0]
        for position in page.positions[:MISTAKES_SHOWN]:
            self.say(f"\n{position.title}. {position.text.replace('It chose', 'You chose')}\n{position.words}")
        if not page.positions:
            self.say("None of your moves was clearly a mistake.")
        return page


def _meant(entry: str, moves: Sequence[str]) -> list[str]:
    if re.fullmatch(r"[0-9]{1,3}", entry):
        return list(moves[int(entry) - 1 : int(entry)]) if int(entry) else []
    with suppress(InputError):
        return [move for move in moves if move == tidy_move(entry)]
    with suppress(InputError):
        return [move for move in moves if move.endswith(f" {show(parse_card(entry))}")]
    return []


def play_a_round(
    specs: list[str],
    preset: str | None,
    changes: list[str],
    seed: str | None,
    number: str,
    record: str | None,
    out: str | None,
) -> None:
    specs = specs or [ADVISER]
    rules = make_rules(preset or {"preset": "classic", "players": len(specs) + 1}, dict(map(assignment, changes)))
    if len(specs) >= rules.players:
        raise InputError(
            f"{len(specs)} opponents are too many for {rules.players} seats. Try --set players={len(specs) + 1}."
        )
    if "" in (record, out):
        raise InputError("--record and --out need a name.")
    at_terminal = bool(sys.stdin and sys.stdin.isatty())
    chosen = named_whole("seed", secrets.randbelow(10**6) if seed is None and at_terminal else seed or 0, 0, MAX_SEED)
    if out:
        from durak_sim.workflow.viewing import game_page, page_path, write_page

        page_path(out, False)
    paths = [user_path(path) for path in (record, out and Path(out, GAMES_FILE)) if path]
    seats = {seat: specs[(seat - 1) % len(specs)] for seat in range(1, rules.players)}
    with redirect_stdout(sys.stderr):
        game = interruptibly(lambda: Game(rules, chosen, named_whole("game", number, 1, MAX_COUNT)))
        sitting, page = _Sitting(game, seats, list(map(_Keeper, paths))), None
    sitting.say(f"Rules: {rules}. Seed {chosen}, game {number}. You are seat {YOU}.\n{HELP}\n")
    try:
        sitting.play()
        page = sitting.sum_up() if game.over else None
    finally:
        if not game.over:
            sitting.say("\nThe game is unfinished.")
        for keeper in sitting.keepers:
            keeper.keep(sitting.line)
            print(printable(f"It is game {keeper.number} of {keeper.path}."), file=sys.stderr)
        if out:
            print(
                printable(f"Open {write_page(out, page or game_page('Your game', sitting.line), False)}"),
                file=sys.stderr,
            )
