"""Reading the files of games that `coach` is given, and choosing the seat to coach in each game."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from durak_sim.common.background import interruptibly
from durak_sim.common.errors import InputError
from durak_sim.common.files import user_path
from durak_sim.common.wording import joined, label
from durak_sim.judge.decisions import check_seat
from durak_sim.records.matches import with_unit
from durak_sim.records.reading import Record, parse_record
from durak_sim.records.sources import record_lines
from durak_sim.records.tolerance import as_the_engine_plays_it
from durak_sim.studies.coach.games import each_once, stored_game
from durak_sim.studies.judged import check_same_rules, errors_at, name_from_here
from durak_sim.studies.options import CoachOptions

MOST_GAMES = 2_000  # for more games, such as a bot's, there is `review`


class _GameInFile(NamedTuple):
    file: str
    number: int  # in the file, counted from 1
    where: str  # the file and the place in it, for messages
    record: Record  # as it was written
    record_line: str  # as it is judged


def _games_in(files: Sequence[str], folder: Path, unit: str | None) -> Iterator[_GameInFile]:
    for file in files:
        path = user_path(file, folder)
        stored_name = name_from_here(file, folder)
        for number, (place, record_line) in enumerate(record_lines(path), 1):
            where = f"{file}, {place}"
            with errors_at(where):
                record = parse_record(record_line)
                record.warn_of_slips(where)
                as_played = as_the_engine_plays_it(record_line, where)
                as_judged = with_unit(as_played, unit)
            normalised_line = json.dumps(json.loads(as_judged))
            yield _GameInFile(stored_name, number, where, record, normalised_line)


def _read_games(options: CoachOptions, folder: Path) -> list[_GameInFile]:
    every_game = _games_in(options.files, folder, options.unit)
    games = interruptibly(lambda: list(islice(every_game, MOST_GAMES + 1)))
    if len(games) > MOST_GAMES:
        raise InputError(f"coach takes at most {MOST_GAMES:,} games. For a bot, use review.")
    return games


def _names_its_players(record: Record) -> bool:
    """Whether a seat can be chosen by a name. In a transcript it cannot."""
    return len(record.strategies) == record.rules.players and record.viewer is None


def _with_a_player(options: CoachOptions, games: Sequence[_GameInFile]) -> CoachOptions:
    """The options with the player to follow. Without --player or --seat, it is the first name in the games."""
    named = [game.record for game in games if _names_its_players(game.record)]
    if options.player is not None and not named:
        raise InputError("these games do not name their players. Leave out --player, or use --seat.")
    if named and options.player is None and options.seat is None:
        first_name = named[0].strategies[0]
        return replace(options, player=first_name)
    return options


def _seat_of_player(record: Record, player: str | None) -> int:
    if player not in record.strategies:
        players = joined([label(name) for name in dict.fromkeys(record.strategies)])
        raise InputError(f"{label(player)} did not play in this game of {players}. Choose with --player or --seat.")
    return record.strategies.index(player)


def _seat_to_coach(record: Record, options: CoachOptions) -> int:
    """The seat to coach: a transcript's writer, else --seat, else the seat of the player to follow, else seat 0."""
    if record.viewer is not None:
        return record.viewer
    if options.seat is not None:
        check_seat(record, options.seat)
        return options.seat
    if _names_its_players(record):
        return _seat_of_player(record, options.player)
    return 0


def with_their_games(options: CoachOptions, given: Collection[str], folder: Path) -> CoachOptions:
    """The options with the games of their files in `read`. A file that adds no game is dropped from `files`."""
    games = _read_games(options, folder)
    options = _with_a_player(options, games)
    stored = []
    for game in games:
        with errors_at(game.where):
            check_same_rules(game.record.rules, options, given, folder)
            seat = _seat_to_coach(game.record, options)
        stored.append(stored_game(game.file, game.number, game.record_line, seat))
    distinct = interruptibly(lambda: each_once(stored))
    files = list(dict.fromkeys(game["file"] for game in distinct))
    return replace(options, read=distinct, files=files)
