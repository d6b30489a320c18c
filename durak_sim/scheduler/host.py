"""A host: it runs the pausable driver through a range of games, and asks the players that are not compiled."""

import time

import numpy as np

from durak_sim.engine.engine_job import DONE, STOPPED
from durak_sim.engine.pausable import DEALT, FAULTY, GAME_OVER, WAIT, LogRow
from durak_sim.native.structs import Words
from durak_sim.players.agent import Fault, Resources
from durak_sim.players.plugins.scope import Scope
from durak_sim.records.writing import RecordWriter
from durak_sim.scheduler.description import Job
from durak_sim.scheduler.driver import LOG_ROWS, Driver, GameRange, Played, Slots, steps_in

GO_ON = 0  # any word but WAIT lets a slot go on from a pause between rounds


class Host:
    """Plays one range of games. `played` is filled as it goes, so that a record has the moves up to a fault."""

    def __init__(self, job: Job, games: GameRange, slots: Slots, resources: Resources, halt: Words) -> None:
        self.job, self._range, self._resources, self._halt = job, games, resources, halt
        self.played = Played.nothing(job, games.last)
        size = 1 if games.singly or job.slots == 1 else games.last // job.games_per_deal
        is_logged = job.recorded or job.logs_moves
        driver = self._driver = Driver(job, slots, size, self.played, LOG_ROWS if is_logged else 0, halt)
        starts = np.arange(size) * job.games_per_deal
        driver.assign(*((games.first, games.last) if size == 1 else (starts, starts + job.games_per_deal)))
        self._agents = {
            place: entrant.player.agent(entrant, driver, resources, job.move_seconds)
            for place, entrant in enumerate(job.entrants)
            if not entrant.player.is_compiled
        }
        self._batched = {place: agent.entrant.player.batched for place, agent in self._agents.items()}
        driver.control.pauses_at_rounds = job.recorded or not all(self._batched.values())
        driver.control.first_deal, driver.control.barred = games.deal, games.barred
        driver.lost = np.array(games.lost, np.int64)
        self._in_play = [driver.in_play(slot) for slot in range(size)]
        self._writers: dict[int, RecordWriter] = {}  # by the game's place in the range
        self._lines: list[tuple[int, str]] = []  # likewise
        self._logs: list[Words] = []
        self._score_unit = job.score_unit

    def play(self) -> Played:
        driver, halt, began = self._driver, self._halt.data, time.perf_counter()
        try:
            while (status := driver.play_on()) == DONE and self._answer_waiting():
                if halt[0]:
                    status = STOPPED
                    break
            self.played.ended(status, self._in_play[driver.control.slot])
        except Fault as fault:
            self.played.failed(str(fault), self._in_play[driver.control.slot])
        finally:
            Scope.deactivate()
        driver.control.slot = -1
        self.end_record()
        self.played.files_read = {place: agent.files_read() for place, agent in self._agents.items()}
        if self.job.logs_moves and self.played.status == DONE:
            log, played = np.concatenate([*self._logs, driver.take_log()]), self.played
            played.moves += self.job.rows_in(log, driver.state(0), self._range.deal, played.rows, played.sums)
        self.played.seconds, self.played.warnings = time.perf_counter() - began, list(self._resources.warnings)
        return self.played

    def _answer_waiting(self) -> bool:
        """Returns whether any slot was waiting."""
        queues, waiting = self._driver.queues.tolist(), False
        # A pause for the record alone must not split a batch, so nobody is asked until it is over.
        is_paused = queues[-1][0] and all(self._batched.values())
        for place, batched in () if is_paused else self._batched.items():
            if length := queues[place][0]:
                slots, waiting = queues[place][1 : 1 + length], True
                for asked in [slots] if batched or length == 1 else [[slot] for slot in slots]:
                    self._ask(place, asked)
        for slot in queues[-1][1 : 1 + queues[-1][0]]:
            self._round_begins(slot) if self._driver.stages[slot] == DEALT else self._round_ends(slot)
            self._driver.moves[slot], waiting = GO_ON, True
        return waiting

    def _ask(self, place: int, slots: list[int]) -> None:
        driver = self._driver
        if len(self._in_play) > 1:  # or the driver has left it there
            driver.control.slot = slots[0]
        try:
            moves = self._agents[place].choose(slots)
        except Fault as fault:
            if not self.job.replaces_faults:
                driver.control.slot = slots[fault.place]
                raise
            moves = [FAULTY] * len(slots) if fault.moves is None else fault.moves
        if len(slots) == 1:  # this is far quicker than an index that is a list
            driver.moves[slots[0]] = moves[0]
        else:
            driver.moves[slots] = moves

    def _round_begins(self, slot: int) -> None:
        job, in_play = self.job, self._in_play[slot]
        (deal, index), rounds = in_play.place(), in_play.engine_job.rounds
        number, seated = job.number_of(deal, index), job.seatings[index][1]
        for seat, place in enumerate(seated):
            if rounds == 0 and place in self._agents:
                self._agents[place].start(slot, seat, number)
        if job.recorded:
            about = {"seed": job.seed, "game": number, "strategies": [job.entrants[place].name for place in seated]}
            if job.matches:
                about |= {"round": rounds + 1, "points": in_play.game.points[: len(seated)].tolist()}
            about["rules"] = job.rules.departures()
            self._writers[in_play.engine_job.played] = RecordWriter(in_play.game, about)

    def _round_ends(self, slot: int) -> None:
        self._end_line(slot)
        if self._driver.stages[slot] == GAME_OVER:
            scores = self._driver.scores[slot].tolist()
            for seat, place in enumerate(self.job.seatings[self._in_play[slot].place()[1]][1]):
                if place in self._agents:
                    self._agents[place].end(slot, seat, scores[seat] / self._score_unit)
            self._driver.scores[slot] = WAIT

    def _end_line(self, slot: int) -> None:
        """Ends the record of a slot's round, if one is being written."""
        if (played := self._in_play[slot].engine_job.played) not in self._writers:
            return
        log = self._driver.take_log()
        self._logs += [log] if self.job.per_move else []
        for game in np.unique(games := log[:, LogRow.fields["played"].offset]).tolist():
            self._writers[game].add(steps_in(log[games == game]))
        self._lines.append((played, self._writers.pop(played).line(self._in_play[slot].game)))

    def end_record(self) -> None:
        """Puts the lines into `played`, with the rounds that are under way as far as they have got."""
        for slot in range(len(self._in_play)):
            self._end_line(slot)
        self.played.lines = [line for _, line in sorted(self._lines, key=lambda pair: pair[0])]
