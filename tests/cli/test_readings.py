"""What has two readings is refused with both, what has one is read, and no flag is ignored."""

import html
import json
import re
import sys
from pathlib import Path

import pytest
from conftest import cli, plugin, program, refused, write

import durak_sim
from durak_sim.players.specs import resolve

pytestmark = pytest.mark.usefixtures("undrawn")

SWEEP = "sweep knobs.py lowest --games 2"
KNOBS = """
@strategy
def knobs(view, n: int = 0, x: float = 0.0, w=(0.0, 0.0), big: Annotated[float, Range(100, 9999)] = 100.0):
    return cheapest(view.legal, view.trumps)
"""


@pytest.fixture(autouse=True)
def _files(_in_an_empty_folder):
    plugin("knobs.py", KNOBS)
    cli("run lowest --rules duel --games 1 --record game.jsonl")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("run lowest --games 100.000", "100 or 100000"),
        ("run lowest --games 1.500", "1.5 or 1500"),
        ("run lowest --seed 2.000", "2 or 2000"),
        ("run knobs.py:x=1,250", "1250 or 1.25"),
        ("run knobs.py:n=5.000", "5 or 5000"),
        ("run knobs.py:x=0,5", "write 0.5"),
        ("run knobs.py:w=[1,050]", "1050, or 1 and 50"),
        (f"{SWEEP} --vary n=5,000", "5000, or 5 and 0"),
        (f"{SWEEP} --vary n=500,1,000,000", "or 500 and 1 and 0 and 0|1000000"),
        (f"{SWEEP} --vary x=0,05", "0.05, or 0 and 5"),
        (f"{SWEEP} --vary n=1,000..1,002", "1000, or 1 and 0"),
        (f"{SWEEP} --vary n=0..2.000:1.000", "2 or 2000"),
        ("experiment e.toml", "100 or 100000"),
    ],
)
def test_a_number_with_two_readings_is_refused_with_both(line, words):
    write("e.toml", "games = 100.000\n[[study]]\nkind = 'run'\nstrategies = 'lowest'")
    assert re.search(words, refused(line))


@pytest.mark.parametrize(
    ("vary", "values"),
    [
        ("n=5,100", [5, 100]),
        ("n=100 200 300", [100, 200, 300]),
        ("n=1; 2", [1, 2]),
        ("n=5 000", [5000]),
        ("n=1 500, 2 500", [1500, 2500]),
        ("n=1 k 2k", [1000, 2000]),
        ("n=1 .. 3", [1, 2, 3]),
        ("n=1.000.000", [1_000_000]),
        ("x=1.250,0.5", [1.25, 0.5]),
        ("w=1 2", [[1, 2]]),
        ("deck=36.000", [36]),
        ("first=lowest trump", ["lowest-trump"]),
        ("throwers=all attacker", ["all", "attacker"]),
    ],
)
def test_what_has_one_reading_is_read(vary, values):
    cells = cli(f"{SWEEP} --vary '{vary}' --json").json["cells"]
    assert [value for cell in cells for value in cell["values"].values()] == values


def test_a_range_or_a_kind_of_number_can_rule_a_reading_out():
    assert cli("run knobs.py:n=1,250,big=1,250 --games 1,000 --json").json["games"] == 1000


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("analyze game.jsonl --rules transfer", "played under duel, not transfer"),
        ("analyze game.jsonl --set deck=24", "not duel with deck=24"),
        ("analyze --hand 6S --trump 7H --step 3", "--step"),
        ("analyze --hand 6S --trump 7H --game 3", "--game"),
        ("replay game.jsonl --check --game 2", "Give one"),
        ("run lowest --game 3 --why", "--why"),
        ("run lowest --game 3 --per-game", "--per-game"),
        ("run lowest --game 3 --cluster local", "--cluster"),
        ("run lowest --game 3 --games 2", "no game 3"),
        ("run lowest --games 2 --record ''", "record"),
        ("bench --rules classic --baseline lowest.c", "only duel and teams"),
        ("new con", "Windows reserves"),
    ],
)
def test_a_flag_that_would_be_ignored_is_refused(line, words):
    refused(line, words)


def test_flags_may_repeat_a_records_rules_and_defaults_pass_it_by():
    flags = "--step 1 --samples 4 --policy lowest --json"
    plain = cli(f"analyze game.jsonl {flags}").json
    assert cli(f"analyze game.jsonl --rules duel --set deck=36 {flags}").json == plain
    write(
        "e.toml",
        "rules = 'teams'\n[[study]]\nkind = 'analyze'\nfile = 'game.jsonl'\nstep = 1\nsamples = 4\npolicy = 'lowest'",
    )
    assert cli("experiment e.toml --json").json["studies"] == [plain]


def test_a_seat_may_be_named_twice_in_known():
    line = "analyze --rules duel --hand '7C AS' --trump 6H --counts 2,2 --stock 0 --json --known"
    assert cli(f"{line} 1=8C --known 1=9D").json == cli(f"{line} '1=8C 9D'").json


def test_a_record_without_steps_is_not_called_faultless():
    game = json.loads(Path("game.jsonl").read_text("utf-8"))
    write("moves.jsonl", json.dumps({key.replace("steps", "moves"): game[key] for key in game if key != "ending"}))
    said = cli("replay moves.jsonl --check").out
    assert ("checked no move" in said, "Did you mean 'steps'?" in said, "no faults" in said) == (True, True, False)


def test_windows_paths_and_dotted_keys_in_an_experiment():
    write("r/house.toml", "preset = 'duel'")
    write(
        "e.toml",
        "rules = 'r\\house.toml'\ngames = 2\n[[study]]\nkind = 'sweep'\n"
        "strategies = ['lowest', 'random']\nvary = { rules.deck = [24, 36] }",
    )
    (study,) = cli("experiment e.toml --json").json["studies"]
    assert (study["rules"]["players"], [cell["values"]["deck"] for cell in study["cells"]]) == (2, [24, 36])


def nameless(result):
    return re.sub(r'"(name|spec)": "[^"]*"|"(names|members)": \[[^]]*\]', "", json.dumps(result))


def test_every_printed_command_runs_in_the_folder(monkeypatch):
    plugin("sub dir/strategies/mine.py", KNOBS.replace("knobs", "mine"))
    plugin("sub dir/-knobs.py", KNOBS)
    write("sub dir/values.toml", "n = 3")
    Path("game.jsonl").rename("sub dir/game.jsonl")
    studies = [
        "kind = 'run', per_game = true, move_seconds = 30",
        "kind = 'tournament', against = ['lowest', 'random'], anchor = 'v2'",
        "kind = 'sweep', vary = { x = [-1.5, 1.25], w = [[1, 50], [1, 250]] }",
        "kind = 'tune', strategy = 'mine', against = 'lowest', generations = 1, test_games = 2",
        "kind = 'analyze', file = 'game.jsonl', step = 1, samples = 2, policy = 'mine'",
    ]
    tables = ", ".join(f"{{ {study} }}" for study in studies)
    write("sub dir/e.toml", f"games = 4\nstrategies = ['v2=mine:n=2', '-knobs.py:@values.toml']\nstudy = [{tables}]")
    whole = cli("experiment 'sub dir/e.toml' --json --out run").json
    printed = re.findall(r"<pre>durak-sim (.*)</pre>", Path("run/report.html").read_text("utf-8"))
    monkeypatch.chdir("run")
    again = [nameless(cli(f"{html.unescape(line)} --json").json) for line in printed]
    assert again == [nameless(own) for own in (whole, *whole["studies"])]


def test_a_faults_command_runs_from_where_the_user_stood():
    plugin("sub/bot.py", "@strategy\ndef bot(view):\n    return PASS")
    write("sub/e.toml", "[[study]]\nkind = 'compare'\nstrategies = ['bad=bot.py', 'lowest']")
    message = refused("experiment sub/e.toml", "bad (", code=1)
    assert cli(re.search("see it with: durak-sim (.*)", message)[1], code=1).err == message


def test_no_command_is_printed_for_a_strategy_from_a_notebook():
    with pytest.raises(durak_sim.StrategyError, match="put the strategy in a file") as caught:
        durak_sim.run(durak_sim.strategy(passing))
    assert "durak-sim run" not in str(caught.value)


def passing(view):
    return 0


def test_a_share_may_be_a_percentage():
    found = cli("compare lowest thrifty --margin 1% --alpha '2.5 %' --max-games 8 --json").json
    assert (found["margin"], found["alpha"]) == (0.01, 0.025)
    refused("compare lowest thrifty --margin 60%", "from 0 to 0.5")
    assert "such as 0.5" not in refused("compare lowest thrifty --margin tiny")


@pytest.mark.parametrize("values", ["@a,b.toml,N=7,w=3,4", "n=7,@a,b.toml,w=[3,4]", "@a,b.toml,@more.toml"])
def test_typed_values_go_on_top_of_those_in_a_file(values):
    write("a,b.toml", "n = 1\nx = 2.5")
    write("more.toml", "n = 7\nw = [3, 4]")
    assert resolve(f"knobs.py:{values}").values == {"n": 7, "x": 2.5, "w": (3, 4), "big": 100}


def test_a_tilde_is_the_home_folder_wherever_a_path_is_taken(monkeypatch):
    home = plugin("home/mine.py", KNOBS).parent.resolve()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    write("home/house.toml", "preset = 'duel'")
    write("home/e.toml", "[[study]]\nkind = 'run'\nstrategies = 'mine.py'\ngames = 1\nrecord = '~/e.jsonl'")
    durak_sim.run("~/mine.py", rules="~/house.toml", games=1, record="~/g.jsonl", out="~/r")
    assert durak_sim.verify("~/r", "~/mine.py")
    assert durak_sim.load("~/r").finding
    durak_sim.experiment("~/e.toml")
    for line in ("replay ~/g.jsonl --out ~/seen", "run lowest --game 1 --record ~/one.jsonl", "new ~/new.py"):
        cli(line)
    cli("analyze ~/g.jsonl --step 1 --samples 2")
    cli("run lowest --games 2", program("home/program.py").replace("home/", "~/"))
    assert {"e.jsonl", "g.jsonl", "one.jsonl", "new.py", "r", "seen"} <= {path.name for path in home.iterdir()}
    assert not Path("~").exists()


@pytest.mark.parametrize(
    "call",
    [
        lambda: durak_sim.verify(None),
        lambda: durak_sim.verify("run", 3),
        lambda: durak_sim.load(["run"]),
        lambda: durak_sim.experiment(5),
        lambda: durak_sim.run("lowest", games=1, out=5),
        lambda: durak_sim.run([["lowest"]]),
        lambda: durak_sim.Env(players={1: ["lowest"]}),
        lambda: durak_sim.make_view(7, "6H"),
        lambda: durak_sim.make_view("7S", "6H", table=["8S"]),
        lambda: durak_sim.make_view("7S", "6H", known=["8S"]),
    ],
)
def test_an_argument_of_the_wrong_type_is_bad_input(call):
    with pytest.raises(durak_sim.InputError):
        call()


def test_two_players_without_a_preset_are_told_which_one_they_may_mean():
    with pytest.raises(durak_sim.InputError, match=r'the preset is teams.*"preset": "duel"'):
        durak_sim.run("lowest", rules={"players": 2})


def test_flags_about_a_folder_are_refused_without_one():
    refused("run lowest --overwrite", "--overwrite replaces")
    refused("run lowest --keep game.jsonl", "Add --out")
    refused("run lowest --keep none.txt --out o", "no file none.txt")


@pytest.mark.parametrize(("module", "named"), [("cryptography", "the package cryptography"), ("distributed", "Dask")])
def test_a_cluster_names_the_package_that_it_lacks(module, named, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    refused("run thrifty lowest --games 2 --cluster local", f"--cluster needs {named}.")
