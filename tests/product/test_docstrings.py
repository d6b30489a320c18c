"""Every public function and class names its arguments and has an example, which runs."""

import doctest
import inspect
import re
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, slow_among

import durak_sim
import durak_sim.gymnasium
import durak_sim.pettingzoo
from durak_sim import cards, lookahead, network, strategies

MODULES = (durak_sim, cards, lookahead, network, durak_sim.pettingzoo)
NAMES = {name: getattr(module, name) for module in MODULES for name in module.__all__}
NAMES |= {f"gymnasium_{name}": getattr(durak_sim.gymnasium, name) for name in durak_sim.gymnasium.__all__}
PUBLIC = [name for name, value in NAMES.items() if callable(value)]
GIVEN = ("View", "Turn", "Phase", "Event", "DurakError", "InputError", "StrategyError")  # users never make these


def docstring(name):
    return inspect.cleandoc(NAMES[name].__doc__)


@pytest.mark.parametrize("name", [name for name in PUBLIC if name not in GIVEN])
def test_it_names_its_arguments(name):
    arguments = inspect.signature(getattr(NAMES[name], "py_func", NAMES[name])).parameters.values()
    words = docstring(name).partition(">>>")[0]
    named = [argument.name for argument in arguments if argument.kind != argument.VAR_KEYWORD]
    assert [own for own in named if not re.search(rf"`{own}\b|\b{own}[:,]", words)] == []


@pytest.mark.usefixtures("undrawn")
@pytest.mark.parametrize("name", slow_among(PUBLIC, "train", "discover", "coach"))
def test_its_example_runs(name):
    if name == "train" and not find_spec("torch"):
        pytest.skip("needs PyTorch")
    Path("runs/mine").mkdir(parents=True)
    np.save("runs/mine/player.npy", np.load(ROOT / "strategies" / "master.npy")[0])
    scope = NAMES | {"durak_sim": durak_sim, "strategies": strategies, "__name__": "__main__"}
    example, said = doctest.DocTestParser().get_doctest(docstring(name), scope, name, None, 0), []
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example, out=said.append)
    assert (outcome.attempted > 0, "".join(said)) == (True, "")
