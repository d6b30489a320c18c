"""A run folder gives nothing away, notices what has changed, and is enough for the commands that it prints."""

import html
import json
import os
import re
import shutil
import stat
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from conftest import bot, cli, contents, played, plugin, program, refused, write

import durak_sim
from durak_sim import Bot, strategy
from durak_sim.cards import cheapest
from durak_sim.common.shell import split_command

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
    refused("verify o --run-stored --with bots/credentials.json", "nor one of the files that the run folder lacks")
    cli("verify o --run-stored --with bots/.env --with bots/late.txt --with far.npy")

    cli(f"{line} --keep bots/.env")
    assert holds_the_secret("o") == ["sources/project/bots/.env"]
    assert os.name == "nt" or stat.S_IMODE(Path("o/sources/project/bots/.env").stat().st_mode) == 0o600


def in_its_own_folder(more=""):
    return program("alpha/bot.py").replace("cmd:", "cmd:cd alpha && ").replace("alpha/bot.py", f"bot.py {more}")


def test_a_file_that_a_command_names_is_not_copied_unless_it_is_code():
    for name in (".env", "settings.json", "../outside.txt"):
        write(name, SECRET)
    spec = f"{program('prog.py')} --env-file .env settings.json ../outside.txt"
    said = cli("run", spec, *DUEL.split(), "--out", "o").err
    assert (copies("o"), holds_the_secret("o")) == ({"prog.py"}, [])
    for text in (said, Path("o/report.html").read_text("utf-8")):
        assert all(name in text.partition("only the names and hashes of")[2] for name in (".env", "settings.json"))
    cli("verify o --run-stored")
    cli("run", spec, *DUEL.split(), "--out", "o", "--keep", "../outside.txt")
    assert {Path(name).name for name in holds_the_secret("o")} == {"outside.txt"}
    cli("verify o --run-stored")


def test_of_a_programs_own_folder_only_the_code_that_its_command_names_is_copied():
    for name in (".env", "secrets_local.py", "credentials.json", "venv/pyvenv.cfg", "venv/lib/site.py"):
        write(f"alpha/{name}", SECRET)
    spec = in_its_own_folder("--env-file .env")
    said = cli("run", spec, *DUEL.split(), "--out", "o").err
    assert (copies("o"), holds_the_secret("o")) == ({"alpha/bot.py"}, [])
    assert "hashes of .env, credentials.json and secrets_local.py," in said
    write("alpha/credentials.json", "another")
    assert "credentials.json" in cli("run", spec, *DUEL.split(), "--out", "o", code=2).err


@pytest.mark.skipif(os.name == "nt", reason="it starts a file by its first line")
def test_a_program_that_is_started_by_its_own_name_is_code():
    program("prog")
    write("prog", f"#!{sys.executable}\n{Path('prog').read_text()}").chmod(0o700)
    write("weights.bin", SECRET)
    cli("run", "cmd:./prog weights.bin", *DUEL.split(), "--out", "o")
    assert copies("o") == {"prog"}


@pytest.mark.slow
def test_a_folder_can_be_kept_or_supplied_but_its_hidden_files_stay_out():
    spec = in_its_own_folder()
    write("alpha/bot.py", f"import parts.helper\n{Path('alpha/bot.py').read_text()}")
    write("alpha/parts/helper.py", "")
    write("alpha/.env", SECRET)
    cli("run", spec, *DUEL.split(), "--out", "bare")
    Path("alpha").rename("elsewhere")
    assert "parts/helper.py" in cli("verify bare --run-stored", code=1).out
    cli("verify bare --run-stored --with elsewhere")
    Path("elsewhere").rename("alpha")
    cli("run", spec, *DUEL.split(), "--out", "whole", "--keep", "alpha")
    assert (copies("whole"), holds_the_secret("whole")) == ({"alpha/bot.py", "alpha/parts/helper.py"}, [])
    shutil.rmtree("alpha")
    cli("verify whole --run-stored")


@pytest.mark.slow
@pytest.mark.parametrize("start", ["", "cd alpha && "])
def test_a_program_that_is_named_by_its_whole_path_finds_what_is_kept_beside_it(start):
    top = Path.cwd().resolve().as_posix()
    spec = program("alpha/bot.py").replace("alpha/bot.py", f"{top}/alpha/bot.py --data={top}/alpha/data.txt")
    write("alpha/bot.py", f"import helper, sys\nopen(sys.argv[1][7:]).close()\n{Path('alpha/bot.py').read_text()}")
    write("alpha/helper.py", "")
    write("alpha/data.txt", "")
    line = ["run", spec.replace("cmd:", f"cmd:{start}"), *DUEL.split(), "--out", "o", "--keep", "alpha", "--json"]
    found = cli(*line).json
    assert played(cli(*line)) == 0
    shutil.rmtree("alpha")
    cli("verify o --run-stored")
    os.chdir("o")
    (words,) = commands_in("report.html")
    assert means_in(cli("", *words, "--json").json) == means_in(found)


def test_a_program_stays_in_its_folder_though_it_writes_to_a_file_that_its_command_names():
    spec = program("prog.py", on_any="import helper; open('log.txt', 'a').write('more')")
    write("helper.py", "")
    write("log.txt", "")
    cli("tournament", f"{spec} --log=log.txt", "lowest", "thrifty", "--rules", "duel", "--games", "4", "--out", "o")


def test_settings_that_look_like_code_are_not_copied():
    names = [".secrets.py", "secrets_local.py", ".env"]
    for name in names:
        write(name, SECRET)
    spec = f"{program('prog.py')} .secrets.py --config secrets_local.py --env-file=.env"
    shown = cli("run", spec, *DUEL.split(), "--out", "o")
    assert (copies("o"), holds_the_secret("o")) == ({"prog.py"}, [])
    assert all(name in shown.err.partition("hashes of")[2] for name in names)
    assert "If it needs its own modules or data too" in shown.out


@pytest.mark.skipif(os.name == "nt", reason="making a link needs rights there")
def test_a_kept_folder_does_not_follow_its_links():
    write("alpha/.env", SECRET)
    write("alpha/data.txt", "")
    Path("alpha/settings.txt").symlink_to(".env")
    cli(f"run thrifty {DUEL} --out o --keep alpha")
    assert (copies("o"), holds_the_secret("o")) == ({"alpha/data.txt"}, [])


def test_a_playbooks_folder_grows_after_an_edit_that_changes_no_line():
    line = "run own.playbook lowest --out o --games"
    write("own.playbook", "My way\npile: avoid trump")
    cli(line, 20)
    write("own.playbook", "# My way with trumps\nDon't pile on trumps")
    assert played(cli(line, 40)) == 20
    write("own.playbook", "pile: prefer trump")
    refused(f"{line} 60", "has changed, in own.playbook")


def test_a_folder_with_too_many_files_is_not_kept():
    for number in range(1001):
        write(f"data/{number}", "")
    refused(f"run thrifty {DUEL} --out o --keep data", "limit of 1,000")


def commands_in(page):
    found = re.findall(r"<pre>durak-sim ([^<]*)<", Path(page).read_text("utf-8"))
    return [split_command(html.unescape(line)) for line in found]


def means_in(data):
    return re.findall(r"'mean': ([^,]*)", str(data))


@pytest.mark.slow
def test_commands_run_from_the_folder_when_files_were_named_from_outside():
    top = Path.cwd().resolve().as_posix()
    plugin("far/base.py", "@strategy\ndef base(view, n: int = 0):\n    return cheapest(view.legal, view.trumps * n)")
    write("far/values.toml", "n = 1")
    write("far/rules.toml", 'preset = "duel"\ndeck = 32')
    write("far/data/notes.txt", "")
    write("work/mine.playbook", f"base: {top}/far/base.py:@{top}/far/values.toml\npile: avoid trump")
    beside = program("far/prog.py").replace("far/prog.py", "../far/prog.py")
    studies = [[beside, "mine.playbook"], [f"{top}/far/base.py:@{top}/far/values.toml", "random"]]
    tables = "".join(f'[[study]]\nkind = "run"\nstrategies = {json.dumps(names)}\n' for names in studies)
    write("work/e.toml", f'games = 20\nrules = "{top}/far/rules.toml"\nkeep = "{top}/far/data"\n{tables}')
    os.chdir("work")
    found = cli("experiment e.toml --out ../shared --json").json
    os.chdir("../shared")
    shutil.rmtree("../work")
    shutil.rmtree("../far")
    whole, *each = (cli("", *words, "--json").json for words in commands_in("report.html"))
    assert means_in(whole) == means_in(each) == means_in(found)
    cli("verify . --run-stored --all")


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


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_class_that_cannot_go_to_a_host_hides_no_other_that_goes_by_the_order_of_a_set(monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)

    class Locked(Bot):
        lock = threading.Lock()  # it cannot be pickled

        def choose(self, turn):
            return turn.moves[0]

    class BySet(Bot):
        def choose(self, turn):
            return next(iter(set(turn.moves)))

    league = durak_sim.tournament(Locked, BySet, against="random", rules="duel", games=200, threads=1)
    assert league.to_dict()["unverifiable"] == ["BySet"]
