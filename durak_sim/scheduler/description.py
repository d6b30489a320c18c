"""A job: who plays whom, under which rules and on which deals."""

import math
import pickle
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from durak_sim.common.errors import InputError
from durak_sim.common.shell import join_command
from durak_sim.engine.pausable import LogRow
from durak_sim.engine.tally import SEAT_COLUMNS, row_width
from durak_sim.engine.tally_layout import LENGTH_BINS, MOST_GROUPS, SideBins, TallyLayout, games_layout
from durak_sim.game.match import LONGEST_MATCH, most_points
from durak_sim.game.scoring import MATCH_WIN, score_unit
from durak_sim.game.state import GameState
from durak_sim.native.structs import Words
from durak_sim.players.entrant import Entrant
from durak_sim.players.identity.source import BUILT_IN
from durak_sim.rules import Rules
from durak_sim.scheduler.ledger import MoveRows, block_end, block_start
from durak_sim.scheduler.seatings import Seats, all_orders, fair_orders, rotations, seats_at, two_alternate
from durak_sim.views.flat import column

MOST_GAMES_A_CALL = 1 << 17
MOST_GAMES_WITH_MOVES = 256
BATCH_DEALS = 256
SCORES = r"strategy\d+\.(score|why|faults|moves)|cross|leak|changes|playbook|side\.of"  # those that a comparison needs
MOST_SCORES, MOST_SCORE_BINS = 1 << 16, 32  # of a match, that --why tells apart
BALANCED = ("fair", "neighbours")  # the seatings in which the order of typing decides nobody's neighbours
Kind = TypeVar("Kind", bound="Job")
Item = TypeVar("Item")


def _round_the_table(one: Sequence[Item], other: Sequence[Item]) -> list[Item]:
    return [player for pair in zip(one, other, strict=True) for player in pair]


def _order(line_up: Seats, seats: Seats) -> Seats:
    return tuple(line_up[seats.index(seat)] for seat in range(len(seats)))


def _moved_back(order: Seats, seats: Seats) -> Seats:
    return tuple(order[seat] for seat in seats)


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
    points: tuple[int, ...] = ()  # at which each match starts, in the order of the line-up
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
        if any(entrant.members for entrant in named):
            if len(named) > 2:
                raise InputError(
                    f"a table has two teams, not {len(named)}. Name two sides, or else each seat's player."
                )
            named = _round_the_table(*(side.seated(rules) for side in (named[0], named[-1])))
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
        players, sides = [entrant.players[0] for entrant in entrants], []
        partners: dict[Any, int] = {}
        for number, entrant in enumerate(entrants):
            for partner in entrant.seated(rules)[1:] if entrant.members else ():
                if partners.setdefault(partner.identity, len(players)) == len(players):
                    players.append(partner)
            sides.append([number, *(partners[partner.identity] for partner in entrant.players[1:])])
        if len(players) > (most := MOST_GROUPS - rules.players - 2):
            raise InputError(f"these teams have {len(players)} different players, and the limit is {most}.")
        size = rules.players // 2
        line_ups = [
            tuple(_round_the_table((sides[a] * size)[:size], (sides[b] * size)[:size]))
            if rules.two_sided
            else (a, *[b] * (rules.players - 1))
            for a, b in pairs
        ]
        job = cls(
            rules, seed, tuple(players), tuple(line_ups), "fair" if partners else "rotate", tallies=SCORES, **options
        )
        # A line-up with fewer orders is repeated, so that all count alike.
        orders = [len(job.orders_of(line_up, job.seating)) for line_up in line_ups]
        repeated = (
            line_up for line_up, own in zip(line_ups, orders, strict=True) for _ in range(math.lcm(*orders) // own)
        )
        return replace(job, line_ups=tuple(repeated))

    def as_kind(self, kind: type[Kind], **changes: Any) -> Kind:
        """The same games in a job of another kind."""
        return kind(**{one.name: getattr(self, one.name) for one in fields(Job)} | changes)

    def _placings(self, line_up: Seats, seating: str) -> list[Seats]:
        """For each game of a deal, the seat of each position. Points move with their players."""
        players = list(zip(line_up, self.points or [0] * len(line_up), strict=True))
        tags = tuple(map(players.index, players)) if any(self.points) else line_up
        keys = [(one.strategy, repr(one.values), one.spec, one.name) for one in self.entrants]
        plays = [self.entrants[entrant].play_key for entrant in line_up]
        are_two_under_labels = not self.rules.teams and len(set(plays)) == 2 and two_alternate(plays)
        is_fair_already = seating == "fair" and (two_alternate(line_up) or are_two_under_labels)
        is_balanced = seating in BALANCED and not is_fair_already
        if seating == "all":
            orders = all_orders(tags)
        elif is_balanced and fair_orders(line_up, self.rules.teams, keys) != rotations(line_up):
            orders = fair_orders(
                tags, self.rules.teams, [(keys[e], own) for e, own in players] if any(self.points) else keys
            )
        else:
            orders = rotations(tags)
        return [seats_at(tags, order) for order in orders]

    def orders_of(self, line_up: Seats, seating: str) -> list[Seats]:
        return [_order(line_up, seats) for seats in self._placings(line_up, seating)]

    @cached_property
    def placings(self) -> list[Seats]:
        """For each of the `seatings`, the seat of each position of its line-up."""
        return [seats for line_up in self.line_ups for seats in self._placings(line_up, self.seating)]

    @cached_property
    def has_teams(self) -> bool:
        """Whether its tallies are about two teams, whose partners are never mixed."""
        keep_partners = all(len({seat % 2 for seat in seats[::2]}) == 1 for seats in self.placings)
        return self.rules.teams and not self.tallies and keep_partners

    @cached_property
    def sides_are_alike(self) -> bool:
        """Whether nothing but the order of typing tells the two teams apart."""
        line_up = self.line_ups[0]
        is_fair = self.seating in BALANCED or len(self.entrants) == 1
        return sorted(line_up[::2]) == sorted(line_up[1::2]) and is_fair and not any(self.points)

    @cached_property
    def _kinds_of_seat(self) -> list[str]:
        """For each position, what sets it apart from others of its entrant: its team, or else its starting points."""
        positions = range(self.rules.players)
        if self.has_teams and not self.sides_are_alike:
            return [f"side{position % 2}" for position in positions]
        if self.points and not self.has_teams:
            return [f"start{points}" for points in self.points]
        return ["" for _ in positions]

    @cached_property
    def members(self) -> list[str]:
        """An entrant whose seats are not all alike also has a group for each kind of them."""
        groups = []
        for entrant in sorted(set(self.line_ups[0])):
            seated = zip(self.line_ups[0], self._kinds_of_seat, strict=True)
            kinds = sorted({kind for own, kind in seated if own == entrant})
            if len(kinds) > 1:
                groups += [f"{kind}.strategy{entrant}" for kind in kinds]
        return groups

    def group_at(self, position: int) -> str:
        group = f"strategy{self.line_ups[0][position]}"
        member = f"{self._kinds_of_seat[position]}.{group}"
        return member if member in self.members else group

    def groups_of(self, side: int) -> list[str]:
        return list(dict.fromkeys(map(self.group_at, range(side, self.rules.players, 2))))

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
        return most_points(self.rules, self.points) + 1 if self.matches else self.rules.players

    @property
    def most_penalty(self) -> int:
        """The most points with which a player is expected to end a game."""
        return self.outcome_bins - 1 if self.matches else self.rules.penalties[-1]

    @property
    def side_bins(self) -> int:
        return self.most_penalty * (self.rules.players // 2) + 1 if self.has_teams else 0

    @property
    def score_bins(self) -> int:
        """How many totals of each player the scores of a match are told apart by."""
        rules, fitting = self.rules, int(MOST_SCORES ** (1 / self.rules.players) + 1e-9)
        needed = self.outcome_bins if rules.rounds or rules.level == "play-on" else rules.target
        return (
            min(needed, fitting, MOST_SCORE_BINS, 96 // rules.players)
            if self.why and self.matches and not self.tallies
            else 0
        )

    @property
    def rivals(self) -> int:
        """How many of a line-up's first positions are compared by their sides' points."""
        return (2 if self.rules.two_sided else 1) if self.tallies else 0

    @property
    def length_step(self) -> int:
        """How many rounds share a bin of the lengths of matches."""
        rules = self.rules
        if rules.rounds or not self.matches:
            return 1
        return 1 + rules.target * rules.players // (sum(rules.penalties) * LENGTH_BINS // 2)

    @cached_property
    def layout(self) -> TallyLayout:
        sizes = len(self.entrants), self.rules.players, self.outcome_bins
        bins = SideBins(self.side_bins, self.score_bins, self.why and self.has_teams)
        return games_layout(*sizes, self.members, bins, self.plays_reference_out)

    @cached_property
    def most_deals(self) -> int:
        """The deals of one call of the engine: few enough for each sum of squares to fit a word, and for few rows."""
        hands = max(self.games_per_deal, *map(self.seats_of, range(len(self.entrants))))
        points = most_points(self.rules, self.points, LONGEST_MATCH) + 1 if self.matches else 0
        largest = hands * max(points, self.rules.penalties[-1], MATCH_WIN, LONGEST_MATCH)
        if largest**2 >= 2**63:
            raise InputError(
                f"matches of up to {points - 1:,} points cannot be counted over {self.games_per_deal:,} "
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

    def line_up_of(self, index: int) -> Seats:
        return _moved_back(self.seatings[index][1], self.placings[index])

    def number_of(self, deal: int, index: int) -> int:
        """A game's number, as `run --game` counts the games of this line-up."""
        rotation, _ = self.seatings[index]
        line_up = self.line_up_of(index)
        games = self.games_per_deal if len(self.line_ups) == 1 else len(self.orders_of(line_up, self.seating))
        return deal * games + rotation + 1

    def how_to_see(self, deal: int, index: int) -> str:
        """Names a game, and the command that shows it."""
        line_up, number = self.line_up_of(index), self.number_of(deal, index)
        period = next(n for n in range(1, len(line_up) + 1) if line_up == line_up[:n] * (len(line_up) // n))
        game, named = f"Seed {self.seed}, game {number:,}", [self.entrants[e].argument for e in line_up[:period]]
        if None in named:
            return f"{game}. To see it move by move, put the strategy in a file and run that with --game {number}."
        if self.seating != "separate" and len({*named}) < len({*line_up}):  # `run` would take them for one entrant
            named = [f"player{entrant + 1}={self.entrants[entrant].local_spec}" for entrant in line_up[:period]]
        command = ["durak-sim", "match" if self.matches else "run", *map(str, named)]
        command += [*self.rules.flags(), "--seed", str(self.seed)]
        if self.seating in ("separate", "neighbours") or self.orders_of(line_up, self.seating) != self.orders_of(
            line_up, "fair"
        ):
            command += ["--seating", self.seating]
        if self.points:
            command += ["--points", ",".join(map(str, self.points))]
        if self.move_seconds:
            command += ["--move-seconds", f"{self.move_seconds:g}"]
        return f"{game}; see it with: {join_command(command)} --game {number}"
