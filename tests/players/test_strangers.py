"""Bots by different authors cannot disturb each other, nor the command that they play in."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import POSIX_SIGNALS, alive, bot, cli, played, process, refused, wait_for, write

import durak_sim
from durak_sim import BatchBot, Bot, Game

pytestmark = pytest.mark.usefixtures("undrawn", "one_host")

DUEL = "--rules duel --games 40"
FIRST = "class First(Bot):\n    choose = lambda self, turn: turn.moves[0]\n"
# Each takes PLACE, of its move among the legal ones, from a file beside it. With -1 it always gives up.
BORROWERS = {
    "at the top": ("import utils", "place = utils.PLACE", "utils.py", "PLACE = {}"),
    "in a move": ("", "from utils import PLACE as place", "utils.py", "PLACE = {}"),
    "from a package": ("", "from lib.deep import PLACE as place", "lib/deep.py", "PLACE = {}"),
    "as data": ("", "place = int(open(os.path.join(os.path.dirname(__file__), 'n.txt')).read())", "n.txt", "{}"),
    "after chdir": ("os.chdir(os.path.dirname(__file__))", "place = int(open('n.txt').read())", "n.txt", "{}"),
}


def namesakes(way):
    above, line, file, text = BORROWERS[way]
    for folder, place in (("keen", 0), ("meek", -1)):
        body = (
            f"{above}\nclass Mine(Bot):\n    def choose(self, turn):\n        {line}\n        return turn.moves[place]"
        )
        bot(f"{folder}/bot.py", body)
        write(f"{folder}/{file}", text.format(place))
    return file


@pytest.mark.parametrize("way", BORROWERS)
@pytest.mark.slow
def test_each_bot_has_its_own_modules_and_data_and_they_are_stored(way):
    file, here = namesakes(way), os.getcwd()
    keep = f"--keep keen/{file} --keep meek/{file}" if file.endswith(".txt") else ""
    found = cli(f"run keen/bot.py meek/bot.py {DUEL} {keep} --threads 1 --out o --json").json
    assert [entry["score"]["mean"] for entry in found["strategies"]] == [1, 0]
    game = Game("duel")
    for _ in range(2):
        assert [game.ask("keen/bot.py"), game.ask("meek/bot.py")] == [game.turn.moves[0], game.turn.moves[-1]]
    assert (os.getcwd(), {"utils", "lib"} & {*sys.modules}) == (here, set())
    assert len(list(Path("o/sources").glob(f"project/*/{file}"))) == 2
    shutil.rmtree("keen"), shutil.rmtree("meek")
    cli("verify o --run-stored --threads 1")


def test_a_refusal_names_the_file_that_differs():
    namesakes("in a move")
    cli(f"run keen/bot.py lowest {DUEL} --out o --threads 1")
    write("keen/utils.py", "PLACE = 1 - 1")
    refused("run keen/bot.py lowest --rules duel --games 80 --out o", "source has changed, in utils.py")


def test_a_class_from_a_notebook_cannot_move_our_working_folder(monkeypatch):
    class Wanderer(Bot):
        def choose(self, turn):
            os.chdir(away)
            return turn.moves[0]

    (away := Path("away").resolve()).mkdir()
    monkeypatch.setattr("durak_sim.scheduler.coordinator.SAVE_SECONDS", 0)
    durak_sim.run(Wanderer, "lowest", rules="duel", games=200, threads=1, out="o")
    assert (Path.cwd(), list(away.iterdir())) == (away.parent, [])
    assert durak_sim.verify("o", Wanderer, threads=1)


def test_a_batch_bot_has_one_instance_for_a_command_or_a_game():
    made, signs = [], []

    class Retrained(BatchBot):
        def __init__(self):
            made.append(self)
            self.worth = signs[-1] * -np.arange(106.0)

        def choose(self, batch):
            return np.where(batch.mask, self.worth, -np.inf).argmax(axis=1)

    def score(sign):
        signs.append(sign)
        return durak_sim.run(Retrained, "lowest", rules="duel", games=200, threads=1).strategies.score[0]

    assert score(1) > 0.2 > 0.02 > score(-1)
    game = Game("duel")
    while not game.over:
        game.play(game.ask(Retrained))
    assert len(made) == 3


def test_a_late_answer_is_a_fault_even_if_the_bot_swallows_its_interruption():
    body = """
        class Slow(Bot):
            def choose(self, turn):
                if turn.bout == 1:
                    open("late", "a").write("x")
                    for _ in range(3):
                        try: time.sleep(0.05)
                        except: pass
                return turn.moves[0]
        """
    line = f"run {bot('slow.py', body)} lowest --rules duel --games 2 --threads 1 --move-seconds 0.1"
    assert cli(f"{line} --on-fault replace --json").json["faults"]["slow.py"] == len(Path("late").read_bytes()) > 0


@pytest.mark.slow
def test_a_bot_that_keeps_dying_is_named_and_not_started_again():
    """It survives the first deal, since a player that never makes a move gets no result."""
    first_trump = cli("run lowest --rules duel --game 1 --json").json["trump"]
    body = f"""
        class Dies(Bot):
            def choose(self, turn):
                if turn.trump != "{first_trump}":
                    os.mkdir(str(os.getpid()) + ".died")
                    os._exit(1)
                return turn.moves[0]
        """
    bot("dies.py", body)
    outcome = cli("run dies.py lowest --rules duel --games 4 --threads 1 --on-fault replace --json")
    assert "warning: Dies (" in outcome.err
    assert outcome.json["faults"]["dies.py"] > len(list(Path().glob("*.died"))) == 5


STUCK_WITH_CHILDREN = """
import subprocess, sys

class Stuck(Bot):
    def choose(self, turn):
        sleep = [sys.executable, "-S", "-c", "import time; time.sleep(999)"]
        children = [subprocess.Popen(sleep), subprocess.Popen(sleep, start_new_session=True)]
        with open("starting", "w") as file:
            print(os.getpid(), *(child.pid for child in children), file=file)
        os.rename("starting", "pids")
        return 9 ** 9 ** 9  # no other thread of its process can run meanwhile
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "ending", ["kill", *(pytest.param(name, marks=POSIX_SIGNALS) for name in ("SIGINT", "SIGTERM", "SIGHUP"))]
)
def test_no_process_and_no_temporary_file_outlives_the_command(started, ending):
    (temporary := Path("temporary").resolve()).mkdir()
    environment = os.environ | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(temporary))
    line = f"run {bot('bot.py', STUCK_WITH_CHILDREN)} lowest --threads 1"
    running = started(line, env=environment, stderr=subprocess.DEVNULL)
    wait_for(Path("pids").exists, running)
    running.kill() if ending == "kill" else running.send_signal(getattr(signal, ending))
    running.wait(30)
    assert (alive(), list(temporary.iterdir())) == ([], [])


@pytest.mark.slow
def test_a_child_ends_with_a_run_that_goes_well():
    body = """
        import subprocess, sys
        class Parent(Bot):
            def choose(self, turn):
                if not os.path.exists("pids"):
                    child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(999)"])
                    with open("pids", "w") as file:
                        print(os.getpid(), child.pid, file=file)
                return turn.moves[0]
        """
    process(f"run {bot('bot.py', body)} lowest {DUEL} --threads 1")
    assert alive() == []


@pytest.mark.slow
def test_the_script_that_started_us_is_no_part_of_a_bot():
    bot("bot.py", f"import inspect\ninspect.stack()\n{FIRST}")
    write("launch.py", "from durak_sim.cli import main\nmain()")
    subprocess.run([sys.executable, "launch.py", *f"run bot.py lowest {DUEL} --out o".split()], check=True)
    assert [
        file.name for file in Path("o/sources").glob("*/**/*.py") if "bot" in file.name or "launch" in file.name
    ] == ["bot.py"]
    assert played(cli("run bot.py lowest --rules duel --games 60 --out o")) == 20


@pytest.mark.slow
def test_a_class_from_a_notebook_may_refer_to_an_optimiser():
    torch = pytest.importorskip("torch")
    net = torch.nn.Linear(1, 1)
    optimiser = torch.optim.Adam(net.parameters())

    class Learning(Bot):
        def choose(self, turn):
            optimiser.zero_grad()
            return turn.moves[0]

    for threads in (1, 2):
        assert durak_sim.run(Learning, "lowest", rules="duel", games=4, threads=threads).to_dict()["games"] == 4
