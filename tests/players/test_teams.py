"""A+B wherever a side is meant, for every kind of player."""

import shlex

import pytest
from conftest import cli, contents, played, program, write

import durak_sim
from durak_sim.players.teams import resolve_side

BOT = "from durak_sim import Bot\nclass First(Bot):\n    def choose(self, turn):\n        return turn.moves[0]\n"


@pytest.mark.parametrize(
    ("spec", "name", "members"),
    [
        ("thrifty + lowest", "thrifty+lowest", ["thrifty", "lowest"]),
        ("taker:until_stock=+3+lowest", "taker:until_stock=+3+lowest", ["taker:until_stock=+3", "lowest"]),
        ("us=thrifty+lowest", "us", ["thrifty", "lowest"]),
        ("(a=thrifty)+(b=lowest)", "a+b", ["a", "b"]),
        ("(a=thrifty)+lowest", "a+lowest", ["a", "lowest"]),
        ("thrifty+lowest=pairs", "thrifty+lowest", []),
        ("c++.py", "c++.py", []),
        ("c++.py+c++.py", "c++.py+c++.py", ["c++.py"] * 2),
    ],
)
def test_a_spec_names_a_team_only_if_it_names_no_player(spec, name, members):
    write("c++.py", BOT)
    side = resolve_side(spec)
    assert (side.name, [one.name for one in side.members]) == (name, members)
    assert resolve_side(side.argument).identity == side.identity


def test_objects_and_experiments_make_the_same_team():
    from durak_sim.strategies import lowest, thrifty

    typed = cli("match thrifty+lowest pairs --matches 400 --json").json
    assert durak_sim.match(durak_sim.team(thrifty, lowest), "pairs", matches=400).to_dict() == typed
    study = {"kind": "match", "strategies": ["thrifty+lowest", "pairs"], "matches": 400}
    assert durak_sim.experiment({"study": [study]}).studies[0].to_dict() == typed


@pytest.mark.slow
def test_a_team_of_a_program_and_a_bot_is_stored_grows_and_verifies():
    spec = program("bot.py")
    write("first.py", BOT)
    line = f"compare {shlex.quote(f'({spec})+first.py')} lowest --margin 0 --threads 1 --out o --max-games"
    assert played(cli(f"{line} 8")) == played(cli(f"{line} 16"))
    cli("verify o --run-stored --threads 1")


def test_a_study_of_one_player_works_on_the_first_member():
    cells = cli("sweep taker+taker lowest --vary until_stock=0,9 --games 400 --json").json["cells"]
    scores = [
        cli(f"run taker:until_stock={n}+taker lowest --games 400 --json").json["sides"][0]["score"] for n in (0, 9)
    ]
    assert [cell["score"] for cell in cells] == scores
    tuned = durak_sim.tune("taker+lowest", against=["pairs", "thrifty+lowest"], games=80, generations=2, test_games=800)
    assert (tuned.spec.startswith("taker"), "+" in tuned.spec, "taker+lowest" in tuned.title) == (True, False, True)
    review = cli("review lowest+thrifty --against pairs --by champion --games 400 --json").json
    assert review["reference"]["mean"] == durak_sim.run("champion+thrifty", "pairs", games=400).sides.score[0]
    write("one.playbook", "base: lowest\nthrow: avoid trump")
    parts = cli("ablate one.playbook+thrifty --against pairs --games 400 --json").json
    without = durak_sim.run("lowest+thrifty", "pairs", games=400).sides.score[0]
    assert parts["parts"][0]["worth"]["mean"] == pytest.approx(parts["score"]["mean"] - without)


def test_a_comparison_of_a_team_with_a_strategy_is_that_of_their_scores():
    found = durak_sim.compare("thrifty+lowest", "champion", against="pairs", min_games=800, max_games=800).to_dict()
    scores = [
        durak_sim.run(one, "pairs", games=n).sides.score[0] for one, n in (("thrifty+lowest", 400), ("champion", 200))
    ]
    assert found["observed"] == pytest.approx(scores[0] - scores[1])


@pytest.mark.slow
def test_discover_finds_lines_for_the_first_member():
    found = durak_sim.discover(
        "lowest+random", against="thrifty", lines=1, steps=1, games=2000, test_games=2000, out="o"
    )
    again = durak_sim.run(f"{found.spec}+random", "thrifty", games=2000)
    assert found.to_dict()["score"]["mean"] == again.sides.score[0]


@pytest.mark.slow
def test_a_folder_with_teams_grows_and_verifies():
    line = "match us=thrifty+lowest lowest --why --points 1,0,0,2 --matches"
    cli(f"{line} 200 --out grown"), cli(f"{line} 400 --out grown"), cli(f"{line} 400 --out whole")
    assert contents("grown") == contents("whole")
    assert durak_sim.verify("grown", every_block=True)
    assert durak_sim.load("grown").sides.side[0] == "us"
