"""How `play` begins: who sits where, and whether an unfinished game is carried on."""

import secrets
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

from durak_sim.cli.play.coaching import write_games_page
from durak_sim.cli.play.saved_game import GAMES_FILE, SavedGame, Unfinished
from durak_sim.cli.play.terminal import HELP, TerminalGame, typed_lines
from durak_sim.common.background import interruptibly
from durak_sim.common.errors import InputError
from durak_sim.common.files import user_path
from durak_sim.common.values import MAX_COUNT, MAX_SEED, assignment, named_whole, word
from durak_sim.common.wording import printable
from durak_sim.environments.game import Game
from durak_sim.players.entrant import Entrant
from durak_sim.players.teams import resolve_side
from durak_sim.records.transcript import YOU
from durak_sim.report.game_page import page_path
from durak_sim.rules import Rules, make_rules
from durak_sim.studies.options import JUDGE


def _to_carry_on(saved_game: SavedGame | None, resume: bool, typed: Iterator[str], is_free: bool) -> Unfinished | None:
    """The unfinished game to carry on. It is offered only at a terminal, and if no game was chosen."""
    unfinished = saved_game.unfinished() if saved_game else None
    if not (saved_game and unfinished):
        if resume:
            raise InputError("--resume needs --out or --record, with a last game that is unfinished.")
        return None
    if resume:
        return unfinished
    about = f"Game {saved_game.number - 1} of {saved_game.path} is unfinished."
    if not (is_free and sys.stdin and sys.stdin.isatty()):
        print(printable(f"{about} Another one starts, since --resume is not given."), file=sys.stderr)
        return None
    print(printable(f"{about} Carry it on? [Y/n] "), end="", flush=True)
    return unfinished if next(typed, "n").strip().lower() in ("", "y", "yes") else None


def _seated(specs: list[str], partner: str | None, rules: Rules) -> dict[int, str]:
    """The spec for each other seat. They fill them in turn, or only the opponents' if a partner or a team is named."""
    sides = [resolve_side(spec) for spec in specs]
    if partner is None and not any(side.members for side in sides):
        if len(specs) >= rules.players:
            raise InputError(
                f"{len(specs)} opponents are too many for {rules.players} seats. Try --set players={len(specs) + 1}."
            )
        return {seat: specs[(seat - 1) % len(specs)] for seat in range(1, rules.players)}
    if not rules.teams:
        raise InputError(f"the rules {rules} have no teams, and so no partners. Use --rules teams.")
    opponents = sides[0].seated(rules) if len(sides) == 1 else Entrant.of_team(sides).seated(rules)
    return {
        seat: str(opponents[seat // 2].argument) if seat % 2 else partner or JUDGE for seat in range(1, rules.players)
    }


def _round_of(earlier: Unfinished) -> Game:
    """Its deal. Who led it tells which of the last round's players was the fool."""
    record = earlier.record
    first = Game(record.rules, earlier.seed, earlier.number)
    if not record.in_match:
        return first
    rounds = (first._another(record.points, record.round, 1 << seat >> 1) for seat in range(record.rules.players + 1))
    return next((game for game in rounds if game.record()["attacker"] == record.attacker), first)


def play_a_game(
    specs: list[str],
    partner: str | None,
    unit: str | None,
    preset: str | None,
    changes: list[str],
    seed: str | None,
    number: str,
    record: str | None,
    out: str | None,
    resume: bool,
) -> None:
    if "" in (record, out):
        raise InputError("--record and --out need a name.")
    is_free = not (preset or changes or seed or unit or number != "1")
    if resume and not is_free:
        raise InputError("an unfinished game has its own rules and deal. With --resume, name only its opponents.")
    if out:
        page_path(out, False)
    saved_games = [SavedGame(user_path(path)) for path in (record, out and Path(out, GAMES_FILE)) if path]
    typed = typed_lines()
    at_terminal = bool(sys.stdin and sys.stdin.isatty())
    if earlier := _to_carry_on(saved_games[-1] if saved_games else None, resume, typed, is_free):
        specs = earlier.opponents(specs)
        rules = earlier.record.rules
        chosen = earlier.seed
        number = str(earlier.number)
    else:
        specs = specs or [JUDGE]
        unit = word(unit or "round", ("round", "match"), "unit")
        has_teams = unit == "match" or partner is not None or any(resolve_side(spec).members for spec in specs)
        usual = "teams" if has_teams else {"preset": "classic", "players": len(specs) + 1}
        rules = make_rules(preset or usual, dict(map(assignment, changes)))
        new = secrets.randbelow(10**6) if seed is None and at_terminal else seed or 0
        chosen = named_whole("seed", new, 0, MAX_SEED)
    seats = _seated(specs, partner, rules)
    points = [0] * rules.players if unit == "match" else None
    with redirect_stdout(sys.stderr):
        deal = partial(Game, rules, chosen, named_whole("game", number, 1, MAX_COUNT), points)
        game = interruptibly(partial(_round_of, earlier) if earlier else deal)
        terminal_game = TerminalGame(game, seats, saved_games, typed)
    if earlier:
        earlier.check_names(terminal_game.names)
        terminal_game.carry_on(earlier.record)
        terminal_game.earlier_rounds = saved_games[-1].rounds_before(earlier)
        for saved_game in saved_games:
            saved_game.take_up(earlier)
    terminal_game.say(f"Rules: {rules}. Seed {chosen}, game {number}. You are seat {YOU}.\n{HELP}\n")
    try:
        terminal_game.play()
        if terminal_game.game.over:
            terminal_game.sum_up(out)
    finally:
        if not terminal_game.game.over:
            terminal_game.say("\nThe game is unfinished.")
        for saved_game in saved_games:
            saved_game.keep(terminal_game.line)
            print(printable(f"It is game {saved_game.number} of {saved_game.path}."), file=sys.stderr)
        if out:
            print(printable(f"Open {write_games_page(out)}"), file=sys.stderr)
