"""A host: it runs the pausable driver through a stretch of games, and asks the bots and programs for their moves."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import lru_cache, partial
from typing import Any

import numpy as np

from durak_sim.engine.engine_job import DONE, STOPPED, EngineJob
from durak_sim.engine.pausable import ASKED, DEALT, FAULTY, GAME_OVER, WAIT, LogRow
from durak_sim.engine.tally import SEAT_COLUMNS, row_width
from durak_sim.game.state import GameState
from durak_sim.jobs.job import Job
from durak_sim.jobs.ledger import Moves
from durak_sim.native.structs import Words
from durak_sim.players.entrant import PROGRAM, Entrant
from durak_sim.players.faults import blame
from durak_sim.plugins.players import (
    BotSeat,
    Fault,
    Overtime,
    ProgramSeat,
    batch_actions,
    batch_of,
    end_message,
    start_message,
)
from durak_sim.plugins.processes import Processes
from durak_sim.records.writing import RecordWriter
from durak_sim.runner.driver import Driver, GameRange, Played, Slots, steps_in
from durak_sim.views.flat import column
from durak_sim.views.observation import ACTIONS, illegal, moves_for
from durak_sim.views.view import snapshot

GO_ON = 0  # any word but WAIT lets a slot go on from a pause between rounds


@contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    """Interrupts a bot, which is quicker than starting its process again. Only a main thread can use it."""

    def ring(*_: object) -> None:
        raise Overtime

    signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


@lru_cache(maxsize=64)
def _batch_bot(kind: type, values: tuple[tuple[str, Any], ...]) -> Any:
    return kind(**dict(values))


def writer_for(job: Job, game: GameState, deal: int, index: int, rounds: int) -> RecordWriter:
    """Of a round that has just been dealt, after so many others of its game."""
    number, (_, seats) = job.number_of(deal, index), job.seatings[index]
    about = {"seed": job.seed, "game": number, "strategies": [job.entrants[entrant].name for entrant in seats]}
    if job.matches:
        about |= {"round": rounds + 1, "points": game.points[: len(seats)].tolist()}
    return RecordWriter(game, about | {"rules": job.rules.departures()})


class _Failed(Exception):
    pass


class Hosting:
    """One stretch. `played` is filled as it goes, so that a record has the moves up to a fault."""

    def __init__(self, job: Job, stretch: GameRange, slots: Slots, processes: Processes, halt: Words) -> None:
        self.job, self.stretch, self._processes, self._halt = job, stretch, processes, halt
        self.played = Played.nothing(job, stretch.last)
        games = job.games_per_deal
        size = 1 if stretch.recorded or job.slots == 1 else stretch.last // games
        driver = self._driver = Driver(job, slots, size, self.played, stretch.recorded or job.per_move, halt)
        starts = np.arange(size) * games
        driver.assign(*((stretch.first, stretch.last) if size == 1 else (starts, starts + games)))
        self._in_turn = any(not one.playable.compiles and not one.playable.batched for one in job.entrants)
        driver.control.first_deal, driver.control.pauses_at_rounds = stretch.deal, stretch.recorded or self._in_turn
        driver.lost = np.array(stretch.lost, np.int64)
        self._scenes = [driver.scene(slot) for slot in range(size)]
        self._seats: list[dict[int, BotSeat | ProgramSeat]] = [{} for _ in range(size)]
        self._entrants = np.array([seats for _, seats in job.seatings])
        self._rules = job.rules.model_dump()
        self._writer: RecordWriter | None = None
        self._alarms = job.replaces_faults and job.move_seconds and hasattr(signal, "setitimer")

    def play(self) -> Played:
        driver, began = self._driver, time.perf_counter()
        try:
            while (status := driver.play_on()) == DONE and self._attend():
                if self._halt[0]:
                    status = STOPPED
                    break
            self.played.ended(status, self._scenes[driver.control.slot])
        except _Failed:
            pass
        driver.control.slot = -1
        self.end_line()
        if self.job.per_move and not self.stretch.recorded and self.played.status == DONE:
            self.played.moves.append(self._moves())
        self.played.seconds = time.perf_counter() - began
        return self.played

    def _moves(self) -> Moves:
        """In the order of the games, which count from the job's first."""
        log, played = self._driver.take_log(), LogRow.fields["played"].offset
        log = log[np.argsort(log[:, played], kind="stable")]
        rows = self.played.rows.reshape(-1, row_width(self.job.rules.players))
        scores = rows[log[:, played], row_width(0) + len(SEAT_COLUMNS) * log[:, column("seat")]]
        log[:, played] += self.stretch.deal * self.job.games_per_deal
        return np.column_stack([log, scores])

    def _attend(self) -> bool:
        """To every slot that waits. Returns whether there was one."""
        driver = self._driver
        if not (self._in_turn or self.stretch.recorded):
            return self._ask_in_batches(np.flatnonzero(driver.stages == ASKED))
        waiting, batched = False, []
        for slot, stage in enumerate(driver.stages.tolist()):
            waiting |= stage >= ASKED
            if stage > ASKED:
                (self._dealt if stage == DEALT else self._round_over)(slot, stage)
                driver.moves[slot] = GO_ON
            elif stage == ASKED and (player := self._seats[slot].get(self._scenes[slot].game.seat)):
                self._ask(slot, player)
            elif stage == ASKED:
                batched.append(slot)
        if batched:
            self._ask_in_batches(np.array(batched))
        return waiting

    def _dealt(self, slot: int, stage: int) -> None:
        job, scene = self.job, self._scenes[slot]
        (deal, index), rounds = scene.place(), scene.engine_job.rounds
        entrants, number = [job.entrants[entrant] for entrant in job.seatings[index][1]], job.number_of(deal, index)
        for seat, entrant in enumerate(entrants):
            if rounds == 0 and entrant.playable.origin == PROGRAM:
                start = start_message(number, seat, self._rules)
                self._seats[slot][seat] = ProgramSeat(entrant, self._processes, start, job.move_seconds)
            elif rounds == 0 and not (entrant.playable.compiles or entrant.playable.batched):
                self._seats[slot][seat] = BotSeat(entrant)
        for player in self._seats[slot].values():
            player.told = 0
        if self.stretch.recorded:
            self._writer = writer_for(job, scene.game, deal, index, rounds)

    def end_line(self) -> None:
        if self._writer:
            self._writer.add(steps_in(self._driver.take_log()))
            self.played.lines.append(self._writer.line(self._scenes[0].game))
            self._writer = None

    def _round_over(self, slot: int, stage: int) -> None:
        self.end_line()
        if stage == GAME_OVER:
            scores = (self._driver.scores[slot] / self.job.score_unit).tolist()
            for seat, player in self._seats[slot].items():
                player.end(end_message(self._scenes[slot].game, self.job.matches, scores[seat]))
            self._seats[slot], self._driver.scores[slot] = {}, WAIT

    def _faulty(self, slot: int, fault: Fault) -> int:
        if not self.job.replaces_faults:
            self.played.failed(f"{fault}\n{snapshot(self._scenes[slot].game)}", self._scenes[slot])
            raise _Failed
        return FAULTY

    def _limit(self) -> Any:
        return _alarm(self.job.move_seconds or 0) if self._alarms else nullcontext()

    def _ask(self, slot: int, player: BotSeat | ProgramSeat) -> None:
        driver = self._driver
        driver.control.slot = slot
        turn, player.told = driver.turn(self._scenes[slot], slot, player.told)
        try:
            if self._alarms and isinstance(player, BotSeat):
                with self._limit():
                    move = player.choose(turn)
            else:
                move = player.choose(turn)
        except (Fault, Overtime) as fault:
            move = self._faulty(slot, Fault(fault))
        driver.moves[slot] = move

    def _ask_in_batches(self, asked: Words) -> bool:
        driver = self._driver
        index = driver.jobs[asked, EngineJob.fields["played"].offset] % self.job.games_per_deal
        entrants = self._entrants[index, driver.flat_views[asked, column("seat")]]
        for entrant in np.unique(entrants).tolist():
            self._ask_batch(self.job.entrants[entrant], asked[entrants == entrant])
        return len(asked) > 0

    def _ask_batch(self, entrant: Entrant, asked: Words) -> None:
        driver, flat_views = self._driver, self._driver.flat_views[asked]
        batch = batch_of(flat_views, self.job.rules.players)
        allowed, driver.control.slot = batch.mask.copy(), asked[0]
        bot = partial(_batch_bot, entrant.playable.bot.kind, tuple(entrant.values.items()))
        try:
            with self._limit():
                actions = batch_actions(entrant, bot, batch)
        except (Fault, Overtime) as fault:
            driver.moves[asked] = self._faulty(asked[0], Fault(fault))
            return
        wrong = illegal(actions, allowed)
        driver.moves[asked] = moves_for(np.clip(actions, 0, ACTIONS - 1), flat_views)
        for row in wrong.tolist():
            what = f"chose action {actions[row]}, but its mask allows only {np.flatnonzero(allowed[row]).tolist()}"
            driver.moves[asked[row]] = self._faulty(asked[row], Fault(blame(entrant, what)))
