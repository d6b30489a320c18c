"""The order of a league's entrants, and the sentences that say who leads.

In a gauntlet, the entrants play only the opponents of --against, and not each other. The anchor, if there is one,
is the entrant whose rating is fixed at 0.
"""

from collections.abc import Collection, Sequence

from durak_sim.common.wording import joined, label
from durak_sim.report.claims import PENALTY, Claim, Finding
from durak_sim.report.text import NUMBER, PERCENT, interval
from durak_sim.report.verdicts import NO_CLEAR_DIFFERENCE, Lead, verdict_on
from durak_sim.stats.estimates import ALPHA, Estimate, leaders
from durak_sim.stats.league import League

LONGEST_HEADING = 20  # characters of a name above a column, since a matrix has many columns


class Standings:
    """A league in the order of its ratings. An entrant is given by its index in `names`, and not by its rank."""

    def __init__(
        self,
        league: League,
        names: Sequence[str],
        shown_names: Sequence[str],
        anchor: int | None,
        entered: Collection[str],
        opponents: Collection[str],
        scored: str,
        uneven_start: str,
    ) -> None:
        """Ranks a league, in which the `entered` played the `opponents`. Outside a gauntlet these are the same.

        If the sides do not start level, `uneven_start` says how a row's scores were measured, as in "in matches from
        6:1 behind", and `scored` says that only of the ratings and the wins.
        """
        self.league = league
        self.names = names
        self.shown_names = shown_names  # under --pairs, a team of two copies has both its members in its name
        self.labels = [label(name) for name in shown_names]
        self.anchor = anchor
        self.scored = scored
        self.starts_level = not uneven_start
        self.scored_as_a_row = uneven_start if uneven_start else scored
        self.is_gauntlet = set(entered) != set(opponents)

        self.ranked = sorted(range(len(names)), key=lambda entrant: (-league.elo[entrant].mean, names[entrant]))
        self.rows = self._ranked_among(entered)  # of the matrix of scores, like the columns
        self.columns = self._ranked_among(opponents)
        self.leaders = leaders({entrant: league.elo[entrant].mean for entrant in self.rows})
        self.first = self.leaders[0]  # the highest rated of the rows

        self.comparable = self.rows  # the entrants whose means, such as of penalty points, can be compared
        if self.is_gauntlet:
            # An opponent plays different games from the entrants, so it is left out.
            self.comparable = [entrant for entrant in self.rows if entrant not in self.columns]
        self.penalties: dict[int, Estimate] = {}
        for entrant in self.comparable:
            if penalty := league.penalty(entrant):
                self.penalties[entrant] = penalty

    def _ranked_among(self, names: Collection[str]) -> list[int]:
        """The entrants with these names, best first. If none of them is rated yet, all rated entrants."""
        named = [entrant for entrant in self.ranked if self.names[entrant] in names]
        return named if named else self.ranked

    def names_of(self, entrants: Sequence[int]) -> list[str]:
        return [self.names[entrant] for entrant in entrants]

    def shown_names_of(self, entrants: Sequence[int]) -> list[str]:
        return [self.shown_names[entrant] for entrant in entrants]

    def lead_of(self, entrant: int, opponent: int) -> Lead:
        """By Holm's test, which allows for the number of pairings."""
        if self.league.beats[entrant, opponent]:
            return Lead.AHEAD
        return Lead.BEHIND if self.league.beats[opponent, entrant] else Lead.UNCLEAR

    def opponents_of(self, entrant: int, lead: Lead) -> list[int]:
        """Those that it played with this outcome, the highest rated first."""
        played = [other for other in self.ranked if self.league.played[entrant, other]]
        return [other for other in played if self.lead_of(entrant, other) == lead]

    def _listed(self, entrants: Sequence[int]) -> str:
        return joined([self.labels[entrant] for entrant in entrants])

    def _beaten_by(self, entrant: int) -> list[int]:
        return self.opponents_of(entrant, Lead.AHEAD)

    def wins_of(self, entrant: int) -> list[Claim]:
        """A claim for each of its significant wins."""
        return [Claim(self.names[entrant], self.names[loser]) for loser in self._beaten_by(entrant)]

    @property
    def is_tied(self) -> bool:
        return len(self.leaders) > 1

    def on_the_highest_rating(self) -> str:
        """Says who has the highest rating, without a full stop."""
        verb = "tie for" if self.is_tied else "has"
        among = " of the entrants" if len(self.rows) < len(self.ranked) else ""
        return f"{self._listed(self.leaders)} {verb} the highest rating{among} {self.scored}"

    def on_the_pairings_of_the_first(self) -> Finding:
        """Says whom the first in the table beats, without a full stop."""
        name = self.labels[self.first]
        opponents = [other for other in self.ranked if self.league.played[self.first, other]]
        if len(opponents) == 1:
            (opponent,) = opponents
            lead = self.lead_of(self.first, opponent)
            claim = Claim(self.names[self.first], self.names[opponent])
            return Finding(verdict_on(name, lead, self.labels[opponent]), claim.if_it_is(lead))
        beaten = self._beaten_by(self.first)
        if not beaten:
            return Finding(f"{name} has no clear win against any of its {len(opponents)} opponents")
        whom = f"{len(beaten)} of its {len(opponents)} opponents"
        if beaten == opponents:
            whom = "both its opponents" if len(opponents) == 2 else f"all its {len(opponents)} opponents"
        return Finding(verdict_on(name, Lead.AHEAD, whom), self.wins_of(self.first))

    def on_the_wins_against(self, opponent: int) -> Finding:
        """Says who beats the only opponent of a gauntlet, without a full stop."""
        name = self.labels[opponent]
        winners = self.opponents_of(opponent, Lead.BEHIND)
        if not winners:
            return Finding(f"Nobody has a clear win against {name}")
        claims = [Claim(self.names[winner], self.names[opponent]) for winner in winners]
        return Finding(verdict_on(name, Lead.BEHIND, self._listed(winners)), claims)

    def _opening(self) -> Finding:
        rating = self.on_the_highest_rating()
        if self.is_tied:
            return Finding(f"{rating}.")
        pairings = self.on_the_pairings_of_the_first()
        name = self.labels[self.first]
        if len(self.names) == 2:
            score = self.league.table[self.first][1 - self.first]
            assert score is not None
            subject = name if self.lead_of(self.first, 1 - self.first) == Lead.UNCLEAR else "it"
            scoring = f": {subject} scores {interval(score, PERCENT)}" if self.league.scores_both_ways else ""
            return Finding(f"{pairings.text} {self.scored}{scoring}.", pairings.claims)
        link = "and" if pairings.claims else "but"
        text = f"{rating}, {link}{pairings.text.removeprefix(name)}."
        unclear = self.opponents_of(self.first, Lead.UNCLEAR)
        if unclear and pairings.claims:
            text += f" There is {NO_CLEAR_DIFFERENCE} when it plays {self._listed(unclear)}."
        return Finding(text, pairings.claims)

    def finding(self) -> Finding:
        """The headline of a league: who leads, and then whatever speaks against that."""
        return self._opening().followed_by(self._but_in_pairings(), self._but_in_points())

    def _but_in_pairings(self) -> Finding:
        """A sentence on the entrants that beat a leader, if any do.

        It names an entrant that beats a leader and every other opponent, or else all who beat the first in the table.
        A rating weighs the margins against all opponents, so a leader can lose to an entrant that is rated lower.
        """
        beats = self.league.beats
        for entrant in self.rows:
            if self.leaders == [entrant]:
                continue
            beats_a_leader = beats[entrant, self.leaders].any()
            beats_all_it_played = (beats[entrant] == self.league.played[entrant]).all()
            if beats_a_leader and beats_all_it_played:
                text = f"But {self.labels[entrant]} beats all that it played."
                return Finding(text, self.wins_of(entrant))
        rivals = [entrant for entrant in self.rows if beats[entrant, self.first]]
        if not rivals:
            return Finding()
        claims = [Claim(self.names[rival], self.names[self.first]) for rival in rivals]
        return Finding(f"But {verdict_on(self.labels[self.first], Lead.BEHIND, self._listed(rivals))}.", claims)

    def _but_in_points(self) -> Finding:
        """A sentence on the rivals that the first in the table beats in score, while taking more penalty points."""
        alpha = ALPHA / max(len(self.names) - 1, 1)
        rivals = []
        for loser in self._beaten_by(self.first):
            margin = self.league.penalty_lead(self.first, loser, alpha)
            if margin is not None and margin.high < 0:
                rivals.append(loser)
        if not rivals:
            return Finding()
        text = f"But {self.labels[self.first]} takes more penalty points than {self._listed(rivals)} in their games."
        claims = [Claim(self.names[rival], self.names[self.first], PENALTY) for rival in rivals]
        return Finding(text, claims)

    def by_penalty(self) -> list[int]:
        """The entrants that have a mean of penalty points, with the lowest first."""
        return sorted(self.penalties, key=lambda entrant: self.penalties[entrant].mean)

    def on_the_fewest_points(self) -> Finding:
        """Says who takes the fewest points. An entrant is named alone only if no interval overlaps its own."""
        lowest, *others = self.by_penalty()
        penalty = self.penalties[lowest]
        name = self.labels[lowest]
        whom = "the opponents" if self.is_gauntlet else "the rest"
        if not others:
            return Finding(f"{name} averages {interval(penalty, NUMBER)} penalty points against {whom}")
        close = [other for other in others if self.penalties[other].low <= penalty.high]
        if close:
            return Finding(f"There is {NO_CLEAR_DIFFERENCE} in penalty points between {self._listed([lowest, *close])}")
        opponents = tuple(self.names_of(self.columns))
        claims = [Claim(self.names[lowest], self.names[other], PENALTY, opponents) for other in others]
        return Finding(f"{name} takes the fewest penalty points against {whom}", claims)
