"""Teams in results, against counts from the rows of single games and against a Markov chain."""

from collections import Counter
from functools import cache

import pytest
from conftest import cli, refused

import durak_sim

SIX = {"players": 6}


def means(estimates):
    return [one["mean"] for one in estimates]


def seats_of(row, table):
    return [
        {key: row[f"{key}_{seat}"] for key in ("strategy", "score", "trumps")}
        | {"penalty": row[f"points_{seat}"] if "rounds" in row else table[row[f"place_{seat}"]]}
        for seat in range(len(table))
    ]


@pytest.mark.parametrize("rules", [{}, SIX, {"last_places": "by-cards"}, {"penalties": [0, 1, 50, 200]}])
@pytest.mark.parametrize("study", ["run", "match"])
def test_the_sides_are_those_of_the_single_games(study, rules):
    players, size = rules.get("players", 4), {"games" if study == "run" else "matches": 600}
    ours = "+".join(["thrifty", *["lowest"] * (players // 2 - 1)])
    result = getattr(durak_sim, study)(ours, "lowest", rules=rules, per_game=True, why=True, **size)
    found, games = result.to_dict(), []
    for _, row in result.games.iterrows():
        seats = seats_of(row, found["rules"]["penalties"])
        side = [seat["strategy"] for seat in seats].index("thrifty") % 2
        sums = [[sum(seat[key] for seat in seats[own::2]) for own in (side, 1 - side)] for key in ("penalty", "trumps")]
        games.append((*sums[0], *sums[1], row["first_attacker"] % 2 == side, seats[side]["score"]))
    assert [side["name"] for side in found["sides"]] == [ours, "lowest"]
    for place, side in enumerate(found["sides"]):
        totals = Counter(game[place] for game in games)
        assert means(side["points"]) == pytest.approx([totals[n] / len(games) for n in range(len(side["points"]))])
        assert side["penalty"]["mean"] == pytest.approx(sum(totals.elements()) / len(games))
    assert found["sides"][0]["score"]["mean"] == pytest.approx(sum(game[-1] for game in games) / len(games))
    ways = {} if "penalties" in rules else Counter(game[:2] for game in games)
    assert {tuple(way["points"]): round(way["share"]["mean"] * len(games)) for way in found["ways"]} == ways
    for row in found["by_deal"]:
        scores = [game[-1] for game in games if game[2:5] == (row["trumps"], row["their_trumps"], row["leads"])]
        assert means([row["share"], row["score"]]) == pytest.approx(
            [len(scores) / len(games), sum(scores) / len(scores)]
        )


def test_a_partner_is_not_pooled_with_the_opponents():
    found = cli("run champion lowest lowest lowest --games 4k --why --json").json
    scores = {entry["name"]: entry["score"] for entry in found["strategies"]}
    ours, theirs = (side["score"] for side in found["sides"])
    assert scores == {"champion": ours, "lowest": theirs, "lowest beside champion": ours}
    assert found == cli("run champion+lowest lowest --games 4k --why --json").json


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("run thrifty lowest --games 100k", "in single rounds: it scores"),
        ("run thrifty lowest --games 100k", "But it takes more penalty points, by 0.1"),
        ("compare thrifty lowest --min-games 100k", "But thrifty takes more penalty points"),
        ("tournament thrifty lowest", "But thrifty takes more penalty points than lowest"),
        ("sweep thrifty lowest --vary attack_limit=6", "in its best setting it takes more penalty points"),
        ("match thrifty lowest --matches 20k", "lowest beats thrifty in matches"),
        ("match champion champion lowest lowest --matches 200", "two teams of champion+lowest"),
        ("match champion lowest veteran lowest --matches 400", "champion+veteran beats lowest"),
        ("match champion thrifty --seating all --matches 600", "with the partners mixed"),
        (
            "run champion lowest --games 4k",
            "champion goes out earlier, so it would also take fewer",
        ),
        ("run thrifty lowest lowest lowest --rules classic --games 400", "in single rounds"),
        ("match lowest --matches 20 --full", "reaches the target"),
    ],
)
def test_a_headline_says_what_was_scored(line, words):
    assert words in cli(line).words


def test_the_table_decides_where_a_side_is_both_first_and_last_more_often():
    found = cli("run presser lowest --games 200k --json").json
    within = [[sum(one["places"][:places]) for places in (1, 3)] for one in found["strategies"]]
    assert (within[0][0] - within[1][0]) * (within[0][1] - within[1][1]) < 0
    assert found["tables"]["verdict"] == "the table decides"


@cache
def finishing_orders(last_places):
    """The share of each order of going out, by the positions of thrifty, lowest, thrifty, lowest."""
    result = durak_sim.run("thrifty", "lowest", rules={"last_places": last_places}, games=60_000, per_game=True)
    places = result.games[[f"place_{seat}" for seat in range(4)]].to_numpy().tolist()
    orders = Counter(
        tuple(own[turned:] + own[:turned]) for own, turned in zip(places, result.games.rotation, strict=True)
    )
    return {order: count / len(places) for order, count in orders.items()}


@pytest.mark.parametrize("rules", [{}, {"level": "play-on"}, {"last_places": "by-cards", "penalties": (0, 0, 1, 2)}])
def test_matches_follow_a_markov_chain_over_the_finishing_orders(rules):
    orders, table = finishing_orders(rules.get("last_places", "shared")), rules.get("penalties", (0, 1, 2, 3))

    @cache
    def chance(points):
        lead = points[1] + points[3] - points[0] - points[2]
        if max(points) >= 4 and (lead or "level" not in rules or sum(points) > 40):
            return (lead > 0) + (lead == 0) / 2
        after = (
            (tuple(own + table[at] for own, at in zip(points, order, strict=True)), p) for order, p in orders.items()
        )
        return sum(share * chance(score) for score, share in after)

    found = durak_sim.match("thrifty", "lowest", rules=rules, matches=60_000, why=True).to_dict()
    assert (found["draws"]["mean"] == 0) == ("level" in rules)
    common = [row for row in found["by_score"] if row["share"]["mean"] > 0.02]
    assert (common[0]["points"], common[0]["share"]["mean"], len(common) > 4) == ([0] * 4, 1, True)
    for row in common:
        assert row["score"]["low"] - 0.015 < chance(tuple(row["points"])) < row["score"]["high"] + 0.015
    for start in ((0, 3, 1, 3), (2, 0, 3, 1)):
        played = durak_sim.match("thrifty", "lowest", rules=rules, matches=40_000, points=start)
        assert played.sides.score[0] == pytest.approx(chance(start), abs=0.012)


def test_points_move_round_with_the_line_up():
    games = durak_sim.match("thrifty+lowest", "pairs", points="3,0,0,1", matches=40, per_game=True).games
    assert all(
        row[f"points_{seat}"] >= 3
        for _, row in games.iterrows()
        for seat in range(4)
        if row[f"strategy_{seat}"] == "thrifty"
    )
    assert "--points 3,0,0,1" in durak_sim.match("lowest", points=[3, 0, 0, 1], matches=4)._pages[0].command


def test_fools_are_placed_by_their_cards():
    kinds = set()
    for number in range(1, 60):
        game = durak_sim.Game({"last_places": "by-cards", "deck": 24}, number=number)
        while not game.over:
            game.play(game.turn.moves[0])
        held, places = [int(hand).bit_count() for hand in game._state.hands[:4]], game.record()["places"]
        for seat in (seat for seat in range(4) if held[seat]):
            assert places[seat] == 3 - sum(other > held[seat] for other in held)
        kinds.add(tuple(sorted(places[seat] for seat in range(4) if held[seat])))
    assert kinds >= {(3,), (2, 3), (3, 3)}


def test_a_tournament_of_pairs():
    found = durak_sim.tournament("lowest", "thrifty", "pairs", pairs=True, games=2000).to_dict()
    names, matrix = found["names"], found["pairs"]
    assert names == ["lowest", "lowest+thrifty", "lowest+pairs", "thrifty", "thrifty+pairs", "pairs"]
    assert matrix["scores"][1][0]["mean"] == pytest.approx(sum(means(found["table"][1])) / 6)
    assert matrix["partners"][2]["score"]["mean"] == pytest.approx(sum(means(matrix["scores"][2])) / 3)
    best = max(mean for row in matrix["scores"] for mean in means(row))
    assert matrix["differences"][0][0]["mean"] == pytest.approx(matrix["scores"][0][0]["mean"] - best)
    alone = durak_sim.run("lowest+thrifty", "thrifty+pairs", games=8000)
    assert found["table"][1][4]["mean"] == alone.sides.score[0]
    penalties = [durak_sim.run("lowest", other, games=2000).sides.penalty[0] for other in ("thrifty", "pairs")]
    assert durak_sim.tournament("lowest", "thrifty", "pairs", games=2000).to_dict()["ratings"][0]["penalty"][
        "mean"
    ] == pytest.approx(sum(penalties) / 2)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("run champion+lowest --set players=6", "a team has 3"),
        ("compare champion+lowest lowest --rules duel", "have no teams"),
        ("run lowest+thrifty lowest pairs lowest", "two teams, not 4"),
        ("run lowest+", "lacks a player"),
        ("run lowest+thirfty", "Did you mean thrifty"),
        ("match lowest --points 0,4,0,0", "already ended"),
        ("match lowest --points 0,1,2", "4 numbers"),
        ("tournament lowest thrifty --pairs --rules duel", "teams of two"),
        ("tournament lowest thrifty --pairs --set players=6", "with 6 players a team has 3. Use --set players=4"),
        ("review lowest --by champion+lowest", "is one strategy"),
    ],
)
def test_bad_input(line, words):
    refused(line, words)
