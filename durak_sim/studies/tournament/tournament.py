"""`tournament`: every pairing on the same deals."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, combinations_with_replacement, permutations
from typing import Any, Self

import pandas as pd

from durak_sim.common.errors import InputError, unknown
from durak_sim.common.wording import joined, label
from durak_sim.players.entrant import Entrant
from durak_sim.report.page import Chart, Table
from durak_sim.report.why import whose_habits, why_frames, why_parts
from durak_sim.scheduler.ledger import Block, Ledgers
from durak_sim.scheduler.requests import Request
from durak_sim.stats import OPEN
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.habits import habits
from durak_sim.stats.totals import Totals
from durak_sim.studies.options import TournamentOptions
from durak_sim.studies.result import Result
from durak_sim.studies.study import MAX_ENTRANTS, Changes, Study

Pairing = tuple[int, int]


@dataclass(repr=False, eq=False)
class TournamentResult(Result):
    """The result of `tournament`. `table` has each row's score against each column, and `pairings` intervals too."""

    ratings: pd.DataFrame
    pairs: pd.DataFrame | None
    partners: pd.DataFrame | None
    table: pd.DataFrame
    pairings: pd.DataFrame
    habits: pd.DataFrame | None
    trumps: pd.DataFrame | None


def _sort_key(entrant: Entrant) -> tuple[str, ...]:
    """An order of the entrants in which a label counts only between two that play alike."""
    play = repr((entrant.strategy, tuple(entrant.values.items())))
    return play, entrant.spec, entrant.source.fingerprint, entrant.name


class Tournament(Study[TournamentOptions]):
    model = TournamentOptions
    method = 2  # the first sat a pair's members as they were typed, and gave an opponent a mean of penalty points
    untallied = (*Study.untallied, "anchor", "pairs")

    @cached_property
    def teams(self) -> dict[Pairing, Entrant]:
        """With --pairs, the team of each two entrants."""
        if not self.options.pairs:
            return {}
        if not self.rules.teams:
            raise InputError(f"--pairs makes teams of two, and the rules {self.rules} have none. Use --rules teams.")
        if self.rules.players != 4:
            raise InputError(
                f"--pairs makes teams of two, but with {self.rules.players} players a team has "
                f"{self.rules.players // 2}. Use --set players=4, or name each team, as in A+B+C."
            )
        if any(entrant.members for entrant in self.entrants):
            raise InputError("--pairs makes the teams itself, so name single strategies.")
        if (count := math.comb(len(self.entrants) + 1, 2)) > MAX_ENTRANTS:
            raise InputError(f"{count:,} pairs are more than the limit of {MAX_ENTRANTS}. Name fewer strategies.")
        pairs = combinations_with_replacement(enumerate(self.entrants), 2)
        return {(i, j): one if i == j else self.pair_of(one, other) for (i, one), (j, other) in pairs}

    def pair_of(self, one: Entrant, other: Entrant) -> Entrant:
        """Its name is in the order of typing, which has no say in its games."""
        members = sorted([one, other], key=_sort_key) if self.method > 1 else [one, other]
        return replace(Entrant.of_team(members), name=f"{one.name}+{other.name}")

    @property
    def entered(self) -> list[Entrant]:
        return list(self.teams.values()) or self.entrants

    @cached_property
    def field(self) -> list[Entrant]:
        """The entrants, each once. In a gauntlet, one may be named on both sides."""
        return list({entrant.name: entrant for entrant in (*self.entered, *self.against)}.values())

    @cached_property
    def names(self) -> list[str]:
        return [entrant.name for entrant in self.field]

    @cached_property
    def anchor(self) -> int | None:
        given = self.options.anchor
        specs = [entrant.spec for entrant in self.field]
        if given is None or given in self.names:
            return None if given is None else self.names.index(given)
        if specs.count(given) != 1:
            raise unknown("anchor", given, map(label, self.names))
        return specs.index(given)

    @cached_property
    def pairings(self) -> list[Pairing]:
        """The pairings. With two sides one job serves both ways, whatever the order of the names."""
        keys = list(map(_sort_key, self.field))
        order = sorted(range(len(keys)), key=keys.__getitem__)
        met = {frozenset((a.name, b.name)) for a in self.entered for b in self.against or self.entered}
        pairs = (combinations if self.rules.two_sided else permutations)(order, 2)
        return [(i, j) for i, j in pairs if {self.names[i], self.names[j]} in met]

    @cached_property
    def requests(self) -> list[Request]:
        self.needs(1 if self.against else 2, MAX_ENTRANTS, "random lowest thrifty")
        for side in (self.entrants, self.against):
            if twice := [name for name, count in Counter(entrant.name for entrant in side).items() if count > 1]:
                raise InputError(f"{twice[0]} is entered twice. Name each strategy once, or give each a label.")
        if not self.pairings:
            raise InputError(f"{self.names[0]} has nobody to play but itself. Name another strategy.")
        options = self.options
        _ = self.anchor
        jobs = {
            f"{i} v {j}": self.versus(
                self.rules, options.seed, (self.field[i], self.field[j]), [(0, 1)], why=options.why
            )
            for i, j in self.pairings
        }
        deals = max(job.deals_for(options.games) for job in jobs.values())  # mixed teams play a deal in more orders
        return [Request(name, job, deals) for name, job in jobs.items()]

    def labels_for(self, old: Self, changes: Changes) -> tuple[dict[str, str], list[str]]:
        """A league may gain entrants and pairings, and be named in another order."""
        places: list[int] = []
        reseated = set()  # the pairs whose members sat otherwise there. Their games are played again
        for number, entrant in enumerate(old.field):
            if entrant.members and entrant in old.teams.values():
                pair = self.pair_of(*entrant.members)
                if pair.spec != entrant.spec and entrant.spec not in (other.spec for other in self.field):
                    reseated.add(number)
                    entrant = pair
            free = [
                place for place, other in enumerate(self.field) if other.spec == entrant.spec and place not in places
            ]
            if not free:
                return {}, [f"{entrant.name} is entered there and not here"]
            found = {place: changes(entrant, self.field[place], entrant.name) for place in free}
            places.append(min(free, key=lambda place: (len(found[place]), self.names[place] != entrant.name)))
            if found[places[-1]]:
                return {}, found[places[-1]]
        labels = {}
        pairings = set(self.pairings)
        for i, j in old.pairings:
            here = places[i], places[j]
            if reseated & {i, j} and pairings & {here, here[::-1]}:
                labels[f"{i} v {j}"] = f"{i} v {j}, in other seats"
            elif here in pairings:
                labels[f"{i} v {j}"] = f"{here[0]} v {here[1]}"
            else:
                return {}, [f"{old.names[i]} plays {old.names[j]} there and not here"]
        return labels, []

    def so_far(self, ledgers: Ledgers) -> "TournamentResult | None":
        """The standings on the deals that all have played, of the pairings that have begun and are linked."""
        begun = {
            pair: ledgers[ask.label]
            for pair, ask in zip(self.pairings, self.requests, strict=True)
            if ask.label in ledgers
        }
        begun = {(i, j): ledger for (i, j), ledger in begun.items() if self.rules.two_sided or (j, i) in begun}
        linked = set(next(iter(begun), ()))
        for _ in self.field:
            linked |= {entrant for pairing in begun if linked & {*pairing} for entrant in pairing}
        if not linked or self.anchor not in (None, *linked):
            return None
        begun = {pairing: ledger for pairing, ledger in begun.items() if pairing[0] in linked}
        deals = max(set.intersection(*({block.stop for block in ledger.blocks} for ledger in begun.values())))
        blocks = {pair: [block for block in ledger.blocks if block.stop <= deals] for pair, ledger in begun.items()}
        return self.standings(sorted(linked), blocks)

    def result(self, ledgers: Ledgers) -> TournamentResult:
        blocks = {pairing: ledgers[ask.label].blocks for pairing, ask in zip(self.pairings, self.requests, strict=True)}
        return self.standings(list(range(len(self.field))), blocks)

    def standings(self, rated: list[int], blocks: Mapping[Pairing, list[Block]]) -> TournamentResult:
        from durak_sim.stats.league import League
        from durak_sim.studies.tournament.pairs import pair_parts
        from durak_sim.studies.tournament.report import Standings

        names = [self.names[entrant] for entrant in rated]
        jobs = dict(zip(self.pairings, self.requests, strict=True))
        played = {
            (rated.index(i), rated.index(j)): Totals(jobs[i, j].job, pairing_blocks)
            for (i, j), pairing_blocks in blocks.items()
        }
        anchor = None if self.anchor is None else rated.index(self.anchor)
        league = League(len(names), played, anchor)
        entered = [entrant.name for entrant in self.entered]
        shown = Standings(league, names, anchor, entered, self.pool_names or entered, self.scored)
        ratings: list[dict[str, Any]] = [
            {"name": name, "elo": elo, "nash": league.nash and league.nash[entrant], "open": _open_ends(elo)}
            for entrant, (name, elo) in enumerate(zip(names, league.elo, strict=True))
        ]
        if league.penalty(0):
            for entrant, entry in enumerate(ratings):
                entry["penalty"] = shown.penalties.get(entrant) if self.method > 1 else league.penalty(entrant)
        data = self.data(
            games=league.games,
            unit=self.options.unit,
            names=names,
            anchor=None if anchor is None else names[anchor],
            table=league.table,
            ratings=ratings,
            beats=league.beats.tolist(),
            cycles=[[names[entrant] for entrant in ring] for ring in league.cycles],
        )
        ladder, pairings = shown.tables()
        parts: list[Table | Chart | str] = [ladder, pairings, *shown.charts(), *shown.notes()]
        if self.teams and len(blocks) == len(self.pairings):
            teams = {pair: names.index(team.name) for pair, team in self.teams.items()}
            rivals = [names.index(entrant.name) for entrant in self.against or self.entered]
            parts[:0] = pair_parts(league, [entrant.name for entrant in self.entrants], teams, rivals, data)
        parts.append(self.note_on_seats())
        if waiting := [label(name) for name in self.names if name not in names]:
            parts.append(f"Not yet rated: {joined(waiting, 10)}.")
        if self.options.why:
            for entrant, entry in enumerate(ratings):
                entry["why"] = habits(
                    [(totals, f"strategy{pair.index(entrant)}") for pair, totals in played.items() if entrant in pair]
                )
            listed = shown.comparable or shown.rows
            parts += why_parts({whose_habits(self.field[rated[one]]): ratings[one]["why"] for one in listed})
        title = (
            f"A {'gauntlet' if self.against else 'tournament'} of {len(self.names)} "
            f"{'pairs' if self.teams else 'strategies'}"
        )
        more = " or more" if len({totals.games for totals in played.values()}) > 1 else ""
        size = f"{self.count(league.games)}{more} a pairing, all on the same deals"
        frames = {part.name: part.frame for part in parts if isinstance(part, Table)}
        pages = self.page(title, shown.finding(), size, parts)
        pages[0].strategies = list(dict.fromkeys([*pages[0].strategies, *self.names]))
        return TournamentResult(
            data,
            pages,
            None,
            ratings=ladder.frame,
            pairs=frames.get("pairs"),
            partners=frames.get("partners"),
            table=pd.DataFrame(league.means, names, names),
            pairings=pairings.frame,
            **why_frames(parts),
        )


def _open_ends(rating: Estimate) -> list[str]:
    return [end for end in ("low", "high") if abs(getattr(rating, end)) >= OPEN]
