"""The studies as functions."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypedDict, Unpack, cast

from durak_sim.common.errors import unknown
from durak_sim.common.files import StrPath
from durak_sim.common.values import listed
from durak_sim.native.jit import Function
from durak_sim.players.specs import Spec
from durak_sim.players.teams import Team
from durak_sim.rules import RulesLike
from durak_sim.storage.execute import RunSettings, execute
from durak_sim.storage.experiment import read_experiment
from durak_sim.storage.opening import load as load
from durak_sim.storage.overview import ExperimentResult
from durak_sim.storage.plan import single
from durak_sim.storage.verify import Verdict, verify_folder
from durak_sim.studies.ablate.ablate import AblateResult
from durak_sim.studies.analyze.report import AnalyzeResult
from durak_sim.studies.coach.report import CoachResult
from durak_sim.studies.compare.compare import CompareResult
from durak_sim.studies.discover.report import DiscoverResult
from durak_sim.studies.options import (
    LOWEST,
    AblateOptions,
    AnalyzeOptions,
    CoachOptions,
    CompareOptions,
    DiscoverOptions,
    MatchOptions,
    Options,
    ReviewOptions,
    RunOptions,
    SweepOptions,
    TournamentOptions,
    TrainOptions,
    TuneOptions,
)
from durak_sim.studies.review.review import ReviewResult
from durak_sim.studies.run_and_match.line_up import LineUpResult
from durak_sim.studies.sweep.sweep import SweepResult
from durak_sim.studies.tournament.tournament import TournamentResult
from durak_sim.studies.train import TrainResult
from durak_sim.studies.tune.tune import TuneResult
from durak_sim.training import folder as training

Amount = int | float | str  # 1_000_000, 1e6 or "1M"
Points = Sequence[int] | str  # [3, 0, 3, 1] or "3,0,3,1"
Axes = Mapping[str, Iterable[Any] | str] | Sequence[str]  # {"deck": [24, 36]} or ["deck=24,36"]
Side = Spec | Team
Specs = Side | Sequence[Side] | Mapping[str, Side]  # a mapping gives labels


class Where(TypedDict, total=False):
    threads: int | None
    cluster: str | None
    out: StrPath | None
    overwrite: bool


class Shared(Where, total=False):
    rules: RulesLike
    seed: int
    title: str
    move_seconds: float | None
    on_fault: str
    keep: StrPath | Sequence[StrPath]


def _given(arguments: Mapping[str, Any]) -> tuple[dict[str, Any], RunSettings]:
    """A function's arguments as the options of its study, and the settings for where to play."""
    given = {name: value for name, value in {**arguments, **arguments["shared"]}.items() if name != "shared"}
    settings = RunSettings(**{name: given.pop(name) for name in Where.__annotations__ if name in given})
    for name in given.keys() & {"strategies", "files"}:
        given[name] = [one for group in given[name] for one in listed(group)]
    return {name: value for name, value in given.items() if value is not None}, settings


def _study(kind: str, arguments: Mapping[str, Any]) -> Any:
    given, settings = _given(arguments)
    return execute(single(kind, given), settings)


WHERE_HELP = {
    "threads": "How many threads play. Default: one for each core. It never changes a result.",
    "cluster": 'The address of a Dask scheduler, or "local". It never changes a result.',
    "out": "A folder for the report and the tallies, in which the same call carries on after an interruption.",
    "overwrite": "Replace other results in that folder.",
}
PLAYER_HELP = 'A player is a spec such as "taker:until_stock=4" or "mine.py", a @strategy function or a Bot class.'
# In Python these take more than a command line can give.
PYTHON_HELP = {
    "rules": 'teams, classic, duel, online or transfer; a TOML file; or a dict such as {"preset": "duel", "deck": 24}.',
    "vary": 'The values of each rule option, such as {"deck": [24, 36]}. A sweep also takes {"until_stock": "0..12"}.',
    "no_worse": 'Test only that the first scores at least 50% less the margin. If so, the verdict is "no-worse".',
    "known": 'For a seat, the cards that it is known to hold, such as {1: "8C"}.',
}


def _help_of(options: type[Options]) -> dict[str, str]:
    flags = {name: flag.help.replace("--", "") for name, flag in options.flags().items() if name != "set"}
    return {name: PYTHON_HELP.get(name, text) for name, text in flags.items()} | {"title": "The heading of the report."}


def _documented(options: type[Options] | None) -> Callable[[Function], Function]:
    """Adds a study's options to the arguments in a function's docstring, before its example."""
    helps, closing = (_help_of(options), ["", PLAYER_HELP]) if options else ({}, [])
    lines = [f"    {name}: {text}" for name, text in (helps | WHERE_HELP).items()] + closing

    def add(function: Function) -> Function:
        words, _, example = inspect.cleandoc(function.__doc__ or "").partition("\n\n>>>")
        function.__doc__ = "\n".join([words, *lines, "", f">>>{example}"])
        return function

    return add


@_documented(RunOptions)
def run(
    *strategies: Specs,
    games: Amount = RunOptions.games,
    seating: str = RunOptions.seating,
    why: bool = RunOptions.why,
    per_game: bool = RunOptions.per_game,
    per_move: bool = RunOptions.per_move,
    record: StrPath | None = None,
    **shared: Unpack[Shared],
) -> LineUpResult:
    """Plays single rounds, and gives each strategy's score, win rate and penalty points.

    Args:
        strategies: They fill the seats in turn.

    >>> result = run("thrifty", "lowest", rules="duel", games="100k")
    >>> list(result.strategies.score.round(2))
    [0.54, 0.46]
    """
    return _study("run", locals())


@_documented(MatchOptions)
def match(
    *strategies: Specs,
    matches: Amount = MatchOptions.matches,
    points: Points = MatchOptions.points,
    seating: str = MatchOptions.seating,
    why: bool = MatchOptions.why,
    per_game: bool = MatchOptions.per_game,
    per_move: bool = MatchOptions.per_move,
    record: StrPath | None = None,
    **shared: Unpack[Shared],
) -> LineUpResult:
    """Plays whole matches to the target of penalty points, and gives each strategy's win rate and points.

    Args:
        strategies: They fill the seats in turn.

    >>> result = match("champion", "thrifty", matches="10k")
    >>> list(result.strategies.win_rate.round(1))
    [0.7, 0.3]
    """
    return _study("match", locals())


@_documented(TournamentOptions)
def tournament(
    *strategies: Specs,
    against: Specs | None = None,
    anchor: str | None = None,
    pairs: bool = TournamentOptions.pairs,
    vary: Axes | None = None,
    games: Amount = TournamentOptions.games,
    unit: str = TournamentOptions.unit,
    points: Points = TournamentOptions.points,
    why: bool = TournamentOptions.why,
    **shared: Unpack[Shared],
) -> TournamentResult:
    """Plays every pairing on the same deals, and gives ratings and a cross table.

    Args:
        strategies: The entrants.

    >>> result = tournament("random", "lowest", "champion", rules="duel", games=2000)
    >>> list(result.ratings.strategy)
    ['champion', 'lowest', 'random']
    """
    return _study("tournament", locals())


@_documented(CompareOptions)
def compare(
    *strategies: Specs,
    against: Side | None = None,
    alone: bool = CompareOptions.alone,
    margin: float = CompareOptions.margin,
    no_worse: bool = CompareOptions.no_worse,
    alpha: float = CompareOptions.alpha,
    min_games: Amount = CompareOptions.min_games,
    max_games: Amount = CompareOptions.max_games,
    unit: str = CompareOptions.unit,
    points: Points = CompareOptions.points,
    why: bool = CompareOptions.why,
    **shared: Unpack[Shared],
) -> CompareResult:
    """Plays until the first of two strategies is known to be better, worse, or equal within `margin`.

    Args:
        strategies: The two.

    >>> compare("thrifty", "lowest", rules="duel").verdict
    'better'
    """
    return _study("compare", locals())


@_documented(SweepOptions)
def sweep(
    *strategies: Specs,
    vary: Axes,
    games: Amount = SweepOptions.games,
    unit: str = SweepOptions.unit,
    points: Points = SweepOptions.points,
    **shared: Unpack[Shared],
) -> SweepResult:
    """Plays one strategy against another, over a grid of its parameters and of rule options.

    Args:
        strategies: The two. Only the first one's parameters can be varied.

    >>> result = sweep("taker", "lowest", vary={"until_stock": [0, 6, 12], "deck": [24, 36]}, games=2000)
    >>> len(result.cells)
    6
    """
    return _study("sweep", locals())


@_documented(TuneOptions)
def tune(
    strategy: Side,
    *,
    against: Specs,
    only: Sequence[str] = (),
    games: Amount = TuneOptions.games,
    generations: int | None = None,
    population: int | None = None,
    step: float = TuneOptions.step,
    test_games: Amount = TuneOptions.test_games,
    unit: str = TuneOptions.unit,
    points: Points = TuneOptions.points,
    **shared: Unpack[Shared],
) -> TuneResult:
    """Searches a strategy's parameters, within their ranges, for the best score against one opponent or a pool.

    Args:
        strategy: The one to tune.

    >>> result = tune("taker", against="lowest", rules="duel", only=["until_stock"], generations=5)
    >>> "until_stock" in result.values
    True
    """
    return _study("tune", locals())


@_documented(ReviewOptions)
def review(
    strategy: Side,
    *,
    against: Side = ReviewOptions.against,
    by: Spec = ReviewOptions.by,
    unit: str = ReviewOptions.unit,
    points: Points = ReviewOptions.points,
    games: Amount = ReviewOptions.games,
    where: str = ReviewOptions.where,
    **shared: Unpack[Shared],
) -> ReviewResult:
    """Splits the gap between a player and a stronger one into leaks, each with example positions.

    Args:
        strategy: The player, which may be of any kind.

    >>> result = review("thrifty", by="champion", rules="duel", games=2000)
    >>> print(result.finding)
    thrifty does worse than champion in single rounds: ... arise once the stock is empty.
    """
    return _study("review", locals())


@_documented(AblateOptions)
def ablate(
    strategy: Side,
    *,
    against: Specs | None = None,
    only: Sequence[str] = (),
    step: float = AblateOptions.step,
    games: Amount = AblateOptions.games,
    unit: str = AblateOptions.unit,
    points: Points = AblateOptions.points,
    **shared: Unpack[Shared],
) -> AblateResult:
    """Says what each line of a playbook is worth, or each switch and parameter of another player.

    Args:
        strategy: The player.

    >>> result = ablate("taker", against="lowest", rules="duel", games=2000)
    >>> "until_stock" in list(result.parts.name)
    True
    """
    return _study("ablate", locals())


@_documented(DiscoverOptions)
def discover(
    base: Side = LOWEST,
    *,
    against: Specs | None = None,
    unseen: Side | None = None,
    lines: int = DiscoverOptions.lines,
    words: int = DiscoverOptions.words,
    memory: str = DiscoverOptions.memory,
    steps: int = DiscoverOptions.steps,
    games: Amount = DiscoverOptions.games,
    test_games: Amount = DiscoverOptions.test_games,
    unit: str = DiscoverOptions.unit,
    points: Points = DiscoverOptions.points,
    **shared: Unpack[Shared],
) -> DiscoverResult:
    """Finds a playbook on top of a compiled strategy, and says what each of its lines is worth.

    Args:
        base: The strategy to build on, or a playbook to carry on from.

    >>> result = discover(against="lowest", lines=1, steps=1, games=2000, test_games=2000)
    >>> print(result.playbook)
    base: lowest
    ...defend: ...
    """
    return _study("discover", {"strategy" if name == "base" else name: value for name, value in locals().items()})


@_documented(TrainOptions)
def train(
    *,
    against: Specs | None = None,
    games: Amount = TrainOptions.games,
    test_games: Amount = TrainOptions.test_games,
    unit: str = TrainOptions.unit,
    points: Points = TrainOptions.points,
    size: str = TrainOptions.size,
    **shared: Unpack[Shared],
) -> TrainResult:
    """Learns a player by self-play, or against fixed opponents, and writes it into `out`. It needs PyTorch.

    Args:

    >>> train(rules="duel", games=500, test_games=100, out="runs/small").spec
    'runs/small/player.py'
    """
    return cast(TrainResult, training.train(*_given(locals())))


class TypedPosition(Shared, total=False):
    hand: str
    trump: str
    table: str
    phase: str
    attacker: int
    defender: int
    counts: Sequence[int]
    known: Mapping[int, str]
    discards: str
    stock: int
    bouts: int


@_documented(AnalyzeOptions)
def analyze(
    file: StrPath | None = None,
    *,
    game: int | None = None,
    step: int | None = None,
    seat: int | None = None,
    policy: Spec = AnalyzeOptions.policy,
    samples: Amount = AnalyzeOptions.samples,
    unit: str | None = None,
    points: Points | None = None,
    round: int | None = None,
    **shared: Unpack[TypedPosition],
) -> AnalyzeResult:
    """Scores each legal move of a recorded or typed position. For a finished game, it lists a seat's mistakes.

    Args:
        file: A record or a transcript. Without one, type the position in: give `hand` and `trump` at least.

    >>> result = analyze(rules="duel", hand="7C AS", trump="hearts", known={1: "8C"})
    >>> result.exact, result.moves.move[0]
    (True, 'attack AS')
    """
    return _study("analyze", locals())


@_documented(CoachOptions)
def coach(
    *files: StrPath | Sequence[StrPath],
    player: str | None = None,
    seat: int | None = None,
    samples: Amount = CoachOptions.samples,
    policy: Spec = CoachOptions.policy,
    unit: str | None = None,
    **shared: Unpack[Shared],
) -> CoachResult:
    """Goes through every game in some files, and gives a player's error rate, habits and mistakes.

    Args:
        files: Records and transcripts.

    >>> _ = run("lowest", "champion", rules="duel", games=1, record="mine.jsonl")
    >>> result = coach("mine.jsonl", samples=200)
    >>> result.error_rate.low > 0, result.mistakes.grade[0]
    (True, 'blunder')
    """
    return _study("coach", locals())


@_documented(None)
def experiment(
    file: StrPath | Mapping[str, Any],
    *,
    move_seconds: float | None = None,
    on_fault: str | None = None,
    keep: StrPath | Sequence[StrPath] = (),
    **where: Unpack[Where],
) -> ExperimentResult:
    """Runs the studies of a TOML file, or of a dict with the same keys.

    Args:
        file: The experiment; docs/experiments.md gives its keys. A dict may have functions and classes as players.
        move_seconds, on_fault, keep: As for `run`, for every study of the file.

    >>> with open("small.toml", "w") as file:
    ...     print('study = [{kind = "compare", strategies = ["champion", "lowest"]}]', file=file)
    >>> experiment("small.toml").studies[0].verdict
    'better'
    """
    for name in where.keys() - Where.__annotations__.keys():
        raise unknown("option of experiment", name, Where.__annotations__)
    return cast(ExperimentResult, execute(read_experiment(file, move_seconds, on_fault, keep), RunSettings(**where)))


def verify(
    folder: StrPath,
    *files: Spec,
    every_block: bool = False,
    run_stored: bool = False,
    threads: int | None = None,
    cluster: str | None = None,
) -> Verdict:
    """Checks a run folder's hashes and replays its deals. The verdict is true or false, and lists its `faults`.

    Args:
        folder: The run folder.
        files: Plug-in files that it may run, or the strategies and bots themselves, such as those of a notebook.
            It always runs built-in and installed strategies. Also any file of which the folder has only the hash.
        every_block: Replay all the deals, and not just a sample of them.
        run_stored: Also run the source and the commands that are stored in the folder. Read them first.
        threads, cluster: Where to play, as for `run`.

    >>> result = run("thrifty", "lowest", games=1000, out="runs/checked")
    >>> bool(verify("runs/checked"))
    True
    """
    return verify_folder(folder, files, every_block, run_stored, RunSettings(threads, cluster))
