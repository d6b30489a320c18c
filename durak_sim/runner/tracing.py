"""Playing one game of a job by itself, move by move, as a record."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from durak_sim.engine.game import DEFEND, ENDINGS, OVER, Game
from durak_sim.engine.simulate import deal_round, play_noting
from durak_sim.engine.view import moves_of
from durak_sim.errors import StrategyError
from durak_sim.notation import move_name, names, show
from durak_sim.plugins.faults import explain
from durak_sim.runner.jobs import Job
from durak_sim.runner.table import table_for

_COMPACT = (",", ":")


@lru_cache(maxsize=1 << 14)
def _legal(phase: int, legal: int, transfers: int) -> str:
    return '","'.join(_move(move, phase) for move in moves_of(phase, legal, transfers))


@lru_cache(maxsize=1 << 10)
def _move(move: int, phase: int) -> str:
    return move_name(move, phase == DEFEND)


def trace(job: Job, number: int) -> Iterator[str]:
    """A line of JSON for each round of game `number`, from 1. A fault is raised after the moves that led to it."""
    table = table_for(job)
    deal, index = divmod(number - 1, job.games_per_deal)
    rotation, seats = job.seatings[index]
    game, buffer = Game(table.game.words.copy()), np.empty((256, 5), np.int64)
    rules, rounds = _departures(job), 0
    while (job.matches or not rounds) and deal_round(game.words, table.order.words, rotation, deal, rounds):
        rounds += 1
        top = game.top[game.drawn : game.deck + 1]
        start = {"seed": job.seed, "game": number, "strategies": [job.entrants[entrant].name for entrant in seats]}
        if job.matches:
            start |= {"round": rounds, "points": game.points[: len(seats)].tolist()}
        start |= {
            "rules": rules,
            "trump": show(game.trump_card),
            "hands": [names(hand) for hand in game.hands[: len(seats)].tolist()],
            "stock": [show(card) for card in (top[1:] ^ top[:-1]).tolist()],
            "attacker": game.turn,
        }
        steps, failed = [], False
        while game.phase != OVER and not failed:
            noted, failed = play_noting(game.words, table.seatings, index, buffer)
            steps += [
                f'{{"seat":{seat},"move":"{_move(move, phase)}","legal":["{_legal(phase, legal, transfers)}"]}}'
                for seat, phase, legal, transfers, move in buffer[: noted - failed].tolist()
            ]
        line = f'{json.dumps(start, separators=_COMPACT)[:-1]},"steps":[{",".join(steps)}]'
        if failed:
            yield line + "}"
            fault = explain(job.entrants[seats[game.seat]], game, int(buffer[noted - 1, 4]))
            raise StrategyError(f"{fault}\n{job.how_to_see(deal, index)}")
        yield f"{line},{json.dumps(outcome(game), separators=_COMPACT)[1:]}"


@lru_cache(maxsize=1)
def _departures(job: Job) -> dict[str, object]:
    return job.rules.departures()


def outcome(game: Game) -> dict[str, Any]:
    """The result keys of a record."""
    fools = [seat for seat in range(game.players) if game.fools >> seat & 1]
    places = game.places[: game.players].tolist()
    return {"ending": ENDINGS[game.ending], "places": places, "fools": fools, "bouts": game.bout}
