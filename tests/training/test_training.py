"""`train`. These need PyTorch, which `make test-slow` installs."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, bot, cli, refused, write

import durak_sim
from durak_sim.common.files import write_file
from durak_sim.network import load_weights, worths
from durak_sim.networks.weights import SIZES, matrices_of
from durak_sim.players.specs import resolve
from durak_sim.rules import make_rules
from durak_sim.scheduler.played import GameRange
from durak_sim.training import folder as training

pytestmark = pytest.mark.slow
SMALL = "train --rules duel --test-games 400 --json"


@pytest.fixture(autouse=True)
def _with_pytorch():
    pytest.importorskip("torch")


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


def test_it_carries_on_after_an_interruption_to_the_same_weights_on_any_threads(monkeypatch):
    def interrupt_once(path, content):
        write_file(path, content)
        if path.name == training.CHECKPOINT and len(saves := stops.append(path) or stops) == 5:
            raise KeyboardInterrupt(saves)

    stops = []
    whole = cli(f"{SMALL} --games 1500 --out whole --threads 3").json
    monkeypatch.setattr(training, "SAVE_SECONDS", 0)
    monkeypatch.setattr(training, "write_file", interrupt_once)
    cli(f"{SMALL} --games 1500 --out cut", code=130)
    assert cli(f"{SMALL} --games 1500 --out cut --threads 1").json["score"] == whole["score"]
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
    from durak_sim.training.trainer import Course, Training, Variant

    with closing(Training(Course([Variant(make_rules("duel"))], [], 100, 0, lessons=(8, 8)))) as course:
        course.step()
        assert (course.games, course.lessons) == (100, 2)


@pytest.mark.parametrize("size", SIZES)
def test_the_compiled_network_is_the_one_that_is_trained(size):
    from durak_sim.training.trainer import Course, Lesson, Training, Variant

    variant = Variant(make_rules("transfer"))
    with closing(Training(Course([variant], [], 500, 0, SIZES[size]))) as course:
        course.step()
        job = course._job(variant, 1, [])
        weights = course._present_player.weights = course.learner.weights()
        choices, _ = course._experience(Lesson(job, GameRange(0, 0, 1)))
        in_torch = course.learner(choices)[0].detach().numpy()
    compiled = worths(durak_sim.Game(variant.rules, job.seed).turn.view, weights, False)
    assert np.allclose(in_torch[: len(compiled)], compiled, atol=1e-5)


def test_a_widened_network_starts_with_the_same_worths():
    from durak_sim.training.learner import Learner

    start, learner = load_weights(ROOT / "strategies" / "master.npy")[0], Learner(0, SIZES["large"])
    learner.adopt(start)
    view = durak_sim.make_view(hand="7C 9D 9S AS 8H", trump="6H")
    assert worths(view, learner.weights(), False).tolist() == worths(view, start, False).tolist()


def test_a_size_is_kept_with_the_weights_and_the_folder():
    assert cli(f"{SMALL} --games 300 --size large --out net").json["size"] == "large"
    assert matrices_of(load_weights("net/player.npy"))["last"].shape == SIZES["large"][2:]
    refused(f"{SMALL} --games 300 --out net", "another training", "size")


def test_a_player_that_has_unlearned_is_not_kept(monkeypatch):
    from durak_sim.training import courses
    from durak_sim.training import trainer as training

    paced = courses.paced
    monkeypatch.setattr(training, "CRITIC_GAMES", 0)
    monkeypatch.setattr(courses, "paced", lambda course: replace(paced(course), rate=1.0))
    outcome = cli(f"{SMALL} --against master --games 2000 --out net").json
    assert durak_sim.load("net").curve.score_high.iloc[-1] < 0.5
    assert (outcome["kept_games"], outcome["score"]["mean"]) == (0, 0.5)
    assert "still master" in (page := Path("net/report.html").read_text("utf-8"))
    assert "lower bound" not in page


def test_an_earlier_network_is_kept_if_the_last_is_worse():
    from durak_sim.training.courses import add_to_curve, network_to_keep
    from durak_sim.training.learner import Learner
    from durak_sim.training.trainer import Course, Training, Variant

    weak, strong = Learner(0, SIZES["small"]).weights(), load_weights(ROOT / "strategies" / "master.npy")[0]
    against = [resolve("lowest")]
    with closing(Training(Course([Variant(make_rules("duel"))], against, 1000, 0, start=weak))) as course:
        for course.games, weights in ((300, weak), (600, strong), (1000, weak)):
            course.learner.adopt(weights)
            add_to_curve(course, against)
        assert network_to_keep(course).games == 600


@pytest.mark.parametrize("text", ["{}", "[1]", '{"games": 5, "rule": 3}', "mine"])
def test_settings_that_are_not_ours_are_named(text):
    write("o/training.json", text)
    refused("train --out o", "training.json is damaged, or durak-sim did not write it")


def test_an_edited_player_is_not_replaced():
    cli("train --rules duel --games 96 --test-games 2 --out o")
    edited = write("o/player.py", Path("o/player.py").read_text("utf-8") + "# mine").read_bytes()
    refused("train --rules duel --games 192 --test-games 2 --out o --overwrite", "you have edited")
    assert Path("o/player.py").read_bytes() == edited
