"""What a job is: who plays whom, under which rules and on which deals, and what is counted.

A *line-up* has the number of the entrant at each position. Every deal is played in several orders of the seats. With
three players and the line-up (0, 1, 1), the seating "rotate" gives three games a deal:

    rotation   seated (the entrant in each seat)   placing (the seat of each position)
    0          (0, 1, 1)                           (0, 1, 2)
    1          (1, 0, 1)                           (1, 2, 0)
    2          (1, 1, 0)                           (2, 0, 1)

A *group* is a set of seats that the tally counts together, such as "strategy1" for all seats of entrant 1.
"""

import math
import pickle
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np

from durak_sim.common.errors import InputError
from durak_sim.common.shell import join_command
from durak_sim.engine.engine_job import MOST_SCORES_MET
from durak_sim.engine.pausable import LogRow
from durak_sim.engine.tally import SEAT_COLUMNS, row_width
from durak_sim.engine.tally_layout import LENGTH_BINS, SideBins, TallyLayout, games_layout
from durak_sim.game.match import LONGEST_MATCH, most_points
from durak_sim.game.scoring import MATCH_WIN, score_unit
from durak_sim.game.seats import by_teams
from durak_sim.game.state import GameState
from durak_sim.native.structs import Integers
from durak_sim.players.entrant import Entrant
from durak_sim.players.identity.source import BUILT_IN
from durak_sim.rules import Rules
from durak_sim.scheduler.ledger import MoveRows, block_end, block_start
from durak_sim.scheduler.line_ups import BALANCED, placings_of, shortest_repeating_part
from durak_sim.scheduler.seatings import Seats, line_up_from, order_from
from durak_sim.views.flat import column

MOST_GAMES_A_CALL = 1 << 17  # of the engine, so that the rows of single games stay within a few megabytes
MOST_GAMES_WITH_MOVES = 256  # likewise, where each game has a row for every decision
BATCH_DEALS = 256  # that a BatchBot is asked about at once
LARGEST_SUM = 2**63 - 1  # that an integer of the tally can hold
MOST_MATCH_SCORES = 1 << 16  # that --why tells apart, since each takes two integers of the tally
MOST_SCORE_BINS = 32  # for one player's points in such a score


class DealtGame(NamedTuple):
    """One of the games that every deal is played in."""

    rotation: int  # its number among the games of its line-up; it goes into the players' random numbers
    seated: Seats  # the entrant in each seat


@dataclass(frozen=True, eq=False)
class JobDescription:
    """All that can be said of a job without playing it. `Job` adds the playing.

    A *position* is a place in a line-up, and a *seat* is a place at the table.
    """

    # Whether the last entrant is a *reference*: it takes no seat, and is asked at the first entrant's decisions.
    has_reference: ClassVar[bool] = False
    plays_reference_out: ClassVar[bool] = False  # whether the game is also played on from the reference's move

    rules: Rules
    seed: int
    entrants: tuple[Entrant, ...]
    line_ups: tuple[Seats, ...]  # each is played on every deal
    seating: str = "rotate"  # as the option of that name
    matches: bool = False
    points: tuple[int, ...] = ()  # at which each match starts, in the order of the line-up
    why: bool = False  # as the option of that name
    tallies: str = ""  # a regular expression for the start of the names of the tallies to keep; "" keeps all
    one_block: bool = False  # whether its ledger adds all deals up in a single block
    per_game: bool = False
    per_move: bool = False
    recorded: bool = False  # each round gives a line of a record
    move_seconds: float | None = None
    replaces_faults: bool = False

    def __deepcopy__(self, memo: object) -> Self:
        """Returns the job itself. A job never changes, so copies of a game share it and its compiled code."""
        return self

    @cached_property
    def pickled(self) -> bytes:
        """The job as it is sent to other processes, without its cached properties."""
        return pickle.dumps(replace(self))

    def starting_state(self) -> GameState:
        """The state from which the engine starts each game."""
        game = GameState.under(self.rules)
        game.in_match = self.matches
        return game

    # Who sits where

    def _placings(self, line_up: Seats, seating: str) -> list[Seats]:
        """For each game of a deal, the seat of each position."""
        return placings_of(line_up, seating, self.entrants, self.points, self.rules.teams)

    def orders_of(self, line_up: Seats, seating: str) -> list[Seats]:
        """For each game that a line-up plays on a deal, the entrant in each seat."""
        return [order_from(line_up, placing) for placing in self._placings(line_up, seating)]

    @cached_property
    def placings(self) -> list[Seats]:
        """For each of the `dealt_games`, the seat of each position of its line-up."""
        return [placing for line_up in self.line_ups for placing in self._placings(line_up, self.seating)]

    @cached_property
    def dealt_games(self) -> list[DealtGame]:
        """The games of one deal, for all the line-ups."""
        games = []
        for line_up in self.line_ups:
            for rotation, seated in enumerate(self.orders_of(line_up, self.seating)):
                games.append(DealtGame(rotation, seated))
        return games

    @property
    def games_per_deal(self) -> int:
        return len(self.dealt_games)

    def deals_for(self, games: int) -> int:
        """The fewest deals that have at least this many games."""
        return (games + self.games_per_deal - 1) // self.games_per_deal

    def seats_of(self, entrant: int) -> int:
        """How many hands an entrant plays in one deal."""
        return sum(game.seated.count(entrant) for game in self.dealt_games)

    @property
    def is_a_comparison(self) -> bool:
        """Whether it pits pairs of entrants against each other, as `Job.versus` does, and keeps only their scores.

        Any other job describes one table in full, as for `run` and `match`.
        """
        return bool(self.tallies)

    @property
    def scores_both_ways(self) -> bool:
        """Whether a pairing also tells what its second entrant would score in the place of the first."""
        return self.rules.two_sided and len(set(self.points)) <= 1

    # The groups of seats that are counted together

    @cached_property
    def has_teams(self) -> bool:
        """Whether its tallies are about two teams, whose partners are never mixed."""
        if not self.rules.teams or self.is_a_comparison:
            return False
        return all(self._keeps_partners(placing) for placing in self.placings)

    def _keeps_partners(self, placing: Seats) -> bool:
        """Whether the line-up's first team gets the seats of one team."""
        its_seats, _ = by_teams(placing)
        seats_of_each_team = by_teams(tuple(range(self.rules.players)))
        return tuple(sorted(its_seats)) in seats_of_each_team

    @cached_property
    def sides_are_alike(self) -> bool:
        """Whether the two teams differ only in the order in which the user listed their players."""
        one, other = by_teams(self.line_ups[0])
        is_fair = self.seating in BALANCED or len(self.entrants) == 1
        return sorted(one) == sorted(other) and is_fair and not any(self.points)

    @cached_property
    def _kinds_of_position(self) -> list[str]:
        """For each position, what sets it apart from its entrant's other positions: its team, or else its points."""
        if self.has_teams and not self.sides_are_alike:
            return ["side0", "side1"] * (self.rules.players // 2)
        if self.points and not self.has_teams and not self.is_a_comparison:
            return [f"start{points}" for points in self.points]
        return [""] * self.rules.players

    @cached_property
    def member_groups(self) -> list[str]:
        """The names of the further groups, such as "side0.strategy1".

        An entrant whose seats are not all of one kind has such a group for each kind of seat.
        """
        line_up = self.line_ups[0]
        groups = []
        for entrant in sorted(set(line_up)):
            kinds = {
                self._kinds_of_position[position] for position, occupant in enumerate(line_up) if occupant == entrant
            }
            if len(kinds) > 1:
                groups += [f"{kind}.strategy{entrant}" for kind in sorted(kinds)]
        return groups

    def group_at(self, position: int) -> str:
        """The smallest group in which a position of the first line-up is counted."""
        group = f"strategy{self.line_ups[0][position]}"
        member = f"{self._kinds_of_position[position]}.{group}"
        return member if member in self.member_groups else group

    def groups_of(self, side: int) -> list[str]:
        """The groups of a team's positions, each once."""
        positions = by_teams(range(self.rules.players))[side]
        return list(dict.fromkeys(self.group_at(position) for position in positions))

    # The sizes of the tallies

    @property
    def score_unit(self) -> int:
        """What the engine counts for a score of 100%."""
        return score_unit(self.rules)

    @property
    def win_unit(self) -> int:
        """What the engine counts for a win that is not shared."""
        return MATCH_WIN if self.matches else 1

    @property
    def outcome_bins(self) -> int:
        """How many outcomes a player can have: places in a round, or totals of points at the end of a match."""
        if self.matches:
            return most_points(self.rules, self.points) + 1
        return self.rules.players

    @property
    def most_penalty(self) -> int:
        """The most points with which a player is expected to end a game."""
        return self.outcome_bins - 1 if self.matches else self.rules.penalties[-1]

    @property
    def side_bins(self) -> int:
        """How many totals a team can end with, or 0 if teams are not counted."""
        if not self.has_teams:
            return 0
        return self.most_penalty * (self.rules.players // 2) + 1

    @property
    def needed_score_bins(self) -> int:
        """How many totals a player can have while a match goes on."""
        can_pass_the_target = self.rules.rounds or self.rules.level == "play-on"
        return self.outcome_bins if can_pass_the_target else self.rules.target

    @property
    def score_bins(self) -> int:
        """How many bins the tally has for one player's points during a match, or 0 if such scores are not counted."""
        if not (self.why and self.matches) or self.is_a_comparison:
            return 0
        players = self.rules.players
        # A score has one total for each player, so the tally needs this many to the power of the players.
        fitting_the_tally = int(MOST_MATCH_SCORES ** (1 / players) + 1e-9)  # the root may be rounded just too low
        fitting_the_engine = MOST_SCORES_MET // players  # it remembers each score that a match passes through
        return min(self.needed_score_bins, fitting_the_tally, fitting_the_engine, MOST_SCORE_BINS)

    @property
    def rivals(self) -> int:
        """In a comparison, how many positions have their side's penalty points counted beside everyone else's.

        With two sides these are the first two positions. With more it is the first, who sits alone among the others.
        """
        if not self.is_a_comparison:
            return 0
        return 2 if self.rules.two_sided else 1

    @property
    def length_step(self) -> int:
        """How many rounds share a bin of the lengths of matches. A usual match then needs at most half of the bins."""
        rules = self.rules
        if rules.rounds or not self.matches:
            return 1
        points_of_a_match = rules.target * rules.players
        points_of_half_the_bins = sum(rules.penalties) * LENGTH_BINS // 2
        return 1 + points_of_a_match // points_of_half_the_bins

    @cached_property
    def layout(self) -> TallyLayout:
        bins = SideBins(self.side_bins, self.score_bins, by_kind_of_deal=self.why and self.has_teams)
        return games_layout(
            len(self.entrants),
            self.rules.players,
            self.outcome_bins,
            self.member_groups,
            bins,
            self.plays_reference_out,
        )

    # The rows of single games and decisions

    @property
    def writes_rows(self) -> bool:
        """Whether the engine writes a row for each game."""
        return self.per_game or self.per_move

    @property
    def logs_moves(self) -> bool:
        return self.per_move or self.plays_reference_out

    def count_logged(
        self, log: Integers, game: GameState, first_deal: int, rows: Integers, sums: Integers
    ) -> list[MoveRows]:
        """The logged decisions as the ledger keeps them: in the order of the games, each with its seat's score.

        Another kind of job may also add to `sums` here.
        """
        game_column = LogRow.fields["played"].offset
        log = log[np.argsort(log[:, game_column], kind="stable")]
        game_rows = rows.reshape(-1, row_width(self.rules.players))
        first_score = row_width(0)  # a row has the game's columns, and then each seat's, with its score first
        scores = game_rows[:, first_score :: len(SEAT_COLUMNS)]
        own_scores = scores[log[:, game_column], log[:, column("seat")]]
        log[:, game_column] += first_deal * self.games_per_deal
        return [np.column_stack([log, own_scores])]

    # How much is played at once, and where

    def check_countable(self) -> None:
        """Refuses a job in which the square of one deal's sum would not fit an integer of the tally."""
        if self._largest_sum_of_a_deal**2 > LARGEST_SUM:
            raise InputError(
                f"matches of up to {self._highest_total:,} points cannot be counted over {self.games_per_deal:,} "
                "orders of the seats. Take fewer rounds or smaller penalties, or use --seating rotate."
            )

    @property
    def _highest_total(self) -> int:
        return most_points(self.rules, self.points, LONGEST_MATCH) if self.matches else 0

    @property
    def _largest_sum_of_a_deal(self) -> int:
        hands = max(self.seats_of(entrant) for entrant in range(len(self.entrants)))
        largest_of_a_game = max(self._highest_total + 1, self.rules.penalties[-1], MATCH_WIN, LONGEST_MATCH)
        return max(hands, self.games_per_deal) * largest_of_a_game

    @cached_property
    def most_deals(self) -> int:
        """The most deals for one call of the engine, so that no sum of squares overflows and the rows stay few."""
        self.check_countable()
        has_many_rows = self.per_move
        # The result also limits a batch, whose size can change a network's play. So there a record must not lower it.
        if self.recorded and not any(entrant.player.batched for entrant in self.entrants):
            has_many_rows = True
        games = MOST_GAMES_WITH_MOVES if has_many_rows else MOST_GAMES_A_CALL
        fitting_the_tally = LARGEST_SUM // self._largest_sum_of_a_deal**2
        return max(min(games // self.games_per_deal, fitting_the_tally), 1)

    @property
    def users_entrants(self) -> list[Entrant]:
        """The entrants that are not built in, and so may crash or hang."""
        return [entrant for entrant in self.entrants if entrant.source.origin != BUILT_IN]

    @cached_property
    def hosted(self) -> bool:
        """Whether the job needs a Host: it has a player that is not compiled, or it must survive a player's crash."""
        if self.replaces_faults and self.users_entrants:
            return True
        return not all(entrant.player.is_compiled for entrant in self.entrants)

    @cached_property
    def slot_count(self) -> int:
        """How many deals are played at once. A batched player wants many, but a program can follow only one game."""
        players = [entrant.player for entrant in self.entrants]
        if any(player.batched for player in players) and not any(player.one_game_at_a_time for player in players):
            return min(BATCH_DEALS, self.most_deals)
        return 1

    def cut_at(self, deal: int) -> int:
        """Rounds the end of a range of deals up to the end of a batch. Batches start anew with each block.

        A network can round differently in another batch, so the deals that are played together never vary.
        """
        if self.slot_count == 1 or deal == 0:
            return deal
        last_deal = deal - 1
        start = block_start(last_deal)
        batches = math.ceil((deal - start) / self.slot_count)
        return min(start + batches * self.slot_count, block_end(last_deal))

    # Naming a game. `index` is the game's place among the `dealt_games`

    def line_up_of(self, index: int) -> Seats:
        return line_up_from(self.dealt_games[index].seated, self.placings[index])

    def number_of(self, deal: int, index: int) -> int:
        """A game's number, as `run --game` counts the games of this line-up."""
        games_of_line_up = self.games_per_deal
        if len(self.line_ups) > 1:
            games_of_line_up = len(self.orders_of(self.line_up_of(index), self.seating))
        return deal * games_of_line_up + self.dealt_games[index].rotation + 1

    def how_to_see(self, deal: int, index: int) -> str:
        """Names a game, and the command that shows it."""
        number = self.number_of(deal, index)
        game = f"Seed {self.seed}, game {number:,}"
        line_up = self.line_up_of(index)
        if any(self.entrants[entrant].argument is None for entrant in line_up):
            return f"{game}. To see it move by move, put the strategy in a file and run that with --game {number}."
        return f"{game}; see it with: {join_command(self._command_for(line_up))} --game {number}"

    def _names_for(self, line_up: Seats) -> list[str]:
        """The arguments with which `run` seats this line-up."""
        entrants = shortest_repeating_part(line_up)
        names = [str(self.entrants[entrant].argument) for entrant in entrants]
        # `run` takes equal arguments for one entrant, so different entrants need labels there.
        would_be_merged = self.seating != "separate" and len(set(names)) < len(set(entrants))
        if would_be_merged:
            return [f"player{entrant + 1}={self.entrants[entrant].local_spec}" for entrant in entrants]
        return names

    def _command_for(self, line_up: Seats) -> list[str]:
        command = ["durak-sim", "match" if self.matches else "run", *self._names_for(line_up)]
        command += [*self.rules.flags(), "--seed", str(self.seed)]
        has_the_usual_orders = self.orders_of(line_up, self.seating) == self.orders_of(line_up, "fair")
        if self.seating in ("separate", "neighbours") or not has_the_usual_orders:
            command += ["--seating", self.seating]
        if self.points:
            command += ["--points", ",".join(map(str, self.points))]
        if self.move_seconds:
            command += ["--move-seconds", f"{self.move_seconds:g}"]
        return command
