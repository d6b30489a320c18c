"""Labels and the order of typing change nothing but labels and order."""

import pytest
from conftest import cli, contents, played, refused
from questions import EVERY_KIND, is_estimate, leaves, questions_for

pytestmark = pytest.mark.usefixtures("one_host", "bots_repeat", "undrawn")

# The names of other players are the labels that are likeliest to be taken for something.
LABELS = ["veteran", "counter", "random", "champion", "presser", "teammate"]


def labelled(question):
    labels, changes = {}, {}
    for role in ("strategies", "against"):
        for spec in question.options.get(role, ()):
            labels.setdefault(spec, LABELS[len(labels)])
        if role in question.options:
            changes[role] = [f"{labels[spec]}={spec}" for spec in question.options[role]]
    if "policy" in question.options:
        changes["policy"] = f"{LABELS[0]}={question.options['policy']}"
    return question.but(**changes)


def figures_in(result):
    return [(path[0], value) for path, value in leaves(result.to_dict()) if not isinstance(value, str)]


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_labels_change_no_figure(kind):
    for question in questions_for(kind, seed=1):
        plain = figures_in(question.ask())
        assert any(is_estimate(value) for _, value in plain)
        assert figures_in(labelled(question).ask()) == plain, question


def retyped(question):
    """The same question with each list in another order. A study of its first player keeps that one first."""
    declared, options = question.declared, dict(question.options)
    for name, value in question.options.items():
        if isinstance(value, dict):
            options[name] = {key: values[::-1] for key, values in reversed(value.items())}
        elif isinstance(value, list) and name not in ("strategies", "points"):
            options[name] = value[::-1]
    if "hand" in options:
        options["hand"] = " ".join(reversed(options["hand"].split()))
    is_of_the_first = declared.of_one_player or declared.varies_first or options.get("alone") or options.get("no_worse")
    if "strategies" in options and not is_of_the_first:
        options["strategies"] = one_further(options["strategies"])
        is_one_table = "seating" in declared.flags() or (
            "margin" in declared.flags() and question.rules.two_sided and "against" not in options
        )
        if "points" in options and is_one_table:  # they go round it, so the first team now starts with its second
            options["points"] = one_further(options["points"])
            options["strategies"][-1] = "+".join(one_further(options["strategies"][-1].split("+")))
    return question.but(**options)


def one_further(items):
    return [*items[1:], items[0]]


def without_order(name):
    return "+".join(sorted(str(name).split("+")))


def whose_figures(value, found):
    """Collects the means of each thing that has a name of its own."""
    if isinstance(value, list):
        for item in value:
            whose_figures(item, found)
    elif isinstance(value, dict):
        owner = next((value[key] for key in ("name", "values", "move", "text") if key in value), None)
        means = sorted((key, round(item["mean"], 9)) for key, item in value.items() if is_estimate(item))
        if owner is not None:
            found.append((without_order(owner).partition(" #")[0], means))
        whose_figures(list(value.values()), found)
    return found


def meaning_of(result):
    """What a result says, whoever was named first."""
    data = result.to_dict()
    sizes = {key: round(abs(value["mean"]), 7) for key, value in data.items() if is_estimate(value)}
    claims = {(without_order(one["better"]), without_order(one["worse"])) for one in data.get("claims", ())}
    return sizes, claims, sorted(whose_figures(data, []))


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_the_order_of_typing_changes_no_figure(kind):
    for question in questions_for(kind, seed=2):
        assert meaning_of(retyped(question).ask()) == meaning_of(question.ask()), question


@pytest.mark.parametrize(
    ("names", "rules"),
    [
        ("thrifty random thrifty random", "classic"),
        ("thrifty thrifty random random", "classic"),
        ("thrifty random random thrifty", "classic"),
        ("thrifty thrifty thrifty random random random", "classic --set players=6"),
    ],
)
def test_two_strategies_with_half_the_seats_each_play_the_games_of_the_two(names, rules):
    typed, two = (cli(f"run {own} --rules {rules} --games 600 --json").json for own in (names, "thrifty random"))
    assert typed == two


@pytest.mark.parametrize("names", ["a=thrifty b=lowest c=thrifty d=lowest", "a=thrifty c=thrifty lowest lowest"])
def test_a_label_for_each_seat_changes_no_neighbour(names):
    labelled, two = (
        cli(f"run {own} --rules classic --games {games} --json").json
        for own, games in ((names, 800), ("thrifty lowest", 400))
    )
    assert labelled["strategies"][0]["score"] == two["strategies"][0]["score"]


def test_points_stay_with_their_players_when_the_names_are_put_in_turn():
    line = "match {} --rules classic --matches 400 --points {} --json"
    typed = cli(line.format("thrifty thrifty lowest lowest", "0,1,3,2")).json
    assert typed == cli(line.format("thrifty lowest", "0,3,1,2")).json


def test_compare_gives_one_verdict_at_a_table_of_four_and_it_is_that_of_a_tournament():
    """Each of these two gains when it is alone among three of the other."""
    flags = "--rules classic --json"
    one, other = (
        cli(f"compare {names} {flags} --min-games 40k").json for names in ("hoarder lowest", "lowest hoarder")
    )
    assert {one["verdict"], other["verdict"]} in ({"better", "worse"}, {"equal"})
    assert one["observed"] == pytest.approx(-other["observed"])
    table = cli(f"tournament hoarder lowest {flags} --games {one['games'] // 2}").json["table"]
    assert min(table[0][1]["low"], table[1][0]["low"]) > 0.5
    assert one["observed"] == pytest.approx((table[0][1]["mean"] - table[1][0]["mean"]) / 2)


def test_compare_alone_says_that_its_verdict_is_about_one_seat():
    assert "among 3 of lowest" in cli("compare hoarder lowest --rules classic --alone").out.splitlines()[0]
    refused("compare hoarder lowest --alone", "more than two sides")
    refused("compare hoarder lowest --rules classic --against pairs --alone", "--against")


def test_players_who_start_on_other_points_have_rows_of_their_own():
    rows = cli("match lowest --rules duel --points 3,0 --json").json["strategies"]
    assert [row["name"] for row in rows] == ["lowest on 3", "lowest on 0"]
    assert [row["score"]["mean"] for row in rows] == pytest.approx([0.064, 0.936], abs=0.002)


def test_those_rows_have_the_figures_of_players_with_labels():
    flags = "--rules classic --points 3,0,0,0 --matches 400 --why --json"
    unnamed = cli(f"match lowest {flags}").json["strategies"]
    named = cli(f"match a=lowest b=lowest b=lowest b=lowest {flags}").json["strategies"]
    assert [row | {"name": ""} for row in unnamed] == [row | {"name": ""} for row in named]


def test_pairs_play_the_same_games_in_any_order_and_their_folder_grows():
    line = "tournament {} --pairs --games {} --out {}"
    cli(line.format("random thrifty lowest", 80, "league"))
    grown = cli(line.format("lowest thrifty random", 160, "league"))
    fresh = cli(line.format("lowest thrifty random", 160, "fresh"))
    assert 2 * played(grown) == played(fresh)
    assert contents("league") == contents("fresh")
