"""`train`. These need PyTorch, which `make test-slow` installs."""

from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from conftest import bot, cli, refused, write

import durak_sim
from durak_sim.files import write_file
from durak_sim.learn.network import worths
from durak_sim.rules import make_rules
from durak_sim.runner.driver import GameRange
from durak_sim.workflow import training

pytestmark = pytest.mark.slow
pytest.importorskip("torch")
SMALL = "train --rules duel --test-games 400 --json"


def test_it_learns_to_beat_an_opponent_and_its_player_is_a_plug_in():
    found = cli(f"{SMALL} --against thrifty --games 30000 --test-games 4000 --out net").json
    assert found["spec"] == "net/player.py"
    assert found["score"]["low"] > 0.85  # master, which it starts from, scores 0.84
    assert (
        cli("run net/player.py thrifty --rules duel --games 4000 --json").json["strategies"][0]["score"]
        == found["score"]
    )
    assert "lower bound" in Path("net/report.html").read_text("utf-8")
    assert durak_sim.verify("net", "net/player.py")
    refused(f"{SMALL} --against thrifty --games 30000 --seed 1 --out net", "another training", "seed")


def test_it_carries_on_after_an_interruption_to_the_same_weights(monkeypatch):
    def interrupt_once(path, content):
        write_file(path, content)
        if path.name == training.CHECKPOINT and len(saves := stops.append(path) or stops) == 5:
            raise KeyboardInterrupt(saves)

    stops = []
    whole = cli(f"{SMALL} --games 1500 --out whole").json
    monkeypatch.setattr(training, "SAVE_SECONDS", 0)
    monkeypatch.setattr(training, "write_file", interrupt_once)
    cli(f"{SMALL} --games 1500 --out cut", code=130)
    assert cli(f"{SMALL} --games 1500 --out cut").json["score"] == whole["score"]
    assert Path("cut/player.npy").read_bytes() == Path("whole/player.npy").read_bytes()


def test_it_practises_against_a_bot_in_matches_under_house_rules():
    bot("first.py", "class First(Bot):\n    choose = lambda self, turn: turn.moves[0]")
    rules = {"preset": "classic", "players": 3, "transfer": True, "show_trump": True}
    result = durak_sim.train(against="first.py", rules=rules, unit="match", games=30, test_games=6, out="net")
    assert result.to_dict()["against"] == ["first.py"]


def test_nobody_elses_player_is_overwritten():
    write("net/player.py", "mine")
    refused(f"{SMALL} --out net --overwrite", "in the way")


def test_a_step_of_many_lessons_stops_at_the_end_of_the_course():
    from durak_sim.learn.training import Course, Drill, Training

    with closing(Training(Course([Drill(make_rules("duel"))], [], 100, 0, lessons=(8, 8)))) as course:
        course.step()
        assert (course.games, course.lessons) == (100, 2)


def test_the_compiled_network_is_the_one_that_is_trained():
    from durak_sim.learn.training import Course, Drill, Training

    rules = make_rules("transfer")
    with closing(Training(Course([Drill(rules)], [], 500, 0))) as course:
        course.step()
        job, weights = course._job(0, None), course.learner.weights()
        course._play(job, GameRange(0, 0, 1), {"now": weights})
        in_torch = course.learner(course._notes.taken())[0].detach().numpy()
    compiled = worths(durak_sim.Game(rules, job.seed).turn.view, weights, False)
    assert np.allclose(in_torch[: len(compiled)], compiled, atol=1e-5)
