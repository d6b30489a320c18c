"""How `play` begins: who sits where, and whether an unfinished game is carried on."""

import secrets
import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import NamedTuple

from durak_sim.cli.play.coaching import write_games_page
from durak_sim.cli.play.entries import is_at_a_terminal, typed_lines
from durak_sim.cli.play.saved_game import GAMES_FILE, SavedGame, Unfinished
from durak_sim.cli.play.terminal import HELP, TerminalGame
from durak_sim.common.background import interruptibly
from durak_sim.common.errors import InputError
from durak_sim.common.files import user_path
from durak_sim.common.values import MAX_COUNT, MAX_SEED, assignment, named_choice, named_whole
from durak_sim.common.wording import printable
from durak_sim.environments.game import Game
from durak_sim.game.seats import by_teams, only
from durak_sim.players.entrant import Entrant
from durak_sim.players.teams import resolve_side
from durak_sim.records.transcript import YOU
from durak_sim.report.game_page import page_path
from durak_sim.rules import Rules, make_rules
from durak_sim.studies.options import JUDGE

NEW_SEEDS = 10**6  # a seed that is drawn is below this, so that it is short enough to type again
AGREEING = ("", "y", "yes")


class _Setup(NamedTuple):
    """What is played, and against whom."""

    specs: list[str]
    rules: Rules
    seed: int
    number: str  # among the games of the seed, as it was typed
    starts_a_match: bool


def _tell(message: str) -> None:
    print(printable(message), file=sys.stderr)


def _open_records(record: str | None, out: str | None) -> list[SavedGame]:
    """The records to which the game is added. That of the folder comes last."""
    saved_games = []
    if record:
        saved_games.append(SavedGame(user_path(record)))
    if out:
        saved_games.append(SavedGame(user_path(Path(out, GAMES_FILE))))
    return saved_games


def _agrees_to_carry_on(saved_game: SavedGame, typed: Iterator[str], *, chose_a_game: bool) -> bool:
    """Offers the unfinished game, but only at a terminal, and only if the flags chose no game."""
    notice = f"Game {saved_game.number - 1} of {saved_game.path} is unfinished."
    if chose_a_game or not is_at_a_terminal():
        _tell(f"{notice} Another one starts, since --resume is not given.")
        return False
    print(printable(f"{notice} Carry it on? [Y/n] "), end="", flush=True)
    answer = next(typed, "n")
    return answer.strip().lower() in AGREEING


def _game_to_carry_on(
    saved_games: Sequence[SavedGame], typed: Iterator[str], *, resume: bool, chose_a_game: bool
) -> Unfinished | None:
    """The unfinished game of the last record, if there is one and it is wanted."""
    unfinished = saved_games[-1].unfinished() if saved_games else None
    if unfinished is None:
        if resume:
            raise InputError("--resume needs --out or --record, with a last game that is unfinished.")
        return None
    if resume or _agrees_to_carry_on(saved_games[-1], typed, chose_a_game=chose_a_game):
        return unfinished
    return None


def _rules_for(specs: list[str], partner: str | None, preset: str | None, changes: list[str], is_match: bool) -> Rules:
    """Without a preset, they are those for teams in a match or with partners, and else give each player a seat."""
    has_teams = is_match or partner is not None or any(resolve_side(spec).members for spec in specs)
    changed = dict(assignment(change) for change in changes)
    if preset:
        return make_rules(preset, changed)
    if has_teams:
        return make_rules("teams", changed)
    return make_rules({"preset": "classic", "players": len(specs) + 1}, changed)


def _seed_for(typed_seed: str | None) -> int:
    """Without a typed seed, it is a new one at a terminal, and otherwise 0."""
    if typed_seed:
        return named_whole("seed", typed_seed, 0, MAX_SEED)
    if typed_seed is None and is_at_a_terminal():
        return secrets.randbelow(NEW_SEEDS)
    return 0


def _new_setup(
    specs: list[str],
    partner: str | None,
    unit: str | None,
    preset: str | None,
    changes: list[str],
    seed: str | None,
    number: str,
) -> _Setup:
    if not specs:
        specs = [JUDGE]
    is_match = False
    if unit:
        is_match = named_choice(unit, ("round", "match"), "unit") == "match"
    rules = _rules_for(specs, partner, preset, changes, is_match)
    return _Setup(specs, rules, _seed_for(seed), number, is_match)


def _setup_of(unfinished: Unfinished, given_specs: list[str]) -> _Setup:
    specs = unfinished.specs_to_carry_on(given_specs)
    return _Setup(specs, unfinished.record.rules, unfinished.seed, str(unfinished.number), starts_a_match=False)


def _seated_in_turn(specs: list[str], rules: Rules) -> dict[int, str]:
    if len(specs) >= rules.players:
        raise InputError(
            f"{len(specs)} opponents are too many for {rules.players} seats. Try --set players={len(specs) + 1}."
        )
    return {seat: specs[(seat - 1) % len(specs)] for seat in range(1, rules.players)}


def _seated_by_teams(sides: list[Entrant], partner: str | None, rules: Rules) -> dict[int, str]:
    if not rules.teams:
        raise InputError(f"the rules {rules} have no teams, and so no partners. Use --rules teams.")
    opposing_team = sides[0] if len(sides) == 1 else Entrant.of_team(sides)
    opponents = opposing_team.seated(rules)
    partner_spec = partner if partner else JUDGE
    _, opposing_seats = by_teams(range(rules.players))
    specs = {}
    for seat in range(1, rules.players):
        if seat in opposing_seats:
            opponent = opponents[opposing_seats.index(seat)]
            specs[seat] = str(opponent.argument)
        else:
            specs[seat] = partner_spec
    return specs


def _seated(specs: list[str], partner: str | None, rules: Rules) -> dict[int, str]:
    """The spec for each seat but the person's.

    The given specs fill all those seats in turn, or only the opponents' seats if a partner or a team is named.
    """
    sides = [resolve_side(spec) for spec in specs]
    if partner is None and not any(side.members for side in sides):
        return _seated_in_turn(specs, rules)
    return _seated_by_teams(sides, partner, rules)


def _deal_again(unfinished: Unfinished) -> Game:
    """The unfinished round before its first move.

    In a match the lead may depend on the last round's fool, so a fool is sought with whom the same player leads.
    """
    record = unfinished.record
    first_round = Game(record.rules, unfinished.seed, unfinished.number)
    if not record.in_match:
        return first_round
    no_fool = 0
    single_fools = [only(seat) for seat in range(record.rules.players)]
    for fools in [no_fool, *single_fools]:
        game = first_round._another_round(record.points, record.round, fools)
        if game.record()["attacker"] == record.attacker:
            return game
    return first_round


def _deal(setup: _Setup, unfinished: Unfinished | None) -> Game:
    number = named_whole("game", setup.number, 1, MAX_COUNT)
    if unfinished is not None:
        return interruptibly(lambda: _deal_again(unfinished))
    points = [0] * setup.rules.players if setup.starts_a_match else None
    return interruptibly(lambda: Game(setup.rules, setup.seed, number, points))


def _take_up(unfinished: Unfinished, terminal_game: TerminalGame, saved_games: Sequence[SavedGame]) -> None:
    """Brings the game and its records to where the person left."""
    unfinished.check_names(terminal_game.names)
    terminal_game.carry_on(unfinished.record)
    terminal_game.earlier_rounds = saved_games[-1].rounds_before(unfinished)
    for saved_game in saved_games:
        saved_game.take_up(unfinished)


def _play_and_save(terminal_game: TerminalGame, saved_games: Sequence[SavedGame], out: str | None) -> None:
    """The records and the page are written however the game ends, also at Ctrl-C."""
    try:
        terminal_game.play()
        if terminal_game.game.over:
            terminal_game.sum_up(out)
    finally:
        if not terminal_game.game.over:
            terminal_game.narrator.say("\nThe game is unfinished.")
        for saved_game in saved_games:
            saved_game.keep(terminal_game.record_line)
            it = "Its last round" if terminal_game.earlier_rounds else "It"
            _tell(f"{it} is game {saved_game.number} of {saved_game.path}.")
        if out:
            page = write_games_page(out)
            _tell(f"Open {page}")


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
    """The command `play`, with its arguments as they were typed."""
    if record == "" or out == "":
        raise InputError("--record and --out need a name.")
    chose_a_game = bool(preset or changes or seed or unit) or number != "1"
    if resume and chose_a_game:
        raise InputError("an unfinished game has its own rules and deal. With --resume, name only its opponents.")
    if out:
        page_path(out, overwrite=False)  # it refuses now if the page could not be written after the game
    saved_games = _open_records(record, out)
    typed = typed_lines()

    unfinished = _game_to_carry_on(saved_games, typed, resume=resume, chose_a_game=chose_a_game)
    if unfinished is None:
        setup = _new_setup(specs, partner, unit, preset, changes, seed, number)
    else:
        setup = _setup_of(unfinished, specs)
    seats = _seated(setup.specs, partner, setup.rules)
    with redirect_stdout(sys.stderr):  # a player's code may print while it is loaded
        game = _deal(setup, unfinished)
        terminal_game = TerminalGame(game, seats, saved_games, typed)
    if unfinished is not None:
        _take_up(unfinished, terminal_game, saved_games)

    opening = f"Rules: {setup.rules}. Seed {setup.seed}, game {setup.number}. You are seat {YOU}."
    terminal_game.narrator.say(f"{opening}\n{HELP}\n")
    _play_and_save(terminal_game, saved_games, out)
