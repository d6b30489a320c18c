"""A host: it runs the pausable driver through a range of games, and asks the players that are not compiled.

A *slot* holds one game in play. A *batched* player is asked about many slots at once. `place` is an entrant's number.
"""

import time

import numpy as np

from durak_sim.engine.engine_job import DONE, STOPPED
from durak_sim.engine.pausable import DEALT, FAULTY, GAME_OVER, WAIT, LogRow
from durak_sim.native.structs import Integers
from durak_sim.players.agent import Agent, Fault, Resources
from durak_sim.players.plugins.scope import Scope
from durak_sim.records.writing import RecordWriter
from durak_sim.scheduler.description import JobDescription
from durak_sim.scheduler.driver import LOG_ROWS, NO_SLOT, Driver, Slots, steps_in
from durak_sim.scheduler.played import GameRange, Played

GO_ON = 0  # any integer but WAIT lets a slot go on from a pause between rounds


class Host:
    """Plays one range of games. `played` is filled as it goes, so that a record has the moves up to a fault."""

    def __init__(
        self, job: JobDescription, games: GameRange, slots: Slots, resources: Resources, halt: Integers
    ) -> None:
        self.job = job
        self._range = games
        self._resources = resources
        self._halt = halt
        self._score_unit = job.score_unit
        self.played = Played.nothing(job, games.stop)
        self._driver = self._new_driver(slots)
        self._in_play = [self._driver.in_play(slot) for slot in range(len(self._driver.games))]

        self._agents: dict[int, Agent] = {}  # by the number of the entrant
        for place, entrant in enumerate(job.entrants):
            if not entrant.player.is_compiled:
                self._agents[place] = entrant.player.agent(entrant, self._driver, resources, job.move_seconds)
        self._is_batched = {place: agent.entrant.player.batched for place, agent in self._agents.items()}
        self._all_are_batched = all(self._is_batched.values())
        # A record, and any agent that is not batched, must hear of each round's start and end.
        self._driver.control.pauses_at_rounds = job.recorded or not self._all_are_batched

        self._writers: dict[int, RecordWriter] = {}  # by the game's place in the range
        self._lines: list[tuple[int, str]] = []  # each with its game's place in the range
        self._logs: list[Integers] = []

    def _new_driver(self, slots: Slots) -> Driver:
        """A driver for the range. It has one slot for all the games, or in a batch one slot for each deal."""
        job = self.job
        games = self._range
        size = 1 if games.singly or job.slot_count == 1 else games.stop // job.games_per_deal
        log_rows = LOG_ROWS if job.recorded or job.logs_moves else 0
        driver = Driver(job, slots, size, self.played, log_rows, self._halt)
        if size == 1:
            driver.assign(games.first, games.stop)
        else:
            starts = np.arange(size) * job.games_per_deal
            driver.assign(starts, starts + job.games_per_deal)
        driver.control.first_deal = games.deal
        driver.control.barred = games.barred
        driver.lost = np.array(games.lost, np.int64)
        return driver

    def play(self) -> Played:
        driver = self._driver
        played = self.played
        began = time.perf_counter()
        try:
            status = self._play_to_the_end()
            played.set_status(status, self._in_play[driver.control.slot])
        except Fault as fault:
            played.set_fault(str(fault), self._in_play[driver.control.slot])
        finally:
            Scope.deactivate()
        driver.control.slot = NO_SLOT
        self.end_record()
        played.files_read = {place: agent.files_read() for place, agent in self._agents.items()}
        if self.job.logs_moves and played.status == DONE:
            log = np.concatenate([*self._logs, driver.take_log()])
            played.moves += self.job.count_logged(log, driver.state(0), self._range.deal, played.rows, played.sums)
        played.seconds = time.perf_counter() - began
        played.warnings = list(self._resources.warnings)
        return played

    def _play_to_the_end(self) -> int:
        """Plays and answers in turn until no slot waits. Returns DONE, STOPPED or FAILED."""
        halt = self._halt.data  # quicker to read than the array
        while True:
            status = self._driver.play_on()
            if status != DONE or not self._answer_waiting():
                return status
            if halt[0]:
                return STOPPED

    def _answer_waiting(self) -> bool:
        """Answers every slot that waits for a move or between rounds, and returns whether there was any."""
        queues = self._driver.queues.tolist()
        pauses = queues[-1]
        pause_count = pauses[0]
        was_asked = False
        # A pause for the record alone must not split a batch, so nobody is asked until it is over.
        if not (pause_count and self._all_are_batched):
            for place, is_batched in self._is_batched.items():
                count = queues[place][0]
                if not count:
                    continue
                was_asked = True
                slots = queues[place][1 : 1 + count]
                if is_batched or count == 1:
                    self._ask(place, slots)
                else:
                    for slot in slots:
                        self._ask(place, [slot])
        for slot in pauses[1 : 1 + pause_count]:
            self._end_pause(slot)
        return was_asked or pause_count > 0

    def _ask(self, place: int, slots: list[int]) -> None:
        """Asks one entrant for its moves in these slots, and gives them to the driver."""
        driver = self._driver
        if len(self._in_play) > 1:  # with a single slot, the driver has already set `control.slot`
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

    def _end_pause(self, slot: int) -> None:
        """Passes the start or end of a slot's round on to the agents and the record, and lets the slot go on."""
        stage = self._driver.stages[slot]
        if stage == DEALT:
            if self._in_play[slot].engine_job.rounds == 0:
                self._tell_of_start(slot)
            if self.job.recorded:
                self._begin_line(slot)
        else:
            self._end_line(slot)
            if stage == GAME_OVER:
                self._tell_of_end(slot)
        self._driver.moves[slot] = GO_ON

    def _tell_of_start(self, slot: int) -> None:
        in_play = self._in_play[slot]
        number = in_play.number
        for seat, place in enumerate(in_play.seated):
            if place in self._agents:
                self._agents[place].start(slot, seat, number)

    def _tell_of_end(self, slot: int) -> None:
        scores = self._driver.scores[slot].tolist()
        for seat, place in enumerate(self._in_play[slot].seated):
            if place in self._agents:
                self._agents[place].end(slot, seat, scores[seat] / self._score_unit)
        self._driver.scores[slot] = WAIT

    def _begin_line(self, slot: int) -> None:
        """Begins the record of a slot's round, which becomes one line of JSON."""
        job = self.job
        in_play = self._in_play[slot]
        names = [job.entrants[place].name for place in in_play.seated]
        about = {"seed": job.seed, "game": in_play.number, "strategies": names}
        if job.matches:
            about["round"] = in_play.engine_job.rounds + 1
            about["points"] = in_play.game.points[: job.rules.players].tolist()
        about["rules"] = job.rules.departures()
        self._writers[in_play.engine_job.played] = RecordWriter(in_play.game, about)

    def _end_line(self, slot: int) -> None:
        """Ends the record of a slot's round, if one is being written."""
        in_play = self._in_play[slot]
        game = in_play.engine_job.played
        if game in self._writers:
            self._pass_log_to_writers()
            writer = self._writers.pop(game)
            self._lines.append((game, writer.line(in_play.game)))

    def _pass_log_to_writers(self) -> None:
        log = self._driver.take_log()
        if self.job.per_move:
            self._logs.append(log)
        game_of_row = log[:, LogRow.fields["played"].offset]
        for game in np.unique(game_of_row).tolist():
            self._writers[game].add(steps_in(log[game_of_row == game]))

    def end_record(self) -> None:
        """Puts the lines into `played`, with the rounds that are under way as far as they have got."""
        for slot in range(len(self._in_play)):
            self._end_line(slot)
        in_order_of_games = sorted(self._lines, key=lambda pair: pair[0])
        self.played.lines = [line for _, line in in_order_of_games]
