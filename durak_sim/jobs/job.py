"""A job: who plays whom, under which rules and on which deals."""

import pickle
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from durak_sim.engine.pausable import LogRow
from durak_sim.engine.tally import SEAT_COLUMNS, row_width
from durak_sim.engine.tally_layout import LENGTH_BINS, TallyLayout, games_layout, moves_layout
from durak_sim.errors import InputError
from durak_sim.game.match import LONGEST_MATCH, most_points
from durak_sim.game.scoring import MATCH_WIN, score_unit
from durak_sim.game.state import GameState
from durak_sim.identity.source import BUILT_IN
from durak_sim.jobs.ledger import MoveRows, block_end, block_start
from durak_sim.jobs.seatings import Seats, all_orders, fair_orders, rotations
from durak_sim.native.structs import Words
from durak_sim.notation import Move
from durak_sim.players.entrant import Entrant
from durak_sim.rules import Rules
from durak_sim.shell import join_command
from durak_sim.views.flat import column

MOST_GAMES_A_CALL = 1 << 17
MOST_GAMES_WITH_MOVES = 256
BATCH_DEALS = 256
SCORES = r"strategy\d+\.(score|why|faults)|cross|leak|changes|playbook"  # the tallies that a comparison needs
Kind = TypeVar("Kind", bound="Job")


@dataclass(frozen=True, eq=False)
class Job:
    has_reference: ClassVar[bool] = False
    plays_reference_out: ClassVar[bool] = False

    rules: Rules
    seed: int
    entrants: tuple[Entrant, ...]
    line_ups: tuple[Seats, ...]  # each is played on every deal
    seating: str = "rotate"  # as the option of that name
    matches: bool = False
    why: bool = False
    tallies: str = ""  # it keeps those whose names start like this pattern
    one_block: bool = False
    per_game: bool = False
    per_move: bool = False
    recorded: bool = False  # each round gives a line of a record
    move_seconds: float | None = None
    replaces_faults: bool = False

    @classmethod
    def of_line_up(cls, rules: Rules, seed: int, named: Sequence[Entrant], seating: str, **options: Any) -> "Job":
        """Names fill the seats in turn. Those that play alike become one entrant, unless they are kept separate."""
        if rules.players % len(named):
            fitting = ", ".join(str(n) for n in range(1, rules.players + 1) if rules.players % n == 0)
            raise InputError(
                f"{len(named)} strategies cannot fill {rules.players} seats in turn. "
                f"Name {fitting} of them, repeating one if need be, or change the rules' players."
            )
        keys = [place if seating == "separate" else entrant.identity for place, entrant in enumerate(named)]
        distinct = [key for place, key in enumerate(keys) if key not in keys[:place]]
        line_up = tuple(map(distinct.index, keys)) * (rules.players // len(named))
        entrants = tuple(named[keys.index(key)] for key in distinct)
        job = cls(rules, seed, entrants, (line_up,), seating, **options)
        _ = job.most_deals
        return job

    @classmethod
    def versus(
        cls, rules: Rules, seed: int, entrants: Sequence[Entrant], pairs: Sequence[tuple[int, int]], **options: Any
    ) -> "Job":
        """A job of side against side where there are two sides, and otherwise of one of the first among the second."""
        seats = rules.players
        line_ups = tuple((a, b) * (seats // 2) if rules.two_sided else (a, *[b] * (seats - 1)) for a, b in pairs)
        return cls(rules, seed, tuple(entrants), line_ups, tallies=SCORES, **options)

    def as_kind(self, kind: type[Kind], **changes: Any) -> Kind:
        """The same games in a job of another kind."""
        return kind(**{field.name: getattr(self, field.name) for field in fields(Job)} | changes)

    def orders_of(self, line_up: Seats, seating: str) -> list[Seats]:
        if seating != "fair":
            return all_orders(line_up) if seating == "all" else rotations(line_up)
        keys = [(one.strategy, repr(one.values), one.spec, one.name) for one in self.entrants]
        return fair_orders(line_up, self.rules.teams, keys)

    def __deepcopy__(self, memo: object) -> Self:
        """A job never changes, so copies of a game share it and its compiled code."""
        return self

    @cached_property
    def pickled(self) -> bytes:
        """The job as it is sent to other processes, without what has been worked out for it here."""
        return pickle.dumps(replace(self))

    @cached_property
    def seatings(self) -> list[tuple[int, Seats]]:
        """The games of one deal: a rotation's number, which feeds the noise, and who sits where."""
        return [seating for line_up in self.line_ups for seating in enumerate(self.orders_of(line_up, self.seating))]

    @property
    def games_per_deal(self) -> int:
        return len(self.seatings)

    def deals_for(self, games: int) -> int:
        return -(-games // self.games_per_deal)

    def seats_of(self, entrant: int) -> int:
        """How many hands an entrant plays in one deal."""
        return sum(seats.count(entrant) for _, seats in self.seatings)

    @property
    def score_unit(self) -> int:
        return score_unit(self.rules)

    @property
    def win_unit(self) -> int:
        return MATCH_WIN if self.matches else 1

    @property
    def outcome_bins(self) -> int:
        """The places of a round, or the totals with which a match can end."""
        return most_points(self.rules) + 1 if self.matches else self.rules.players

    @property
    def length_step(self) -> int:
        """How many rounds share a bin of the lengths of matches."""
        rules = self.rules
        if rules.rounds or not self.matches:
            return 1
        return 1 + rules.target * rules.players // (sum(rules.penalties) * LENGTH_BINS // 2)

    @cached_property
    def layout(self) -> TallyLayout:
        return games_layout(len(self.entrants), self.rules.players, self.outcome_bins)

    @cached_property
    def most_deals(self) -> int:
        """The deals of one call of the engine: few enough for each sum of squares to fit a word, and for few rows."""
        hands = max(self.games_per_deal, *map(self.seats_of, range(len(self.entrants))))
        largest = hands * max(self.outcome_bins, self.rules.penalties[-1], MATCH_WIN, LONGEST_MATCH)
        if largest**2 >= 2**63:
            raise InputError(
                f"matches of up to {most_points(self.rules):,} points cannot be counted over {self.games_per_deal:,} "
                "orders of the seats. Take fewer rounds or smaller penalties, or use --seating rotate."
            )
        games = MOST_GAMES_WITH_MOVES if self.per_move else MOST_GAMES_A_CALL
        if self.recorded and not any(entrant.player.batched for entrant in self.entrants):  # a batch keeps its size
            games = MOST_GAMES_WITH_MOVES
        return max(min(games // self.games_per_deal, (2**63 - 1) // largest**2), 1)

    @property
    def logs_moves(self) -> bool:
        return self.per_move or self.plays_reference_out

    def rows_in(self, log: Words, game: GameState, first_deal: int, rows: Words, sums: Words) -> list[MoveRows]:
        """What the ledger gets of the logged decisions: each with its score, in the order of the games."""
        played = LogRow.fields["played"].offset
        log = log[np.argsort(log[:, played], kind="stable")]
        scores = rows.reshape(-1, row_width(self.rules.players))[:, row_width(0) :: len(SEAT_COLUMNS)]
        own = scores[log[:, played], log[:, column("seat")]]
        log[:, played] += first_deal * self.games_per_deal
        return [np.column_stack([log, own])]

    @cached_property
    def hosted(self) -> bool:
        """Whether it has a player that Python must ask, or one whose crash it must survive."""
        survives = self.replaces_faults and any(entrant.source.origin != BUILT_IN for entrant in self.entrants)
        return survives or not all(entrant.player.is_compiled for entrant in self.entrants)

    @cached_property
    def slots(self) -> int:
        """How many deals are played at once. A BatchBot wants many, but a program can follow only one game."""
        players = [entrant.player for entrant in self.entrants]
        wants_many = any(one.batched for one in players) and not any(one.one_game_at_a_time for one in players)
        return min(BATCH_DEALS, self.most_deals) if wants_many else 1

    def cut_at(self, deal: int) -> int:
        """The first place from `deal` on where play may stop.

        A network can round differently in another batch, so the deals that are played together never vary.
        """
        if self.slots == 1 or deal == 0:
            return deal
        start = block_start(deal - 1)
        return min(start + -(-(deal - start) // self.slots) * self.slots, block_end(deal - 1))

    def number_of(self, deal: int, index: int) -> int:
        """A game's number, as `run --game` counts the games of this line-up."""
        rotation, _ = self.seatings[index]
        line_up = self.seatings[index - rotation][1]
        games = self.games_per_deal if len(self.line_ups) == 1 else len(rotations(line_up))
        return deal * games + rotation + 1

    def how_to_see(self, deal: int, index: int) -> str:
        """Names a game, and the command that shows it."""
        rotation, _ = self.seatings[index]
        line_up = self.seatings[index - rotation][1]
        number = self.number_of(deal, index)
        period = next(n for n in range(1, len(line_up) + 1) if line_up == line_up[:n] * (len(line_up) // n))
        game, named = f"Seed {self.seed}, game {number:,}", [self.entrants[e].argument for e in line_up[:period]]
        if None in named:
            return f"{game}. To see it move by move, put the strategy in a file and run that with --game {number}."
        command = ["durak-sim", "match" if self.matches else "run", *map(str, named)]
        command += [*self.rules.flags(), "--seed", str(self.seed)]
        if self.seating == "separate" or self.orders_of(line_up, self.seating) != self.orders_of(line_up, "fair"):
            command += ["--seating", self.seating]
        if self.move_seconds:
            command += ["--move-seconds", f"{self.move_seconds:g}"]
        return f"{game}; see it with: {join_command(command)} --game {number}"


@dataclass(frozen=True, eq=False, kw_only=True)
class Playouts(Job):
    """The moves of one position, played out by one strategy. A guess at the hidden cards stands for a deal."""

    position: Words
    moves: tuple[Move, ...]
    first_sample: int = 0

    @cached_property
    def seatings(self) -> list[tuple[int, Seats]]:
        return [(0, self.line_ups[0])] * len(self.moves)

    @cached_property
    def layout(self) -> TallyLayout:
        return moves_layout(len(self.moves))

    def how_to_see(self, deal: int, index: int) -> str:
        return f"Seed {self.seed}, sample {self.first_sample + deal + 1:,} of the analysis."
