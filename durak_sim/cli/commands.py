"""Every command with its flags. The code that does the work is imported only when a command runs."""

from inspect import Signature, signature
from itertools import pairwise
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from durak_sim.cli import flags as f
from durak_sim.cli.flags import Text, Texts, argument, option, switch
from durak_sim.errors import InputError
from durak_sim.version import __version__

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


def _version(asked: bool) -> None:
    if asked:
        print(f"durak-sim {__version__}")
        raise typer.Exit


@app.callback()
def top(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_version, is_eager=True)
    ] = False,
) -> None:
    """Monte-Carlo strategy analysis for the card game Durak. Try: durak-sim run thrifty lowest"""


def _shared(
    rules: f.Rules = None,
    set: f.Changes = None,
    seed: f.Seed = None,
    move_seconds: f.MoveSeconds = None,
    threads: f.Threads = None,
    cluster: f.Cluster = None,
    out: f.Out = None,
    overwrite: f.Overwrite = False,
    json: f.Json = False,
) -> None:
    """The flags of every study."""


class Gauntlet(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """All names after --against, up to the next flag, are opponents."""
        spelled_out, listing = [], False
        for before, word in pairwise(["", *args]):
            if word.startswith("-"):
                listing = word.partition("=")[0] == "--against"
            elif listing and before != "--against":
                spelled_out.append("--against")
            spelled_out.append(word)
        return super().parse_args(ctx, spelled_out)


def study(command: Any) -> Any:
    """Adds a command whose `**shared` stands for the flags of every study."""
    *own, _ = signature(command).parameters.values()
    command.__signature__ = Signature([*own, *signature(_shared).parameters.values()])
    return app.command(cls=Gauntlet if command.__name__ == "tournament" else None)(command)


def _play(kind: str, given: dict[str, Any]) -> None:
    from durak_sim.cli import playing

    flags = given.pop("shared", {}) | given
    playing.study(kind, {name: value for name, value in flags.items() if value not in (None, False, [])})


@study
def run(
    strategies: f.Specs,
    games: Annotated[Text, option("N", "Rounded up to whole deals; 1M and 1e6 work too. Default: 1M.")] = None,
    seating: f.Seating = None,
    why: f.Why = False,
    record: f.Record = None,
    game: f.Game = None,
    per_game: f.PerGame = False,
    **shared: Any,
) -> None:
    """Play single rounds: win rates, penalty points, seat effects."""
    _play("run", locals())


@study
def match(
    strategies: f.Specs,
    matches: Annotated[Text, option("N", "Default: 100k.")] = None,
    seating: f.Seating = None,
    why: f.Why = False,
    record: f.Record = None,
    game: f.Game = None,
    per_game: f.PerGame = False,
    **shared: Any,
) -> None:
    """Play whole matches to the target of penalty points."""
    _play("match", locals())


@study
def tournament(
    strategies: f.Specs,
    against: Annotated[Texts, option("STRATEGY...", "A gauntlet: the strategies play only these.")] = None,
    anchor: Annotated[Text, option("NAME", "Rate this entrant 0, and the others by their distance from it.")] = None,
    games: Annotated[Text, option("N", "For each pairing. Default: 100k.")] = None,
    unit: f.Unit = None,
    why: f.Why = False,
    **shared: Any,
) -> None:
    """Play every pairing: cross table, ratings, equilibrium."""
    _play("tournament", locals())


@study
def compare(
    strategies: f.Specs,
    against: Annotated[Texts, option("STRATEGY", "Compare the two by their scores against this one.")] = None,
    margin: Annotated[Text, option("X", "A smaller difference in score counts as none. Default: 0.005.")] = None,
    alpha: Annotated[Text, option("X", "The chance of a wrong verdict. Default: 0.05.")] = None,
    min_games: Annotated[Text, option("N", "Play at least this many, for a narrower interval.")] = None,
    max_games: Annotated[Text, option("N", "Default: 10M.")] = None,
    unit: f.Unit = None,
    why: f.Why = False,
    **shared: Any,
) -> None:
    """Play until it is known which of two strategies is better."""
    _play("compare", locals())


@study
def sweep(
    strategies: f.Specs,
    vary: Annotated[
        Texts, option("NAME=VALUES", "Such as deck=24,36, reach=0..12 or x=0..1:0.25; may be repeated.")
    ] = None,
    games: Annotated[Text, option("N", "For each cell. Default: 100k.")] = None,
    unit: f.Unit = None,
    **shared: Any,
) -> None:
    """Play A against B over a grid of parameters and rules."""
    _play("sweep", locals())


@study
def tune(
    strategies: f.Specs,
    against: Annotated[Texts, option("STRATEGY...", "One opponent, or a pool of them.")] = None,
    only: Annotated[Texts, option("NAME,...", "The parameters to tune. Default: all that have a range.")] = None,
    games: Annotated[Text, option("N", "For each candidate. Default: 10k.")] = None,
    generations: Annotated[Text, option("N", "Default: 27 to 200, by the number of parameters.")] = None,
    population: Annotated[Text, option("N", "Candidates in a generation. Default: 10 or more.")] = None,
    step: Annotated[Text, option("X", "The first step, as a share of each range. Default: 0.2.")] = None,
    test_games: Annotated[Text, option("N", "For the final score, on fresh deals. Default: 200k.")] = None,
    unit: f.Unit = None,
    **shared: Any,
) -> None:
    """Search a strategy's parameters, and print the tuned spec."""
    if against:  # in "A --against B C", C is an opponent too
        strategies, against = strategies[:1], against + strategies[1:]
    _play("tune", locals())


@study
def analyze(
    file: Annotated[Text, argument("[FILE]", "A record. Without one, type the position with the flags.")] = None,
    game: Annotated[Text, option("N", "Which game of the file. Default: 1.")] = None,
    step: Annotated[Text, option("N", "Look at this step instead of the game's end.")] = None,
    seat: Annotated[
        Text, option("S", "Whose mistakes to list (default: the fool's), or your seat (default: 0).")
    ] = None,
    hand: Annotated[Text, option("CARDS", 'Your cards, such as "6S 10h ♦Q".')] = None,
    trump: Annotated[Text, option("CARD", "The card that was shown for trump.")] = None,
    table: Annotated[Text, option("CARDS", 'In the order laid: "6S/7S 7D" is a beaten six and an open seven.')] = None,
    counts: Annotated[Text, option("N,...", "The size of each seat's hand, or of the others' from your left.")] = None,
    discards: Annotated[Text, option("CARDS", "The cards that are out of play.")] = None,
    stock: Annotated[Text, option("N", "Cards left to draw. Default: all that are nowhere else.")] = None,
    known: Annotated[Texts, option("S=CARDS", "Cards that seat S is known to hold; may be repeated.")] = None,
    phase: Annotated[Text, option("PHASE", "lead, set, defend, throw or pile. Default: by the table.")] = None,
    attacker: Annotated[Text, option("S", "Default: the nearest seat that fits.")] = None,
    defender: Annotated[Text, option("S", "Default: the nearest seat that fits.")] = None,
    policy: Annotated[Text, option("STRATEGY", "Who plays the games out. Default: champion.")] = None,
    samples: Annotated[Text, option("N", "Guesses at the hidden cards. Default: 20k.")] = None,
    **shared: Any,
) -> None:
    """Score each move of a position, or list a seat's mistakes."""
    _play("analyze", locals())


@app.command()
def experiment(
    file: Annotated[str, argument("FILE.toml", "The studies to run.")],
    move_seconds: f.MoveSeconds = None,
    threads: f.Threads = None,
    cluster: f.Cluster = None,
    out: Annotated[Text, option("DIR", "The run folder. Default: runs/NAME, after the file.")] = None,
    overwrite: f.Overwrite = False,
    json: f.Json = False,
) -> None:
    """Run a file of studies into one folder with one report."""
    _play("experiment", locals())


@app.command()
def verify(
    folder: f.Folder,
    files: Annotated[Texts, option("FILE.py", "A plug-in that may be run; may be repeated.", "--with")] = None,
    every_block: Annotated[bool, switch("--all", "Replay every block, not a sample.")] = False,
    run_stored: Annotated[bool, switch("--run-stored", "Run the source in the folder. Read it first.")] = False,
    threads: f.Threads = None,
    cluster: f.Cluster = None,
    json: f.Json = False,
) -> None:
    """Check a run folder's hashes, and replay its deals."""
    from durak_sim.cli.playing import check_folder

    check_folder(folder, files or [], every_block, run_stored, threads, cluster, json)


@app.command()
def report(folder: f.Folder, json: f.Json = False) -> None:
    """Draw a run folder's report again, or show an unfinished run so far."""
    from durak_sim.cli.playing import redraw

    redraw(folder, json)


@app.command()
def replay(
    file: Annotated[str, argument("FILE", "A record.")],
    check: Annotated[bool, switch("--check", "Check every game against the rules.")] = False,
    game: Annotated[Text, option("N", "Which game to show, counting from 1. Default: 1.")] = None,
) -> None:
    """Show a recorded game bout by bout, or check a file of them."""
    from durak_sim.cli import replaying

    if check and game is not None:
        raise InputError("--check checks every game, and --game shows one. Give one of the two.")
    replaying.check_file(file) if check else replaying.show_game(file, "1" if game is None else game)


@app.command()
def strategies(json: f.Json = False) -> None:
    """List the strategies that can be named, with their parameters."""
    from durak_sim.cli.listing import list_strategies

    list_strategies(json)


@app.command()
def rules(rules: f.Rules = None, set: f.Changes = None, json: f.Json = False) -> None:
    """List the rule options and presets."""
    from durak_sim.cli.listing import list_rules

    list_rules(rules, set or [], json)


@app.command()
def new(name: Annotated[str, argument("NAME", "Writes strategies/NAME.py; or give a path that ends in .py.")]) -> None:
    """Write a working strategy to start from."""
    from durak_sim.cli.scaffold import write_strategy

    write_strategy(name)


@app.command()
def bench(
    strategies: Annotated[Texts, argument("[STRATEGY...]", "Each plays against itself. Default: lowest.")] = None,
    rules: Annotated[Texts, option("PRESET|FILE.toml", "May be repeated. Default: duel and teams.")] = None,
    baseline: Annotated[Text, option("FILE", "A C program, or its source, to time in the same run.")] = None,
    seconds: Annotated[str, option("X", "The length of one timing. Default: 0.3.")] = "0.3",
    repeats: Annotated[str, option("N", "Timings of each kind. Default: 5.")] = "5",
    threads: f.Threads = None,
    json: f.Json = False,
) -> None:
    """Measure games a second, on one thread and on all."""
    from durak_sim.cli.playing import measure

    measure(strategies or ["lowest"], rules or ["duel", "teams"], baseline, seconds, repeats, threads, json)
