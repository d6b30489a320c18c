import numpy as np
import pytest
from conftest import cli, contents, plugin, refused, write

import durak_sim
from durak_sim.players.specs import resolve
from durak_sim.studies.tune.search_space import Space

QUICK = "--rules duel --games 600 --generations 8 --test-games 4000"
WEIGHED = """
@strategy
def weighed(view, cost: Annotated[tuple[float, ...], Range(-1, 1)] = (0.0,) * 208, fixed: int = 3):
    best, least = PASS, 1e9
    for card in each(view.legal):
        own = cost[rank_of(card) + 13 * (card & view.trumps != 0) + 26 * view.phase]
        if own < least:
            best, least = card, own
    return best
"""


def test_the_tuned_spec_has_the_reported_score_on_deals_of_its_own():
    result = cli(f"tune taker:until_stock=0,from_rank=0,most_cards=12 --against lowest {QUICK} --seed 4 --json").json
    assert result["gain"]["low"] > 0
    again = cli("run --rules duel --games 4000 --seed 4 --json", result["spec"], "lowest").json
    assert again["strategies"][0]["score"] == result["score"]


def test_tuning_is_seeded_and_shows_progress():
    line = f"tune counter --against lowest thrifty {QUICK} --json"
    one, many = cli(f"{line} --threads 1"), cli(f"{line} --threads 3")
    assert one.out == many.out != cli(f"{line} --seed 1").out
    assert "generation 8 of 8" in one.err


@pytest.mark.slow
def test_hundreds_of_weights():
    plugin("weighed.py", WEIGHED)
    result = durak_sim.tune(
        "weighed.py", against="lowest", rules="duel", games=400, generations=25, test_games=4000, out="run"
    )
    assert result.to_dict()["gain"]["low"] > 0.03
    assert result.values["fixed"] == 3
    assert resolve(result.spec).values == resolve("weighed.py:@run/tuned.toml").values == result.values
    assert durak_sim.load("run").spec == result.spec
    assert durak_sim.verify("run", "weighed.py")


def test_more_generations_play_only_the_new_ones():
    line = "tune taker --against lowest --games 100 --test-games 100"
    cli(f"{line} --generations 3 --out grown")
    played = cli(f"{line} --generations 4 --out grown").err.split("Played ")[1].split()[0]
    cli(f"{line} --generations 4 --out whole")
    assert contents("grown") == contents("whole")
    assert int(played.replace(",", "")) <= 11 * 100 + 500


def test_values_stay_within_their_ranges():
    space = Space(resolve("taker"), [])
    found = [space.values(point) for point in np.random.default_rng(0).normal(0, 3, (2000, 3))]
    assert {own["most_cards"] for own in found} == set(range(1, 13))
    assert space.values(space.point(resolve("taker").values)) == resolve("taker").values


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("tune lowest --against thrifty", "nothing to tune"),
        ("tune taker", "--against"),
        ("tune taker --against lowest --only from_rnk", "Did you mean from_rank?"),
        ("tune taker --against lowest --population 2", "at least 4"),
    ],
)
def test_bad_input(line, words):
    refused(line, words)


def test_a_playbook_with_nothing_to_tune_is_sent_to_the_studies_for_lines():
    refused(f"tune {write('mine.playbook', 'pile: avoid trump')} --against lowest", "is a playbook", "ablate")
