"""A run folder gives nothing away, notices what has changed, and is enough for the commands that it prints."""

import html
import os
import re
import shutil
import stat
from pathlib import Path

import numpy as np
import pytest
from conftest import bot, cli, contents, played, plugin, program, refused, write

import durak_sim
from durak_sim import Bot, strategy
from durak_sim.cards import cheapest

pytestmark = pytest.mark.usefixtures("undrawn", "one_host")

DUEL = "lowest --rules duel --games 20"
SECRET = "made-up-key-7731"
KEYED = """
from pathlib import Path
import numpy as np

HERE = Path(__file__).parent
KEYS = (HERE / ".env").read_text(), (Path.home() / ".aws" / "credentials").read_text(), np.load(HERE / "../far.npy")
NEVER_OPENED = ["credentials.json", "other.npy"]

class Keyed(Bot):
    def __init__(self, key: str = os.environ["KEY"]):
        self.place = int(np.load(HERE / "data" / "place.npy")) + len((HERE / "late.txt").read_text()) * 0

    def choose(self, turn):
        return turn.moves[self.place]
"""
READER = """
class Reader(Bot):
    def __init__(self):
        self.place = int(open("weights.txt").read().split()[0])

    def choose(self, turn):
        return random.choice(turn.moves) if random.random() < {noise} else turn.moves[self.place]
"""


def holds_the_secret(folder):
    return [name for name, content in contents(folder).items() if SECRET.encode() in content]


def copies(folder):
    return {name.split("/", 2)[2] for name in contents(folder) if name.startswith("sources/")}


def test_a_folder_copies_code_and_arrays_and_has_only_the_hash_of_other_files(monkeypatch):
    home = Path("home").resolve()
    for name in (".aws/credentials", "work/bots/.env", "work/bots/credentials.json", "work/bots/late.txt"):
        write(home / name, f"{SECRET} {name}").chmod(0o600)
    for name, value in {"HOME": home, "USERPROFILE": home, "KEY": SECRET}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(home / "work")
    Path("bots/data").mkdir()
    for number, name in enumerate(("bots/data/place.npy", "bots/other.npy", "far.npy")):
        np.save(name, number)
    line = f"run {bot('bots/keyed.py', KEYED)} {DUEL} --out o"
    said = cli(line).err
    assert (copies("o"), holds_the_secret("o")) == ({"bots/keyed.py", "bots/data/place.npy"}, [])
    for text in (said, Path("o/report.html").read_text("utf-8")):
        assert "../far.npy, .env, late.txt and ~/.aws/credentials" in text

    assert "reads ../far.npy, .env and late.txt" in cli("verify o --run-stored", code=1).out
    refused("verify o --run-stored --with bots/credentials.json", "no file that the folder lacks")
    cli("verify o --run-stored --with bots/.env --with bots/late.txt --with far.npy")

    cli(f"{line} --keep bots/.env")
    assert holds_the_secret("o") == ["sources/project/bots/.env"]
    assert os.name == "nt" or stat.S_IMODE(Path("o/sources/project/bots/.env").stat().st_mode) == 0o600


def test_of_a_programs_own_folder_only_code_is_copied():
    spec = program("alpha/bot.py").replace("cmd:", "cmd:cd alpha && ").replace("alpha/bot.py", "bot.py")
    write("alpha/helper.py", "")
    write("alpha/credentials.json", SECRET)
    cli("run", spec, *DUEL.split(), "--out", "o")
    assert (copies("o"), holds_the_secret("o")) == ({"alpha/bot.py", "alpha/helper.py"}, [])
    write("alpha/credentials.json", "another")
    assert "credentials.json" in cli("run", spec, *DUEL.split(), "--out", "o", code=2).err


def test_the_texts_that_a_notebooks_player_uses_are_not_written_out():
    key = SECRET
    durak_sim.run(strategy(lambda view: cheapest(view.legal, view.trumps * len(key) // 16)), games=2, out="o")
    assert holds_the_secret("o") == []


def test_a_built_in_is_known_by_its_name():
    cli(f"run master {DUEL} --out o")
    assert copies("o") == set()


@pytest.mark.parametrize(("noise", "weights"), [(0.03, "-1"), (0, "0 retrained, though these games are the same")])
def test_a_file_that_is_read_in_play_refuses_once_it_has_changed(noise, weights):
    line = f"run {bot('reader.py', READER.format(noise=noise))} {DUEL} --out o"
    write("weights.txt", "0")
    cli(line)
    before = contents("o")
    write("weights.txt", weights)
    refused(line, "has changed, in weights.txt")
    assert contents("o") == before


@pytest.mark.parametrize("noise", [0, 0.5])
def test_a_file_that_the_bot_itself_changes_refuses_only_if_it_does_not_repeat(noise):
    body = READER.format(noise=noise) + '\n    def __del__(self):\n        open("weights.txt", "a").write(" played")'
    write("weights.txt", "0")
    cli(f"run {bot('reader.py', body)} lowest --rules duel --games 2000 --out o")
    write("weights.txt", "0 tidied")
    again = cli("run reader.py lowest --rules duel --games 2020 --out o", code=2 if noise else 0)
    assert "does not repeat its play, and weights.txt has changed" in again.err if noise else played(again) == 20


@pytest.mark.slow
def test_the_printed_commands_run_from_the_folder_alone():
    taking = (
        "return PASS if view.phase == Phase.DEFEND and view.stock > until + N else cheapest(view.legal, view.trumps)"
    )
    head = "N = int(np.load('n.npy'))\n@strategy\ndef mine(view, until: Annotated[int, Range(0, 20)] = 9):"
    Path("work").mkdir()
    os.chdir("work")
    np.save("n.npy", 3)
    plugin("strategies/mine.py", f"{head}\n    {taking}")
    write("books/mine.playbook", "base: ../strategies/mine.py:@../values.toml\npile: avoid trump")
    write("values.toml", "until = 15")
    write("rules.toml", 'preset = "duel"\ndeck = 32')
    cli("run lowest --rules duel --game 1 --record game.jsonl")
    experiment = f"""
        games = 20
        rules = "rules.toml"
        keep = "n.npy"
        study = [
            {{ kind = "run", strategies = ["mine:@values.toml", "books/mine.playbook"] }},
            {{ kind = "run", strategies = ["{program("first.py")}", "lowest"] }},
            {{ kind = "tune", strategy = "mine", against = "lowest", generations = 1, test_games = 20 }},
            {{ kind = "analyze", file = "game.jsonl", step = 1, samples = 20, policy = "lowest" }},
        ]
        """
    write("e.toml", experiment)
    found = cli("experiment e.toml --out ../shared --json").json
    os.chdir("../shared")
    shutil.rmtree("../work")
    commands = re.findall(r">durak-sim ([^<]*)<", Path("report.html").read_text("utf-8"))
    again = {
        line.split()[0] + str(place): cli(f"{html.unescape(line)} --json").out for place, line in enumerate(commands)
    }
    assert sorted(name.rstrip("012345") for name in again) == ["ablate", "analyze", "experiment", "run", "run", "tune"]
    figures = [re.findall(r'"mean": (.*)', text) for name, text in again.items() if not name.startswith("ablate")]
    whole = max(figures, key=len)
    assert whole == [figure for own in figures if own is not whole for figure in own]
    assert [float(text.rstrip(",")) for text in whole] == list(map(float, re.findall(r"'mean': ([^,]*)", str(found))))


@pytest.mark.slow
def test_a_class_that_goes_by_the_order_of_a_set_says_that_it_does_not_repeat(monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)

    class BySet(Bot):
        def choose(self, turn):
            return next(iter(set(turn.moves)))

    class ByList(Bot):
        def choose(self, turn):
            return min(set(turn.moves))

    results = [durak_sim.run(one, "lowest", rules="duel", games=200, threads=1).to_dict() for one in (BySet, ByList)]
    assert [result.get("unverifiable") for result in results] == [["BySet"], None]
