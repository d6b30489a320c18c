"""A Bot or a BatchBot as a player."""

import copy
import inspect
import os
import pickle
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, Self, cast

import numpy as np

from durak_sim.common.errors import InputError
from durak_sim.engine.pausable import FAULTY
from durak_sim.game.notation import Move
from durak_sim.native.structs import Integers
from durak_sim.players.agent import Agent, Fault
from durak_sim.players.copies import copied
from durak_sim.players.identity.source import FILE, PYTHON, Source, names_under_one_folder, path_from
from durak_sim.players.overtime import MoveTimer, Overtime, too_slow
from durak_sim.players.player import Player
from durak_sim.players.plugins.bots import BatchBot
from durak_sim.players.plugins.loading import holds, load_file
from durak_sim.players.plugins.origins import users_line
from durak_sim.players.plugins.parameters import parameters_of
from durak_sim.players.plugins.pickling import pickled_bot
from durak_sim.players.plugins.scope import Scope
from durak_sim.players.plugins.strategy import summary_of
from durak_sim.views.observation import ACTIONS, as_actions, batch_of, illegal, moves_for
from durak_sim.views.turn import move_in, not_legal

GRACE_SECONDS = 1.0  # after its limit, for a bot that cannot be interrupted to answer before its host is killed
Loaded = tuple[Any, Scope]  # a bot's class, and the scope in which it runs


class _PythonAgent(Agent):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._class, self._scope = cast(BotPlayer, self.entrant.player).loaded
        self._timer = self.resources.get(MoveTimer) if self.move_seconds else None

    def files_read(self) -> set[str]:
        return set(map(str, self._scope.files_read()))

    def _ask(self, bots: dict[Any, Any], key: Any, question: Any) -> Any:
        """Asks the instance that `bots` has under this key, which is made if there is none."""
        self._scope.activate()
        try:
            deadline = self._timer.start(self.move_seconds or 0) if self._timer else 0
            try:
                if key not in bots:
                    bots[key] = self._class(**self.entrant.values)
                return bots[key].choose(question)
            finally:
                if self._timer:
                    self._timer.stop(deadline)
        except Overtime:
            raise Fault(self.entrant.blamed(too_slow(self.move_seconds or 0))) from None
        except (Exception, SystemExit) as error:
            what = f"raised {type(error).__name__}: {error}"[:2000].rstrip(": .")
            raise Fault(self.entrant.blamed(what, users_line(error))) from None


class BotAgent(_PythonAgent):
    """Each seat of each game has an instance of its own."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.memory = {}, {}  # the instances, and what each has been told

    def choose(self, slots: list[int]) -> list[Move]:
        bots, told = self.memory
        turn = self.games.turn(slots[0], told)
        answer = self._ask(bots, (slots[0], turn.seat), turn)
        if (move := move_in(turn, answer)) is None:
            raise Fault(self.entrant.blamed(not_legal(answer)))
        return [move]

    def end(self, slot: int, seat: int, score: float) -> None:
        for kept in self.memory:
            kept.pop((slot, seat), None)


class _BatchBots(dict[Any, Any]):
    """The BatchBots at play: one instance for each class and set of values."""


class BatchAgent(_PythonAgent):
    def choose(self, slots: list[int]) -> Integers:
        entrant = self.entrant
        flat_views = self.games.flat_views[slots]
        batch = batch_of(flat_views, self.games.rules.players)
        allowed = batch.mask.copy()
        answer = self._ask(self.resources.get(_BatchBots), (self._class, *entrant.values.items()), batch)
        try:
            actions = as_actions(answer, len(slots))
        except InputError as error:
            raise Fault(entrant.blamed(f"gave a wrong answer: {error}")) from None
        moves = moves_for(np.clip(actions, 0, ACTIONS - 1), flat_views)
        if len(wrong := illegal(actions, allowed)):
            moves[wrong], row = FAULTY, int(wrong[0])
            what = f"chose action {actions[row]}, but its mask allows only {np.flatnonzero(allowed[row]).tolist()}"
            raise Fault(entrant.blamed(what), row, moves)
        return moves


class BotPlayer(Player):
    """A Bot's class. Another process gets it from its files, from `load` or from a pickle, once the bot is to play."""

    kind = "a Bot"

    def __init__(self, loaded: Loaded, source: Source, load: Callable[[], Loaded] | None = None, cwd: str = "") -> None:
        self.loaded = loaded
        self.source = source
        self._load = load
        self._cwd = cwd
        self._extra_files: Mapping[Path, bytes] = {}
        bot = loaded[0]
        self.name = bot.__name__
        self.summary = summary_of(bot.__doc__)
        self.batched = issubclass(bot, BatchBot)
        self.agent = BatchAgent if self.batched else BotAgent
        self.needs_host = source.origin != PYTHON
        self.parameters = {} if bot.__init__ is object.__init__ else parameters_of(bot.__init__, compiled=False)
        code = getattr(inspect.unwrap(bot.choose), "__code__", None)
        self.place = (code.co_filename, code.co_firstlineno) if code else (bot.__module__, 1)

    def taking_along(self, files: Mapping[Path, bytes]) -> Self:
        twin = copy.copy(self)
        vars(twin).update(vars(self), _extra_files=files)
        return twin

    @cached_property
    def loaded(self) -> Loaded:
        assert self._load
        return self._load()

    def _loader(self) -> Callable[[], Loaded]:
        if self.source.origin != FILE or "files" not in vars(self):  # one that was unpickled has them in `_load`
            self._load = self._load or partial(_from_pickle, pickled_bot(self.loaded[0]))
            return self._load
        files = {path_from(self.folder, name): content for name, content in self.files.items()} | {**self._extra_files}
        main = Path(self.folder, self.source.main)
        cwd = Path(self._cwd)
        names = names_under_one_folder([*files, main.parent, cwd])
        originals = tuple((str(path), names[path], content) for path, content in files.items())
        return partial(_from_files, originals, (str(main), names[main]), (self._cwd, names[cwd]), self.source.variable)

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name not in ("loaded", "files", "_extra_files")}
        return state | {"_load": self._loader()}

    def kill_after(self, move_seconds: float | None) -> float | None:
        return move_seconds and move_seconds + GRACE_SECONDS


@lru_cache(maxsize=256)
def _from_pickle(pickled: bytes) -> Loaded:
    with (scope := Scope()):
        return pickle.loads(pickled), scope


@lru_cache(maxsize=256)
def _from_files(
    files: tuple[tuple[str, str, bytes], ...], main: tuple[str, str], cwd: tuple[str, str], variable: str
) -> Loaded:
    """Loads a bot from its own files if they lie unchanged, and else from copies. Each has a path and a copy's name."""
    if os.path.isdir(cwd[0]) and all(holds(Path(path), content) for path, _, content in files):
        plugin = load_file(Path(main[0]), cwd[0])
    else:
        copies = copied(tuple((name, content) for _, name, content in files))
        (copies / cwd[1]).mkdir(parents=True, exist_ok=True)
        plugin = load_file(copies / main[1], str(copies / cwd[1]))
    return plugin.players[variable], plugin.scope
