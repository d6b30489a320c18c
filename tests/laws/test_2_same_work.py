"""Figures that are ranked together were measured on the same work."""

import itertools
import re

import pytest
from conftest import cli, write
from questions import EVERY_KIND, SLOW_KINDS, Question, questions_for

import durak_sim
from durak_sim import InputError
from durak_sim.storage.plan import KINDS

pytestmark = pytest.mark.usefixtures("one_host", "bots_repeat")

FRIENDS_ADVICE = """\
Lead your lowest non-trump.
lead: prefer pair
throw: avoid trump if stock > 0
pile: avoid ace or king
Defend with a rank that is already on the table.
defend: avoid trump and rank > jack if stock > 12
throw, pile: avoid pass if stock = 0
lead: prefer unbeatable_in_suit
throw: pass if partner cards <= 2
defend: avoid take if my points = 3
lead: avoid highest trump if my_cards > 1
"""


def with_twins(question):
    """The ways to enter one player under two names, in any of the roles that the study has."""
    one, other = "one=veteran", "other=veteran"
    options = {name: value for name, value in question.options.items() if name not in ("points", "seating")}
    ways = [
        {"strategies": [one, other]},
        {"strategies": [one, other, "hoarder", "lowest"]},
        {"strategies": [one, other, "hoarder"], "against": [other]},
        {"strategies": [one, "hoarder"], "against": [other]},
    ]
    for way in ways:
        twins = Question(question.kind, options | way)
        try:
            twins.check()
        except InputError:
            continue
        yield twins


def ranked_together(result):
    """The values by name, in each figure that sets names side by side and in each column of a table of names."""
    page = result._pages[0]
    for chart in page.charts:
        if chart.kind == "standings":
            for row in range(len(chart.data["settings"])):
                yield chart.name, {name: values[row] for name, values in chart.data["series"].items()}
        if chart.kind == "dots":
            yield chart.name, dict(zip(chart.data["names"], chart.data["values"], strict=True))
    for table in page.tables:
        frame = table.frame
        if "strategy" in frame and frame.strategy.is_unique:
            for column in (name for name in frame if f"{name}_low" in frame):
                rows = frame[["strategy", column, f"{column}_low", f"{column}_high"]].dropna()
                yield f"{table.name}.{column}", {name: values for name, *values in rows.itertuples(index=False)}


RANKING_KINDS = [kind for kind, model in KINDS.items() if model.argument == KINDS["run"].argument]


@pytest.mark.parametrize("kind", [kind for kind in RANKING_KINDS if not KINDS[kind].of_one_player])
def test_one_player_under_two_names_is_not_ranked_apart(kind):
    asked = 0
    for question in questions_for(kind, seed=3, most=4):
        for twins in with_twins(question):
            if twins.rules.teams and len(twins.options["strategies"]) == 4 and "seating" in twins.declared.flags():
                continue  # they would have different partners
            asked += 1
            result = twins.ask()
            for place, values in ranked_together(result):
                if {"one", "other"} <= values.keys():
                    assert values["one"][0] == pytest.approx(values["other"][0], abs=1e-6), (place, twins)
            claims = result.to_dict().get("claims", ())
            assert not [claim for claim in claims if {claim["better"], claim["worse"]} == {"one", "other"}]
    assert asked


@pytest.mark.parametrize("kind", [one for one in EVERY_KIND if KINDS[one.values[0]].of_one_player])
def test_a_start_is_what_the_unchanged_player_scores_on_the_same_deals(kind):
    for question in questions_for(kind, seed=4, most=3):
        question = question.but(strategies=["careful.playbook"], against=question.options["against"][:1])
        data = question.ask().to_dict()
        # ablate starts from a playbook's base, and review compares the player as it is.
        player = "taker" if kind == "ablate" else "careful.playbook"
        (opponent,) = question.options["against"]
        flags = {
            name: question.options[name] for name in ("rules", "seed", "unit", "points") if name in question.options
        }
        flags["games"] = data.get("games") or question.options["test_games"]
        score = durak_sim.tournament(player, against=opponent, **flags).table.loc[player, opponent]
        assert data["score" if kind == "review" else "start"]["mean"] == pytest.approx(score), question


def test_a_figure_of_a_team_is_said_of_the_team():
    write("one.playbook", "pile: avoid trump")
    assert "and lowest+random scores" in durak_sim.ablate("one.playbook+random", games=40).finding
    assert "pairs+random would score" in cli("review lowest+random --against lowest --by pairs --games 8").words


def test_an_experiment_finds_only_what_its_studies_find():
    quick = [kind for kind in KINDS if kind not in SLOW_KINDS]
    drawn = (question for kind in quick for question in questions_for(kind, seed=5, most=2))
    studies = [{"kind": kind} | options for kind, options in drawn]
    for chosen in (studies, *itertools.combinations(studies[:4], 2)):
        result = durak_sim.experiment({"study": list(chosen)})
        own = result.finding
        for study in result.studies:
            own = own.replace(study.finding, "")
        overview = [own, *(chart.title for chart in result._pages[0].charts)]
        assert not re.search(r"\d\.\d|%", " ".join(overview)), overview


def test_an_experiment_of_two_matches_names_both_winners():
    matches = [["thrifty", "lowest"], ["lowest", "veteran"]]
    result = durak_sim.experiment(
        {"kind": "match", "matches": "20k", "study": [{"strategies": two} for two in matches]}
    )
    assert "lowest beats thrifty" in result.finding
    assert "veteran beats lowest" in result.finding


def test_an_opponents_penalty_points_are_not_ranked_with_the_entrants():
    league = durak_sim.tournament(
        "champion", "veteran", "lowest", "hoarder", "random", against="veteran", unit="match", games="4k"
    )
    penalties = {row["name"]: row["penalty"] for row in league.to_dict()["ratings"]}
    assert penalties["veteran"] is None
    assert penalties["champion"]["mean"] == pytest.approx(6.2, abs=0.1)
    assert league.plot("penalties").get_suptitle().startswith("champion takes the fewest")


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:line 6 of friend.playbook can never apply")
def test_ablate_shows_the_base_and_each_line_alone_and_says_when_a_playbook_gains_nothing():
    write("friend.playbook", FRIENDS_ADVICE)
    result = durak_sim.ablate("friend.playbook", unit="match", games="20k")
    data = result.to_dict()
    assert [data[key]["mean"] for key in ("score", "start")] == pytest.approx([0.241, 0.243], abs=0.007)
    seventh, eighth = data["parts"][6:8]
    assert (seventh["worth"]["mean"], seventh["alone"]["mean"]) == (pytest.approx(0.097, abs=0.01), 0)
    assert eighth["alone"]["mean"] == pytest.approx(-0.081, abs=0.01)
    assert "gains nothing" in result.finding
    assert "worth" not in result.finding
    assert "keep" not in list(result.parts.advice[6:8])
    # With fewer games, line 5 has the lowest worth, but only line 9 is shown to do harm.
    assert "Line 9 costs" in durak_sim.ablate("friend.playbook", unit="match", games="10k").finding
    assert "alone" in cli("ablate friend.playbook --games 40").out
