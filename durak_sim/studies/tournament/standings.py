"""The order of a league's entrants, and the sentences that say who leads.

In a gauntlet, the entrants play only the opponents of --against, and not each other. The anchor, if there is one,
is the entrant whose rating is fixed at 0.
"""

from collections.abc import Collection, Sequence

from durak_sim.common.wording import joined, label
from durak_sim.report.claims import PENALTY, Claim, Finding
from durak_sim.report.text import NUMBER, WHOLE, interval
from durak_sim.stats.estimates import ALPHA, Estimate, leaders
from durak_sim.stats.league import League

LONGEST_HEADING = 20  # characters of a name above a column, since a matrix has many columns


class Standings:
    """A league in the order of its ratings. An entrant is given by its index in `names`, and not by its rank."""

    def __init__(
        self,
        league: League,
        names: Sequence[str],
        anchor: int | None,
        entered: Collection[str],
        opponents: Collection[str],
        scored: str,
    ) -> None:
        """Ranks a league, in which the `entered` played the `opponents`. Outside a gauntlet these are the same."""
        self.league = league
        self.names = names
        self.labels = [label(name) for name in names]
        self.anchor = anchor
        self.scored = scored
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

    def _listed(self, entrants: Sequence[int]) -> str:
        return joined([self.labels[entrant] for entrant in entrants])

    def _beaten_by(self, entrant: int) -> list[int]:
        return [other for other in self.ranked if self.league.beats[entrant, other]]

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

    def on_the_wins_of_the_first(self) -> str:
        """Says whom the first in the table beats. The words follow its name."""
        beaten = self._beaten_by(self.first)
        opponents = int(self.league.played[self.first].sum())
        if not beaten:
            return "is not shown to beat any other"
        if len(beaten) == opponents == 1:
            return f"significantly beats {self.labels[beaten[0]]}"
        if opponents < len(self.names) - 1:
            return f"significantly beats {len(beaten)} of its {opponents} opponents"
        if len(beaten) == opponents:
            return "significantly beats every other strategy"
        return f"significantly beats {len(beaten)} of the {opponents} others"

    def _on_the_rating_of_the_first(self) -> str:
        rating = f"{interval(self.league.elo[self.first], WHOLE)} Elo"
        if self.anchor is None:
            return rating
        if self.leaders == [self.anchor]:
            return "is the anchor"
        return f"{rating} above {self.labels[self.anchor]}"

    def finding(self) -> Finding:
        """The headline: who leads, and then whatever speaks against that."""
        lead = f"{self.on_the_highest_rating()}, {self._on_the_rating_of_the_first()}"
        if self.is_tied:
            opening = Finding(f"{lead}.")
        else:
            opening = Finding(f"{lead}, and {self.on_the_wins_of_the_first()}.", self.wins_of(self.first))
        return opening.followed_by(self._but_in_pairings(), self._but_in_points())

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
                text = f"But {self.labels[entrant]} significantly beats every strategy that it played."
                return Finding(text, self.wins_of(entrant))
        rivals = [entrant for entrant in self.rows if beats[entrant, self.first]]
        if not rivals:
            return Finding()
        claims = [Claim(self.names[rival], self.names[self.first]) for rival in rivals]
        return Finding(f"But {self.labels[self.first]} significantly loses to {self._listed(rivals)}.", claims)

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
            return Finding(f"The penalty points of {self._listed([lowest, *close])} are the lowest, and are close")
        opponents = tuple(self.names_of(self.columns))
        claims = [Claim(self.names[lowest], self.names[other], PENALTY, opponents) for other in others]
        return Finding(f"{name} takes the fewest penalty points against {whom}", claims)
