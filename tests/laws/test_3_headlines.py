"""Whoever a headline or a title calls better is better when just that is played. Only matches say who wins a match."""

import re

import pytest
from conftest import cli, write
from questions import EVERY_KIND, Question, questions_for

import durak_sim

pytestmark = pytest.mark.usefixtures("one_host", "bots_repeat")

OTHER_SEED = 10_007
MORE = 8  # times as many games as the study played
# Some of these never call anybody better, and the others need more games than a drawn question has.
SELDOM_CLAIMING = ("sweep", "train", "coach", "tune", "discover", "analyze")
# These words call somebody better, so a sentence that has one must have its claim in the JSON.
COMPARING = re.compile(
    r"\bbeats?\b|\btakes? (the )?(fewer|more|fewest)|worth the most"
    r"|\bloses to\b|\bdoes (better|worse|best:)|is the best pair|has the highest score"
)


BEHIND_IN_A_DUEL = {"unit": "match", "points": [3, 0]}
TWO_TABLES = {"penalties": [[0, 1, 2, 3], [0, 0, 0, 1]]}
POSITION = {"rules": "duel", "hand": "6C 8S QS AH", "trump": "7H", "policy": "thrifty", "samples": 3000}
SEARCH = {"against": "lowest", "unseen": "thrifty", "lines": 2, "steps": 1, "games": 2000, "test_games": 4000}


def figure_at_the_table(question, claim):
    """Plays the line-up again, and gives the figures of the two."""
    count = next(name for name in ("games", "matches") if name in question.options)
    data = question.but(seed=OTHER_SEED, **{count: MORE * question.options[count]}).ask().to_dict()
    rows = {row["name"]: row for row in data["strategies"]}
    for place, side in enumerate(data.get("sides", ()), 1):
        rows |= {side["name"]: side, f"{side['name']} #{place}": side}
    return [rows[claim[who]][claim["measure"]]["mean"] for who in ("better", "worse")]


def figure_of_the_moves(question, claim):
    moves = question.but(seed=OTHER_SEED, samples=MORE * question.options["samples"]).ask().to_dict()["moves"]
    scores = {row["move"]: row["score"]["mean"] for row in moves}
    return [scores[claim[who]] for who in ("better", "worse")]


def figure_against(player, opponent, claim, rules):
    """One side's figure in a line-up of `run` or `match`, which share no estimate with the other studies."""
    others = 1 if rules.two_sided else rules.players - 1
    kind, count = ("match", "matches") if claim["unit"] == "match" else ("run", "games")
    names = [f"ours={player}", *[f"theirs={opponent}"] * others]
    options = {"strategies": names, "rules": rules.model_dump(), "seed": OTHER_SEED, count: 4000}
    options |= {"points": claim["points"]} if claim["points"] else {}
    data = Question(kind, options).ask().to_dict()
    return data.get("sides", data["strategies"])[0][claim["measure"]]["mean"]


def figure_against_all(player, claim, rules, is_league):
    opponents = [opponent for opponent in claim["against"] if not (is_league and opponent == player)]
    return sum(figure_against(player, opponent, claim, rules) for opponent in opponents)


def figure_when_played(question, claim, data):
    rules = durak_sim.rules.make_rules(data["rules"] | claim["rules"])
    claim = claim | {"points": data.get("points")}
    if claim["against"]:
        is_league = "anchor" in data and "points" not in data  # only then is a score against itself not played
        return [figure_against_all(claim[who], claim, rules, is_league) for who in ("better", "worse")]
    better, worse = claim["better"], claim["worse"]
    return [figure_against(better, worse, claim, rules), figure_against(worse, better, claim, rules)]


def check_claims(question):
    """Returns how many there were."""
    result = question.ask()
    data, page = result.to_dict(), result._pages[0]
    if hasattr(result, "playbook"):
        write(data["spec"], result.playbook)
    if any(map(COMPARING.search, [page.finding, *(chart.title for chart in page.charts)])):
        assert data["claims"], (page.finding, question)
    is_of_matches = question.kind == "match" or data.get("unit") == "match"
    if not is_of_matches:
        assert not re.search(r"\bmatch(es)?\b", " ".join([page.finding, *(one.title for one in page.charts)]))
    for claim in data["claims"]:
        assert claim["unit"] == ("match" if is_of_matches else "round")
        if "moves" in data:
            better, worse = figure_of_the_moves(question, claim)
        elif claim["line_up"] and "seating" in question.declared.flags():
            better, worse = figure_at_the_table(question, claim)
        elif claim["line_up"]:
            table = Question("match" if is_of_matches else "run", {"strategies": claim["line_up"]})
            size = {"matches" if is_of_matches else "games": 1000}
            size |= {"points": data["points"]} if "points" in data else {}
            better, worse = figure_at_the_table(table.but(rules=data["rules"] | claim["rules"], **size), claim)
        else:
            better, worse = figure_when_played(question, claim, data)
        assert better > worse if claim["measure"] == "score" else better < worse, (claim, question)
    return len(data["claims"])


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_each_claim_holds_on_other_deals(kind):
    claims = sum(map(check_claims, questions_for(kind, seed=6)))
    assert claims or kind in SELDOM_CLAIMING


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("compare", {"strategies": ["lowest", "hoarder"], "rules": "classic", "alone": True}),
        ("compare", {"strategies": ["hoarder", "lowest"], "rules": "classic", "alone": True}),
        ("compare", {"strategies": ["thrifty", "lowest"], "min_games": 50_000}),
        ("run", {"strategies": ["thrifty", "lowest"], "games": 50_000}),
        ("run", {"strategies": ["champion", "lowest", "hoarder", "random"], "rules": "classic", "games": 2000}),
        ("tournament", {"strategies": ["champion", "veteran", "random"], "against": "veteran", "games": 4000}),
        ("sweep", {"strategies": ["thrifty", "lowest"], "vary": {"attack_limit": [6, 7]}, "games": 50_000}),
        ("compare", {"strategies": ["champion", "random"], "rules": "duel", **BEHIND_IN_A_DUEL}),
        ("compare", {"strategies": ["veteran", "lowest"], "unit": "match", "points": [3, 0, 3, 1]}),
        ("tournament", {"strategies": ["veteran", "lowest"], "rules": "duel", "games": 2000, **BEHIND_IN_A_DUEL}),
        ("tournament", {"strategies": ["lowest", "thrifty"], "unit": "match", "vary": TWO_TABLES, "games": 20_000}),
        pytest.param("analyze", POSITION, marks=pytest.mark.slow),
        pytest.param("discover", SEARCH, marks=pytest.mark.slow),
        ("tune", {"strategies": "hoarder:from_rank=0", "against": "lowest", "games": 500, "generations": 8}),
    ],
)
def test_claims_that_are_easily_got_wrong(kind, options):
    assert check_claims(Question(kind, options))


def test_a_verdict_at_a_table_of_four_names_the_table():
    for names in ("hoarder lowest lowest lowest", "lowest hoarder hoarder hoarder"):
        alone, among = names.split()[:2]
        headline = cli(f"run {names} --rules classic --games 40k").out.splitlines()[0]
        assert headline.startswith(f"{alone} beats {among} in single rounds at a table of 1 {alone} and 3 {among}")


@pytest.mark.slow
def test_single_rounds_say_nothing_of_matches():
    """master2 takes more points in single rounds, and yet wins the match, since it plays otherwise there."""
    finding = durak_sim.run("master2", "master:for_points=true", games=6000).finding
    assert "But it takes more penalty points" in finding
    assert "match" not in finding


def test_a_table_with_the_same_points_for_all_places_favours_nobody():
    line = "run champion lowest --games 4000"
    assert cli(f"{line} --json").json["tables"] == {"verdict": "every table", "side": 0}
    assert "as long as a later place costs more" in cli(line).words
    flat = f"{line} --set penalties=1,1,1,1"
    assert cli(f"{flat} --json").json["tables"] == {"verdict": "flat table", "side": None}
    assert "fewer penalty points" not in cli(flat).words
