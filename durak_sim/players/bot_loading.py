"""Loading a bot's class again in another process, from a pickle or from its files."""

import os
import pickle
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from durak_sim.players.copies import MOST_CACHED_PLAYERS, write_copies
from durak_sim.players.plugins.loading import Plugin, holds, load_file
from durak_sim.players.plugins.scope import Scope


class LoadedBot(NamedTuple):
    bot_class: Any
    scope: Scope  # in which it runs


class Location(NamedTuple):
    """Where a file or a folder is. Both are text, since a path of one system cannot be unpickled on another."""

    original: str  # its path on the user's machine
    among_copies: str  # its name within a folder of copies


class BotFile(NamedTuple):
    location: Location
    content: bytes


class BotFiles(NamedTuple):
    """All that is needed to load a bot that was defined in a file."""

    files: tuple[BotFile, ...]
    main: Location  # of the file that defines it
    cwd: Location  # of the folder in which it runs
    variable: str  # its name in the main file


@lru_cache(maxsize=MOST_CACHED_PLAYERS)
def bot_from_pickle(pickled: bytes) -> LoadedBot:
    scope = Scope()
    with scope:
        return LoadedBot(pickle.loads(pickled), scope)


def _originals_lie_unchanged(bot: BotFiles) -> bool:
    if not os.path.isdir(bot.cwd.original):
        return False
    return all(holds(Path(file.location.original), file.content) for file in bot.files)


def _load_from_copies(bot: BotFiles) -> Plugin:
    names_and_contents = tuple((file.location.among_copies, file.content) for file in bot.files)
    copies = write_copies(names_and_contents)
    cwd = copies / bot.cwd.among_copies
    cwd.mkdir(parents=True, exist_ok=True)
    return load_file(copies / bot.main.among_copies, str(cwd))


@lru_cache(maxsize=MOST_CACHED_PLAYERS)
def bot_from_files(bot: BotFiles) -> LoadedBot:
    """Loads a bot from its own files if they lie unchanged, and else from copies."""
    if _originals_lie_unchanged(bot):
        main = Path(bot.main.original)
        plugin = load_file(main, bot.cwd.original)
    else:
        plugin = _load_from_copies(bot)
    return LoadedBot(plugin.players[bot.variable], plugin.scope)
