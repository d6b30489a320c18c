"""Playing one game of a job by itself, move by move, as a record."""

import json
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np

from durak_sim.engine.game import DEFEND, ENDINGS, OVER, Game
from durak_sim.engine.simulate import deal_round, play_noting
from durak_sim.engine.tally import Order, Seating
from durak_sim.engine.view import moves_of
from durak_sim.errors import StrategyError
from durak_sim.notation import move_name, names, show
from durak_sim.plugins.faults import explain
from durak_sim.runner.jobs import Job, LineUp
from durak_sim.runner.lookout import Lookout, Scene
from durak_sim.runner.progress import Progress
from durak_sim.runner.table import table_for
from durak_sim.runner.threads import watched

_COMPACT = (",", ":")


@lru_cache(maxsize=1 << 14)
def _legal(phase: int, legal: int, transfers: int) -> str:
    return '","'.join(_move(move, phase) for move in moves_of(phase, legal, transfers))


@lru_cache(maxsize=1 << 10)
def _move(move: int, phase: int) -> str:
    return move_name(move, phase == DEFEND)


class Tracer:
    """`lines` gets a line of JSON for each round that is played. After a fault, the last has the moves up to it."""

    def __init__(self, job: Job, progress: Progress) -> None:
        self.job, self.progress = job, progress
        self.lines: list[str] = []
        self._game = Game()
        self._start = ""  # of the line for the round at hand
        self._steps: list[str] = []
        self._buffer = np.empty((256, 5), np.int64)

    def _note_steps(self) -> None:
        """Every move that was made counts as a decision of its seat."""
        new = int(self._game.decisions.sum()) - len(self._steps)
        self._steps += [
            f'{{"seat":{seat},"move":"{_move(move, phase)}","legal":["{_legal(phase, legal, transfers)}"]}}'
            for seat, phase, legal, transfers, move in self._buffer[:new].tolist()
        ]

    def _end_line(self) -> None:
        if self._start:
            self._note_steps()
            result = f",{json.dumps(outcome(self._game), separators=_COMPACT)[1:]}" if self._game.phase == OVER else "}"
            self.lines.append(f'{self._start},"steps":[{",".join(self._steps)}]{result}')
            self._start = ""

    def _start_line(self, number: int, seats: LineUp, rounds: int) -> None:
        job, game = self.job, self._game
        top = game.top[game.drawn : game.deck + 1]
        start = {"seed": job.seed, "game": number, "strategies": [job.entrants[entrant].name for entrant in seats]}
        if job.matches:
            start |= {"round": rounds, "points": game.points[: len(seats)].tolist()}
        start |= {
            "rules": _departures(job),
            "trump": show(game.trump_card),
            "hands": [names(hand) for hand in game.hands[: len(seats)].tolist()],
            "stock": [show(card) for card in (top[1:] ^ top[:-1]).tolist()],
            "attacker": game.turn,
        }
        self._start, self._steps = json.dumps(start, separators=_COMPACT)[:-1], []

    def _play(self, number: int, lookout: Lookout) -> None:
        job, table, rounds = self.job, table_for(self.job), 0
        deal, index = divmod(number - 1, job.games_per_deal)
        rotation, seats = job.seatings[index]
        game, order = Game(table.game.words.copy()), Order(table.order.words.copy())
        self._game, order.played, scene = game, index, Scene(job, game, order, deal)
        while (job.matches or not rounds) and deal_round(game.words, order.words, rotation, deal, rounds):
            rounds += 1
            self._start_line(number, seats, rounds)
            while game.phase != OVER:
                sound = False
                with suppress(SystemError), lookout.following(scene):  # numba's word for an exception in object mode
                    sound = play_noting(game.words, order.words, table.seatings, index, self._buffer)
                if lookout.halt[0]:
                    return
                if not sound:
                    raise StrategyError(
                        f"{explain(scene.entrant(), game, order.bad_move)}\n{job.how_to_see(deal, index)}"
                    )
                self._note_steps()
            self._end_line()

    def play(self, numbers: Iterable[int]) -> list[str]:
        """The lines of these games, which count from 1."""

        def work(lookout: Lookout) -> None:
            _warm_up()
            for number in numbers:
                if not lookout.halt[0]:
                    self._play(number, lookout)

        self.lines = []
        try:
            with self.progress.naming_stalls():
                stall = watched(self.job, work, self.progress.note_stalls)
            if stall:
                raise StrategyError(str(stall))
        except (StrategyError, KeyboardInterrupt):
            self._end_line()
            raise
        return self.lines


def _warm_up() -> None:
    """Compiling is no part of a strategy's time for a move."""
    play_noting(Game().words, Order().words, np.zeros((0, Seating.size), np.int64), 0, np.empty((0, 5), np.int64))


@lru_cache(maxsize=1)
def _departures(job: Job) -> dict[str, object]:
    return job.rules.departures()


def outcome(game: Game) -> dict[str, Any]:
    """The result keys of a record."""
    fools = [seat for seat in range(game.players) if game.fools >> seat & 1]
    places = game.places[: game.players].tolist()
    return {"ending": ENDINGS[game.ending], "places": places, "fools": fools, "bouts": game.bout}
