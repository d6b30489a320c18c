"""Questions for every study, drawn from a seed. The studies and their options come from their declarations."""

import functools
import random
import warnings
from pathlib import Path
from typing import NamedTuple, get_args, get_type_hints

import pytest
from conftest import bot, cli, plugin, quick_among, write

from durak_sim import InputError
from durak_sim.common.values import Reader
from durak_sim.rules import PRESETS, make_rules
from durak_sim.storage.execute import RunSettings, execute
from durak_sim.storage.plan import KINDS, single
from durak_sim.studies.start import refuse_a_decided_match
from durak_sim.training import folder as training

# These search, learn or judge, so that one question takes seconds.
SLOW_KINDS = ("discover", "train", "coach", "review", "analyze")
EVERY_KIND = quick_among(KINDS, "match", "tournament", "ablate")  # one of a line-up, of pairings, and of one player

# Values that keep a study short, by the name of the option.
SMALL = {
    "games": 480,
    "matches": 240,
    "max_games": 4000,
    "test_games": 480,
    "generations": 2,
    "steps": 1,
    "lines": 2,
    "samples": 50,
    "policy": "lowest",
    "by": "pairs",
    "vary": {"deck": [32, 36]},
    "hand": "6C 8S QS KH 9D 9H",
    "trump": "7H",
}
SIZES = ("games", "matches", "max_games", "test_games")
# None of these players uses chance. Those that may come first have the parameter `until_stock`.
FIRST_PLAYERS = {"built-in": "taker", "plug-in": "careful.py", "playbook": "careful.playbook", "bot": "careful_bot.py"}
OTHER_PLAYERS = ["hoarder", "lowest", "thrifty", "matcher"]
KINDS_OF_SIDE = [*FIRST_PLAYERS, "team"]
PLUGIN = """
@strategy
def careful(view, until_stock: Annotated[int, Range(0, 24)] = 4):
    card = cheapest(view.legal, view.trumps)
    return PASS if view.phase != Phase.LEAD and card & view.trumps and view.stock > until_stock else card
"""
BOT = """
from typing import Annotated
from durak_sim import Range

class Careful(Bot):
    def __init__(self, until_stock: Annotated[int, Range(0, 24)] = 4):
        self.until_stock = until_stock

    def choose(self, turn):
        return turn.moves[-1 if turn.stock > self.until_stock and turn.phase == "pile" else 0]
"""


class Question(NamedTuple):
    kind: str
    options: dict

    @property
    def declared(self):
        return KINDS[self.kind]

    @property
    def rules(self):
        return make_rules(self.options.get("rules", "teams"))

    def but(self, **changes):
        return Question(self.kind, self.options | changes)

    def check(self):
        """Raises InputError if the question is refused. It plays nothing."""
        if self.kind == "train":
            refuse_a_decided_match(self.options.get("points", ()), [self.rules])
            return
        with warnings.catch_warnings(action="ignore"):
            single(self.kind, self.options)

    def ask(self):
        with warnings.catch_warnings(action="ignore"):
            if self.kind == "train":
                pytest.importorskip("torch")
                return training.train(self.options, RunSettings(threads=1, out="trained", overwrite=True))
            return execute(single(self.kind, self.options), RunSettings(threads=1))


def write_players():
    plugin("careful.py", PLUGIN)
    bot("careful_bot.py", BOT)
    write("careful.playbook", "base: taker\npile: avoid trump\nlead: prefer highest plain")


def _readers_in(hint):
    for part in get_args(hint):
        if isinstance(part, Reader):
            yield part
        else:
            yield from _readers_in(part)


@functools.cache
def choices_of(model, name):
    """All the values of a switch or of a choice of words, and none for any other option."""
    hint = get_type_hints(model, include_extras=True)[name]
    if get_args(hint)[:1] == (bool,):
        return (False, True)
    return next((reader.choices for reader in _readers_in(hint) if reader.choices), ())


def _record_of(preset, unit):
    path = Path(f"{preset}-{unit}.jsonl")
    if not path.exists():
        how_many = "match --set target=1 --matches" if unit == "match" else "run --games"
        cli(f"{how_many} 1 hoarder --rules {preset} --record {path}")
    return str(path)


def _sides(declared, rng, kind_of_side):
    """The options that say who plays."""
    first = f"taker+{rng.choice(OTHER_PLAYERS)}" if kind_of_side == "team" else FIRST_PLAYERS[kind_of_side]
    second, third, fourth = rng.sample(OTHER_PLAYERS, 3)
    has_opponents = "against" in declared.defaults()
    if declared.argument is None:
        return {"against": [first]}
    if declared.of_one_player:
        return {"strategies": [first], "against": rng.choice([[second], [second, third]])}
    names = rng.choice([[first, second], [first, second, third], [first, first, second, second]])
    opponents = rng.choice([[], [], [fourth], [second]]) if has_opponents else []
    return {"strategies": names} | ({"against": opponents} if opponents else {})


def _draw(kind, rng, preset, unit, kind_of_side):
    declared = KINDS[kind]
    names = declared.defaults()
    options = {name: value for name, value in SMALL.items() if name in names}
    for name in declared.flags():
        # Where faults are replaced, a user's player starts a process, which takes longer than its games.
        if choices_of(declared, name) and rng.random() < (0.05 if name == "on_fault" else 0.3):
            options[name] = rng.choice(choices_of(declared, name))
    options |= {"rules": preset, "seed": rng.randrange(1000)}
    if "anchor" in names and options["seed"] % 2:  # a tournament, unlike a sweep, need not vary anything
        del options["vary"]
    if "unit" in names:
        options["unit"] = unit
    if "points" in names and unit == "match" and ("unit" not in names or "file" in names or rng.random() < 0.6):
        options["points"] = [rng.randrange(4) for _ in range(make_rules(preset).players)]
    if "files" in names:
        options["files"] = [_record_of(preset, unit)]
        del options["rules"]
    if "policy" not in names:
        options |= _sides(declared, rng, kind_of_side)
    if kind_of_side == "bot":  # it plays a thousand times more slowly
        options |= {name: options[name] // 20 for name in SIZES if name in options}
    return Question(kind, options)


def _accepted(kind, rng, preset, unit, kind_of_side):
    """A question that the study does not refuse. A kind of side that it never takes gives way to a built-in."""
    for attempt in range(60):
        question = _draw(kind, rng, preset, unit, kind_of_side if attempt < 30 else "built-in")
        try:
            question.check()
        except InputError as error:
            refusal = error
        else:
            return question
    raise AssertionError(f"{kind} refuses every question, so SMALL may need a value for it: {refusal}")


def questions_for(kind, seed, most=None):
    """A question for each kind of side. The team game and a table of four come first, and the seed picks the rest."""
    write_players()
    rng = random.Random(f"{kind} {seed}")
    others = [(preset, unit) for preset in PRESETS for unit in ("match", "round") if preset != "teams"]
    rest = rng.sample(others, len(others))
    rest.sort(key=lambda setting: setting != ("classic", "round"))
    settings = [("teams", "match"), rest[0], ("teams", "round"), *rest[1:]]
    alone = rng.sample(list(FIRST_PLAYERS), len(FIRST_PLAYERS))
    sides = ["team", *alone, *alone, *alone]
    count = most or (3 if kind in SLOW_KINDS else len(KINDS_OF_SIDE))
    for (preset, unit), kind_of_side in list(zip(settings, sides, strict=False))[:count]:
        yield _accepted(kind, rng, preset, unit, kind_of_side)


def is_estimate(value):
    return isinstance(value, dict) and value.keys() == {"mean", "low", "high"}


def leaves(value, path=()):
    """Each number, text and estimate of a JSON object, with the keys that lead to it."""
    if isinstance(value, dict) and not is_estimate(value):
        for key, item in value.items():
            yield from leaves(item, (*path, key))
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, path)
    else:
        yield path, value
