import contextlib
import io
import json
import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from durak_sim.cli import main

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "durak_sim"]
IMPORTS = """\
from typing import Annotated

import numba
import numpy as np

from durak_sim import PASS, TRANSFER, Phase, Range, View, helper, strategy
from durak_sim.cards import *
"""

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


def cli(line, *more):
    """Runs a command in this process."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err), pytest.raises(SystemExit) as ending:
        main([*shlex.split(line), *map(str, more)])
    # Whether this line comes depends on the cache and on the tests before.
    said = re.sub(r"Compiling to machine code.*\n", "", err.getvalue())
    return Outcome(ending.value.code, out.getvalue(), said)


def process(line, **options):
    """Runs a command in a process of its own."""
    done = subprocess.run([*COMMAND, *shlex.split(line)], capture_output=True, text=True, timeout=300, **options)
    return Outcome(done.returncode, done.stdout, done.stderr)


def refused(line, *words, code=2):
    outcome = cli(line)
    assert (outcome.code, outcome.out) == (code, ""), outcome
    for word in words:
        assert word in outcome.err
    return outcome.err


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text), encoding="utf-8")
    return path


def plugin(name, body):
    """A plug-in file. Its body starts on line 8, after the imports."""
    return write(name, IMPORTS + textwrap.dedent(body).lstrip("\n"))


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def holds(estimate, value):
    return estimate["low"] <= value <= estimate["high"]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
