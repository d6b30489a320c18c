"""A Bot or a BatchBot as a player."""

import copy
import inspect
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self, cast

import numpy as np

from durak_sim.common.errors import InputError
from durak_sim.engine.pausable import FAULTY
from durak_sim.game.notation import Move
from durak_sim.native.structs import Integers
from durak_sim.players.agent import Agent, Fault
from durak_sim.players.bot_loading import BotFile, BotFiles, LoadedBot, Location, bot_from_files, bot_from_pickle
from durak_sim.players.identity.source import FILE, PYTHON, Source, names_under_one_folder, path_from
from durak_sim.players.overtime import MoveTimer, Overtime, too_slow
from durak_sim.players.player import Player
from durak_sim.players.plugins.bots import BatchBot
from durak_sim.players.plugins.origins import Place, users_line
from durak_sim.players.plugins.parameters import Parameter, parameters_of
from durak_sim.players.plugins.pickling import pickled_bot
from durak_sim.players.plugins.strategy import summary_of
from durak_sim.views.observation import ACTIONS, as_actions, batch_of, illegal, moves_for
from durak_sim.views.turn import Told, move_in, not_legal

GRACE_SECONDS = 1.0  # after its limit, for a bot that cannot be interrupted to answer before its host is killed
LONGEST_COMPLAINT = 2000  # characters, since the text of a bot's exception can have any length
_NOT_PICKLED = ("loaded", "files", "_extra_files")  # attributes of a BotPlayer, which its `_load` stands for

Loader = Callable[[], LoadedBot]


class _PythonAgent(Agent):
    """Asks a bot within its scope and its time limit."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        loaded = cast(BotPlayer, self.entrant.player).loaded
        self._class = loaded.bot_class
        self._scope = loaded.scope
        self._seconds = self.move_seconds or 0
        self._timer = self.resources.get(MoveTimer) if self._seconds else None

    def files_read(self) -> set[str]:
        return {str(file) for file in self._scope.files_read()}

    def _ask(self, bots: dict[Any, Any], key: Any, question: Any) -> Any:
        """Asks the instance that `bots` has under this key. If there is none, it is made within the time limit."""
        self._scope.activate()
        timer = self._timer
        # Overtime can strike anywhere from the timer's start to its stop, so the outer `try` covers both.
        try:
            deadline = timer.start(self._seconds) if timer else 0
            try:
                if key not in bots:
                    bots[key] = self._class(**self.entrant.values)
                return bots[key].choose(question)
            finally:
                if timer:
                    timer.stop(deadline)
        except Overtime:
            raise Fault(self.entrant.blamed(too_slow(self._seconds))) from None
        except (Exception, SystemExit) as error:
            raise self._fault_for(error) from None

    def _fault_for(self, error: BaseException) -> Fault:
        complaint = f"raised {type(error).__name__}: {error}"
        complaint = complaint[:LONGEST_COMPLAINT].rstrip(": .")
        return Fault(self.entrant.blamed(complaint, users_line(error)))


class BotAgent(_PythonAgent):
    """Asks a Bot. Each seat of each game has an instance of its own."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        bots: dict[tuple[int, int], Any] = {}  # by slot and seat
        told: Told = {}
        self.memory = (bots, told)

    def choose(self, slots: list[int]) -> list[Move]:
        bots, told = self.memory
        slot = slots[0]
        turn = self.games.turn(slot, told)
        answer = self._ask(bots, (slot, turn.seat), turn)
        move = move_in(turn, answer)
        if move is None:
            raise Fault(self.entrant.blamed(not_legal(answer)))
        return [move]

    def end(self, slot: int, seat: int, score: float) -> None:
        bots, told = self.memory
        bots.pop((slot, seat), None)
        told.pop((slot, seat), None)


class _BatchBots(dict[Any, Any]):
    """The BatchBots at play: one instance for each class and set of values."""


class BatchAgent(_PythonAgent):
    """Asks a BatchBot about many games at once."""

    def choose(self, slots: list[int]) -> Integers:
        flat_views = self.games.flat_views[slots]
        batch = batch_of(flat_views, self.games.rules.players)
        allowed = batch.mask.copy()  # the bot could change the batch's own
        actions = self._ask_for_actions(batch, len(slots))

        # An action that does not exist is clipped for the look-up only. Like any illegal one, it is marked below.
        moves = moves_for(np.clip(actions, 0, ACTIONS - 1), flat_views)
        illegal_rows = illegal(actions, allowed)
        if len(illegal_rows) == 0:
            return moves
        moves[illegal_rows] = FAULTY
        row = int(illegal_rows[0])
        allowed_actions = np.flatnonzero(allowed[row]).tolist()
        complaint = f"chose action {actions[row]}, but its mask allows only {allowed_actions}"
        raise Fault(self.entrant.blamed(complaint), row, moves)

    def _ask_for_actions(self, batch: Any, rows: int) -> Integers:
        bots = self.resources.get(_BatchBots)
        key = (self._class, *self.entrant.values.items())
        answer = self._ask(bots, key, batch)
        try:
            return as_actions(answer, rows)
        except InputError as error:
            raise Fault(self.entrant.blamed(f"gave a wrong answer: {error}")) from None


def _parameters_of_bot(bot_class: Any) -> dict[str, Parameter]:
    if bot_class.__init__ is object.__init__:
        return {}
    return parameters_of(bot_class.__init__, compiled=False)


def _place_of_bot(bot_class: Any) -> Place:
    """Where its method `choose` is defined, or else the top of its module."""
    choose = inspect.unwrap(bot_class.choose)
    if code := getattr(choose, "__code__", None):
        return code.co_filename, code.co_firstlineno
    return bot_class.__module__, 1


class BotPlayer(Player):
    """A Bot's class. Another process gets it from its files, from `load` or from a pickle, once the bot is to play."""

    kind = "a Bot"

    def __init__(self, loaded: LoadedBot, source: Source, load: Loader | None = None, cwd: str = "") -> None:
        self.loaded = loaded
        self.source = source
        self._load = load
        self._cwd = cwd
        self._extra_files: Mapping[Path, bytes] = {}
        bot_class = loaded.bot_class
        self.name = bot_class.__name__
        self.summary = summary_of(bot_class.__doc__)
        self.batched = issubclass(bot_class, BatchBot)
        self.agent = BatchAgent if self.batched else BotAgent
        self.needs_host = source.origin != PYTHON
        self.parameters = _parameters_of_bot(bot_class)
        self.place = _place_of_bot(bot_class)

    def taking_along(self, files: Mapping[Path, bytes]) -> Self:
        twin = copy.copy(self)
        vars(twin).update(vars(self))  # copying goes through `__getstate__`, which leaves some out
        twin._extra_files = files
        return twin

    @cached_property
    def loaded(self) -> LoadedBot:
        """The constructor sets this. Only a player that was unpickled comes here, when its class is first needed."""
        assert self._load
        return self._load()

    def _files_to_send(self) -> BotFiles:
        contents = {path_from(self.folder, name): content for name, content in self.files.items()}
        contents.update(self._extra_files)
        main = Path(self.folder, self.source.main)
        cwd = Path(self._cwd)
        names = names_under_one_folder([*contents, main.parent, cwd])
        files = []
        for path, content in contents.items():
            location = Location(str(path), names[path])
            files.append(BotFile(location, content))
        return BotFiles(
            files=tuple(files),
            main=Location(str(main), names[main]),
            cwd=Location(self._cwd, names[cwd]),
            variable=self.source.variable,
        )

    def _make_loader(self) -> Loader:
        """A function that loads the class in another process. Each is a `partial`, which can be pickled."""
        has_its_files = "files" in vars(self)  # one that was unpickled has them in `_load`
        if self.source.origin == FILE and has_its_files:
            return partial(bot_from_files, self._files_to_send())
        if self._load is None:  # the class is pickled only once
            self._load = partial(bot_from_pickle, pickled_bot(self.loaded.bot_class))
        return self._load

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name not in _NOT_PICKLED}
        state["_load"] = self._make_loader()
        return state

    def kill_after(self, move_seconds: float | None) -> float | None:
        if not move_seconds:  # there is no limit
            return move_seconds
        return move_seconds + GRACE_SECONDS
