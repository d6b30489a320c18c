"""`tournament`: every pairing on the same deals."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, combinations_with_replacement, permutations, product
from typing import TYPE_CHECKING, Self

import pandas as pd

from durak_sim.common.errors import InputError, unknown
from durak_sim.common.json_data import Json
from durak_sim.common.wording import joined, label, plural
from durak_sim.players.entrant import Entrant
from durak_sim.records.scoreboard import bare_score
from durak_sim.report.page import Note, Page, Table
from durak_sim.report.why import Habits, Why, whose_habits, why_of
from durak_sim.scheduler.ledger import Block, Ledgers
from durak_sim.scheduler.requests import Request
from durak_sim.stats.habits import habits
from durak_sim.stats.totals import Totals
from durak_sim.studies.options import TournamentOptions
from durak_sim.studies.result import Result
from durak_sim.studies.study import MAX_ENTRANTS, Changes, Study
from durak_sim.studies.tournament.unfinished import Pairing, blocks_in_common, entrants_of, linked_ledgers

if TYPE_CHECKING:
    from durak_sim.studies.tournament.contents import Contents
    from durak_sim.studies.tournament.leaders import Leaders
    from durak_sim.studies.tournament.pairs import Pair, PairReport
    from durak_sim.studies.tournament.standings import Standings

PLAYERS_FOR_PAIRS = 4  # two teams of two
MOST_UNRATED_NAMED = 10  # in the note of an unfinished league


@dataclass(repr=False, eq=False)
class TournamentResult(Result):
    """The result of `tournament`. `table` has each row's score against each column, and `pairings` intervals too.

    With `vary`, each frame has the rows of all leagues, beside their settings. `leagues` then has the standings.
    """

    _leaders: "Leaders | None"
    leagues: pd.DataFrame | None
    ratings: pd.DataFrame
    pairs: pd.DataFrame | None
    partners: pd.DataFrame | None
    table: pd.DataFrame
    pairings: pd.DataFrame
    habits: pd.DataFrame | None
    trumps: pd.DataFrame | None


def _sort_key(entrant: Entrant) -> tuple[str, ...]:
    """Sorts entrants by strategy, values, spec and code. The name, which a label changes, only breaks ties."""
    play = repr((entrant.strategy, tuple(entrant.values.items())))
    return play, entrant.spec, entrant.source.fingerprint, entrant.name


def _ledger_label(first: int, second: int) -> str:
    return f"{first} v {second}"


def _refuse_repeated_names(entrants: Sequence[Entrant]) -> None:
    counts = Counter(entrant.name for entrant in entrants)
    for name, count in counts.items():
        if count > 1:
            raise InputError(f"{name} is entered twice. Name each strategy once, or give each a label.")


def _habits_of(entrant: int, played: Mapping[Pairing, Totals], starts_level: bool) -> Json:
    """How an entrant played, over all its pairings. After an uneven start, only those of its own row count."""
    its_games = []
    for pairing, totals in played.items():
        counted = pairing if starts_level else pairing[:1]
        if entrant in counted:
            group = f"strategy{pairing.index(entrant)}"
            its_games.append((totals, group))
    return habits(its_games)


class Tournament(Study[TournamentOptions]):
    """A league, in which everyone plays everyone, or a gauntlet, in which the entrants play those of --against.

    An entrant's place is its index in `field`, and not its rank.
    """

    model = TournamentOptions
    # A study from an older run folder keeps method 1. That seated a pair's members as typed, and not in sorted order,
    # and gave a gauntlet's opponents a mean of penalty points too.
    method = 2
    untallied = (*Study.untallied, "anchor", "pairs")

    def _refuse_impossible_pairs(self) -> None:
        if not self.rules.teams:
            raise InputError(f"--pairs makes teams of two, and the rules {self.rules} have none. Use --rules teams.")
        if self.rules.players != PLAYERS_FOR_PAIRS:
            raise InputError(
                f"--pairs makes teams of two, but with {self.rules.players} players a team has "
                f"{self.rules.players // 2}. Use --set players=4, or name each team, as in A+B+C."
            )
        if any(entrant.members for entrant in self.entrants):
            raise InputError("--pairs makes the teams itself, so name single strategies.")
        pairs = math.comb(len(self.entrants) + 1, 2)  # a strategy is also its own partner
        if pairs > MAX_ENTRANTS:
            raise InputError(f"{pairs:,} pairs are more than the limit of {MAX_ENTRANTS}. Name fewer strategies.")

    @property
    def _partners(self) -> list[Entrant]:
        """The strategies of --pairs. Where partners may start on different points, a pair is named as it sits."""
        return self.entrants if self.starts_level else sorted(self.entrants, key=_sort_key)

    @cached_property
    def teams(self) -> "dict[Pair, Entrant]":
        """With --pairs, the team of each two strategies. A team of two copies is just the strategy itself."""
        if not self.options.pairs:
            return {}
        self._refuse_impossible_pairs()
        partners = self._partners
        teams = {}
        for first, second in combinations_with_replacement(range(len(partners)), 2):
            if first == second:
                teams[first, second] = partners[first]
            else:
                teams[first, second] = self._team_of(partners[first], partners[second])
        return teams

    def _team_of(self, first: Entrant, second: Entrant) -> Entrant:
        """The team of two strategies. Its name follows the given order, but its seating does not."""
        members = [first, second]
        if self.method > 1:  # an older folder's pairs sit as they were typed
            members.sort(key=_sort_key)
        return replace(Entrant.of_team(members), name=f"{first.name}+{second.name}")

    @property
    def entered(self) -> list[Entrant]:
        """Those who compete: the teams with --pairs, and else the strategies."""
        return list(self.teams.values()) if self.teams else self.entrants

    @property
    def faced(self) -> list[Entrant]:
        """The opponents of `entered`: those of --against in a gauntlet, and else `entered` itself."""
        return self.against if self.against else self.entered

    @cached_property
    def field(self) -> list[Entrant]:
        """All who play, each once. In a gauntlet, a strategy may be both an entrant and an opponent."""
        by_name = {entrant.name: entrant for entrant in self.entered + self.against}
        return list(by_name.values())

    @cached_property
    def names(self) -> list[str]:
        return [entrant.name for entrant in self.field]

    @cached_property
    def anchor(self) -> int | None:
        """The place of the entrant that --anchor gives by its name or by its spec."""
        given = self.options.anchor
        if given is None:
            return None
        if given in self.names:
            return self.names.index(given)
        specs = [entrant.spec for entrant in self.field]
        if specs.count(given) != 1:
            raise unknown("anchor", given, [label(name) for name in self.names])
        return specs.index(given)

    @property
    def _has_mirrors(self) -> bool:
        """Whether every two meet both ways round, since the first of a pairing sits alone or starts on other points."""
        return not (self.rules.two_sided and self.starts_level)

    def _every_two(self, places: Sequence[int]) -> Iterable[tuple[int, ...]]:
        if not self.starts_level:  # an entrant then does not score 50% against itself, so that is played too
            return product(places, repeat=2)
        return permutations(places, 2) if self._has_mirrors else combinations(places, 2)

    @cached_property
    def pairings(self) -> list[Pairing]:
        """Who plays whom. Without mirrors, one pairing covers both (a, b) and (b, a), however they were typed."""
        meetings = {frozenset((entrant.name, opponent.name)) for entrant, opponent in product(self.entered, self.faced)}
        places = sorted(range(len(self.field)), key=lambda place: _sort_key(self.field[place]))
        pairings = []
        for first, second in self._every_two(places):
            if {self.names[first], self.names[second]} in meetings:
                pairings.append((first, second))
        return pairings

    def _refuse_impossible_field(self) -> None:
        least_entrants = 1 if self.against else 2
        self.check_entrant_count(least_entrants, MAX_ENTRANTS, "random lowest thrifty")
        _refuse_repeated_names(self.entrants)
        _refuse_repeated_names(self.against)
        if len(self.field) == 1:
            raise InputError(f"{self.names[0]} has nobody to play but itself. Name another strategy.")
        _ = self.anchor  # so that an unknown anchor is refused before any game is played

    @cached_property
    def requests(self) -> list[Request]:
        """A request for each of `pairings`, in their order."""
        self._refuse_impossible_field()
        jobs = {}
        for first, second in self.pairings:
            sides = (self.field[first], self.field[second])
            job = self.versus(self.rules, self.options.seed, sides, [(0, 1)], why=self.options.why)
            jobs[_ledger_label(first, second)] = job
        # Mixed teams play a deal in more orders, so not all jobs need as many deals.
        deals = max(job.deals_for(self.options.games) for job in jobs.values())
        return [Request(ledger_label, job, deals) for ledger_label, job in jobs.items()]

    @cached_property
    def _request_for(self) -> dict[Pairing, Request]:
        return dict(zip(self.pairings, self.requests, strict=True))

    def labels_for(self, old: Self, changes: Changes) -> tuple[dict[str, str], list[str]]:
        """Maps the stored ledgers' labels to the present ones, or reports a difference that prevents resuming.

        A resumed league may have more entrants and pairings, and its names may be typed in another order.
        """
        if old.options.vary:
            return {}, []  # the options are compared elsewhere
        places: list[int] = []  # for each entrant of `old`, its place in this study
        reseated = set()  # the places in `old` of the pairs whose members swap seats. Their games are played again
        for old_place, entrant in enumerate(old.field):
            if self._is_reseated(entrant, old):
                reseated.add(old_place)
                entrant = self._team_of(*entrant.members)
            place = self._closest_place(entrant, changes, taken=places)
            if place is None:
                return {}, [f"{entrant.name} is entered there and not here"]
            if differences := changes(entrant, self.field[place], entrant.name):
                return {}, differences
            places.append(place)
        return self._labels_of_pairings(old, places, reseated)

    def _is_reseated(self, entrant: Entrant, old: Self) -> bool:
        """Whether the entrant is a team that --pairs made in `old`, and is here only with its seats swapped.

        That happens where `old` is of method 1. A team's spec lists its members in the order of their seats.
        """
        if not entrant.members or entrant not in old.teams.values():
            return False
        specs = [other.spec for other in self.field]
        team_here = self._team_of(*entrant.members)
        return team_here.spec != entrant.spec and entrant.spec not in specs

    def _closest_place(self, entrant: Entrant, changes: Changes, taken: list[int]) -> int | None:
        """The place in this study that best matches a stored entrant, or None if no free place has its spec.

        The place with the fewest differences wins, and a tie goes to the place with the same name.
        """
        free = [place for place, other in enumerate(self.field) if other.spec == entrant.spec and place not in taken]

        def distance(place: int) -> tuple[int, bool]:
            differences = changes(entrant, self.field[place], entrant.name)
            return len(differences), self.names[place] != entrant.name

        return min(free, key=distance, default=None)

    def _labels_of_pairings(self, old: Self, places: list[int], reseated: set[int]) -> tuple[dict[str, str], list[str]]:
        """What `labels_for` returns, once each entrant of `old` has its place here."""
        pairings = set(self.pairings)
        labels = {}
        for old_first, old_second in old.pairings:
            old_label = _ledger_label(old_first, old_second)
            first = places[old_first]
            second = places[old_second]
            was_reseated = old_first in reseated or old_second in reseated
            meet_here = (first, second) in pairings or (second, first) in pairings
            if was_reseated and meet_here:
                # No request has this label, so the pairing is played again.
                labels[old_label] = f"{old_label}, in other seats"
            elif (first, second) in pairings:
                labels[old_label] = _ledger_label(first, second)
            else:
                return {}, [f"{old.names[old_first]} plays {old.names[old_second]} there and not here"]
        return labels, []

    def so_far(self, ledgers: Ledgers) -> TournamentResult | None:
        """The standings so far, on the deals that all have played, of the entrants that begun pairings connect."""
        begun = {}
        for pairing, request in self._request_for.items():
            if request.label in ledgers:
                begun[pairing] = ledgers[request.label]
        linked = linked_ledgers(begun, self._has_mirrors)
        rated = sorted(entrants_of(linked))
        if len(rated) < 2:
            return None
        if self.anchor is not None and self.anchor not in rated:
            return None
        return self._result_among(rated, blocks_in_common(linked))

    def result(self, ledgers: Ledgers) -> TournamentResult:
        blocks = {pairing: ledgers[request.label].blocks for pairing, request in self._request_for.items()}
        all_places = list(range(len(self.field)))
        return self._result_among(all_places, blocks)

    def _result_among(self, rated: list[int], blocks: Mapping[Pairing, list[Block]]) -> TournamentResult:
        """The result of a league of only the places in `rated`. In it, an entrant's number is its index in `rated`."""
        from durak_sim.studies.tournament.contents import contents_of

        played = {}
        for (first, second), its_blocks in blocks.items():
            job = self._request_for[first, second].job
            played[rated.index(first), rated.index(second)] = Totals(job, its_blocks)
        standings = self._standings(rated, played)
        data = self._data_of(standings)

        pair_report = None
        if self.teams and len(played) == len(self.pairings):
            pair_report = self._pair_report(standings)
            data["pairs"] = pair_report.data()
        contents = contents_of(standings, pair_report)
        contents.parts.append(self.note_on_seats())
        if unrated := [label(name) for name in self.names if name not in standings.names]:
            contents.parts.append(Note(f"Not yet rated: {joined(unrated, MOST_UNRATED_NAMED)}."))
        why = Why()
        if self.options.why:
            for entrant, entry in enumerate(data["ratings"]):
                entry["why"] = _habits_of(entrant, played, self.starts_level)
            why = self._why(standings, rated, data["ratings"])

        frames = {part.name: part.frame for part in contents.parts if isinstance(part, Table)}
        return TournamentResult(
            data,
            [self._page(standings, played, contents, why)],
            _headline=None,
            _leaders=contents.leaders if len(played) == len(self.pairings) else None,
            leagues=None,
            ratings=frames["ratings"],
            pairs=frames.get("pairs"),
            partners=frames.get("partners"),
            table=pd.DataFrame(standings.league.means, standings.names, standings.names),
            pairings=frames["pairings"],
            **why.frames,
        )

    def _shown_name(self, entrant: Entrant) -> str:
        """Under --pairs, a team of two copies is named as a pair, like the other teams."""
        if self.teams and entrant.name in [strategy.name for strategy in self.entrants]:
            return f"{entrant.name}+{entrant.name}"
        return entrant.name

    @property
    def first_side(self) -> str:
        return "one side"

    @property
    def _scored_both_ways(self) -> str:
        """How the ratings and the wins were measured, for which each entrant has had both starts."""
        if self.starts_level or not self.rules.two_sided:
            return self.scored
        return f"in matches from {bare_score(self.starting_points, self.rules.teams, seat=0)}, played both ways round"

    def _standings(self, rated: list[int], played: Mapping[Pairing, Totals]) -> "Standings":
        from durak_sim.stats.league import League
        from durak_sim.studies.tournament.standings import Standings

        names = [self.names[place] for place in rated]
        anchor = None if self.anchor is None else rated.index(self.anchor)
        league = League(len(rated), played, anchor)
        entered = [entrant.name for entrant in self.entered]
        opponents = [opponent.name for opponent in self.faced]
        shown_names = [self._shown_name(self.field[place]) for place in rated]
        uneven_start = "" if self.starts_level else self.scored
        return Standings(league, names, shown_names, anchor, entered, opponents, self._scored_both_ways, uneven_start)

    def _data_of(self, standings: "Standings") -> Json:
        from durak_sim.studies.tournament.report import rating_entries

        league = standings.league
        ratings = rating_entries(standings)
        has_penalties = league.penalty(0) is not None  # a folder of an earlier release has none
        if has_penalties:
            for entrant, entry in enumerate(ratings):
                # Since method 2, a gauntlet's opponent has None, as it plays other games than the entrants.
                entry["penalty"] = standings.penalties.get(entrant) if self.method > 1 else league.penalty(entrant)
        anchor_name = None if standings.anchor is None else standings.names[standings.anchor]
        return self.data(
            games=league.games,
            unit=self.options.unit,
            names=standings.names,
            anchor=anchor_name,
            table=league.table,
            ratings=ratings,
            beats=league.beats.tolist(),
            cycles=[standings.names_of(cycle) for cycle in league.cycles],
        )

    def _pair_report(self, standings: "Standings") -> "PairReport":
        from durak_sim.studies.tournament.pairs import PairReport

        strategies = [entrant.name for entrant in self._partners]
        teams = {pair: standings.names.index(team.name) for pair, team in self.teams.items()}
        opponents = [standings.names.index(opponent.name) for opponent in self.faced]
        return PairReport(standings.league, strategies, teams, opponents)

    def _why(self, standings: "Standings", rated: list[int], ratings: list[Json]) -> Why:
        """The habits of the entrants that played the same opponents, or of all if each is an opponent too."""
        listed = standings.comparable if standings.comparable else standings.rows
        all_habits = []
        for entrant in listed:
            name = whose_habits(self.field[rated[entrant]])
            all_habits.append(Habits(name, standings.shown_names[entrant], ratings[entrant]["why"]))
        return why_of(all_habits, self.unit)

    @property
    def title(self) -> str:
        competitors = plural(len(self.entered), "pair") if self.teams else f"{len(self.entered)} strategies"
        if len(self.entered) == 1 and not self.teams:
            competitors = label(self.entered[0].name)
        if self.against:
            return f"{competitors} against {joined([label(name) for name in self.pool_names])}"
        return f"A tournament of {competitors}"

    def _page(self, standings: "Standings", played: Mapping[Pairing, Totals], contents: "Contents", why: Why) -> Page:
        game_counts = {totals.games for totals in played.values()}
        or_more = " or more" if len(game_counts) > 1 else ""
        size = f"{self.count(standings.league.games)}{or_more} a pairing, all on the same deals"

        page = self.page(self.title, contents.finding, size, [*contents.parts, *why.parts], contents.brief)
        page.brief_of_why = list(why.brief)
        page.strategies = [self._shown_name(entrant) for entrant in self.field]
        return page
