"""Every command. The code that does the work is imported only when a command runs."""

from itertools import pairwise
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from durak_sim.cli import flags as f
from durak_sim.cli.flags import Text, Texts, argument, option, switch
from durak_sim.common.errors import InputError
from durak_sim.common.version import __version__
from durak_sim.studies.options import LOWEST, RULES_HELP, Options, TrainOptions, all_options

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
    """Find out what wins at the card game Durak, by playing millions of games.

    A player is a built-in, your own code, or a playbook, which is a text file with lines of advice.

    \b
    Try:                  durak-sim match thrifty lowest
    Help for a command:   durak-sim match --help
    """


class Gauntlet(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """All names after --against, up to the next flag, are opponents."""
        spelled_out = []
        listing = False
        for before, word in pairwise(["", *args]):
            if word.startswith("-"):
                listing = word.partition("=")[0] == "--against"
            elif listing and before != "--against":
                spelled_out.append("--against")
            spelled_out.append(word)
        return super().parse_args(ctx, spelled_out)


def _given(flags: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value not in (None, False, [])}


def _add_study(options: type[Options]) -> None:
    def command(**flags: Any) -> None:
        from durak_sim.cli import studies

        if options is TrainOptions:
            studies.train(_given(flags))
        else:
            studies.study(options, _given(flags))

    command.__signature__ = f.signature_of(options)  # type: ignore[attr-defined]
    # A paragraph that starts with \b is not wrapped, so the example can be pasted.
    help_text = f"{options.__doc__}\n\n\b\nExample: durak-sim {options.kind} {options.example}"
    app.command(options.kind, cls=Gauntlet if options.lists_opponents else None, help=help_text)(command)


for declared in all_options():
    _add_study(declared)


@app.command()
def experiment(
    file: Annotated[str, argument("FILE.toml", "The experiment file, which lists the commands.")],
    move_seconds: f.MoveSeconds = None,
    on_fault: f.OnFault = None,
    keep: f.Keep = None,
    threads: f.Threads = None,
    cluster: f.Cluster = None,
    out: Annotated[Text, option("DIR", "The folder for the results. Default: runs/NAME for NAME.toml.")] = None,
    overwrite: f.Overwrite = False,
    full: f.Full = False,
    json: f.Json = False,
) -> None:
    """Run several commands from a file, with one report.

    \b
    Example: durak-sim experiment experiments/lead-pairs.toml
    """
    flags = _given(locals())
    from durak_sim.cli import studies

    studies.experiment(flags)


@app.command()
def verify(
    folder: f.Folder,
    files: Annotated[
        Texts,
        option(
            "FILE",
            "Your own copy of a player or a data file, or the cmd:COMMAND of a program that may run. May be repeated.",
            "--with",
        ),
    ] = None,
    every_block: Annotated[bool, switch("--all", "Replay every game, not a sample.")] = False,
    run_stored: Annotated[bool, switch("--run-stored", "Allow the code in the folder to run. Read it first.")] = False,
    threads: f.Threads = None,
    cluster: f.Cluster = None,
    json: f.Json = False,
) -> None:
    """Check saved results by replaying their games.

    \b
    Example: durak-sim verify runs/first
    """
    from durak_sim.cli.studies import check_folder

    check_folder(folder, files or [], every_block, run_stored, threads, cluster, json)


@app.command()
def report(folder: f.Folder, full: f.Full = False, json: f.Json = False) -> None:
    """Show saved results again, finished or not.

    \b
    Example: durak-sim report runs/first --full
    """
    from durak_sim.cli.studies import redraw

    redraw(folder, {"full": full, "json": json})


@app.command()
def replay(
    file: Annotated[str, argument("FILE", "A file of recorded or typed games.")],
    check: Annotated[bool, switch("--check", "Check every game against the rules.")] = False,
    game: Annotated[Text, option("N", "Which round to show, counting from 1. Default: 1.")] = None,
    out: Annotated[Text, option("DIR", "Also write DIR/report.html, in which you can step through the game.")] = None,
    overwrite: f.Overwrite = False,
    json: Annotated[bool, switch("--json", "Print the game as JSON.")] = False,
) -> None:
    """Show a recorded game, or check it against the rules.

    \b
    Example: durak-sim replay my-match.txt
    """
    from durak_sim.cli.replay import check_file, show_game

    if not check:
        show_game(file, "1" if game is None else game, json, out, overwrite)
        return
    for flag, is_given in (("--game", game is not None), ("--json", json), ("--out", out is not None)):
        if is_given:
            raise InputError(f"--check checks every game, and {flag} shows one. Give one of the two.")
    check_file(file)


@app.command()
def play(
    strategies: Annotated[Texts, argument("STRATEGY", "Your opponents. Default: master2.")] = None,
    unit: Annotated[Text, option("round|match", "Play one round, or a match to its end. Default: round.")] = None,
    partner: Annotated[Text, option("STRATEGY", "Your partner in a game of teams. Default: master2.")] = None,
    rules: Annotated[
        Text,
        option(
            "PRESET|FILE.toml",
            f"{RULES_HELP} Default: teams for a match or with a partner, duel for one opponent, else classic.",
        ),
    ] = None,
    set: f.Changes = None,
    seed: Annotated[
        Text, option("N", "The same seed gives the same cards. Default: a new one at a terminal, else 0.")
    ] = None,
    game: Annotated[str, option("N", "Play deal number N of the seed. Default: 1.")] = "1",
    record: Annotated[Text, option("FILE", "Add the game to this file.")] = None,
    out: Annotated[Text, option("DIR", "Save the game in this folder, with a report on your mistakes.")] = None,
    resume: Annotated[bool, switch("--resume", "Continue an unfinished saved game without asking.")] = False,
) -> None:
    """Play against the computer yourself.

    \b
    Example: durak-sim play casual --unit match --out games
    """
    from durak_sim.cli.play.starting import play_a_game

    play_a_game(strategies or [], partner, unit, rules, set or [], seed, game, record, out, resume)


@app.command()
def strategies(
    spec: Annotated[
        Text, argument("FILE", "Describe just this player. For a playbook, say each line in English.")
    ] = None,
    json: f.Json = False,
) -> None:
    """List the players, or describe one.

    \b
    Example: durak-sim strategies taker
    """
    from durak_sim.cli.listing import describe_player, list_strategies

    if spec is None:
        list_strategies(json)
    else:
        describe_player(spec, json)


@app.command()
def words(json: f.Json = False) -> None:
    """List the words that a playbook can use."""
    from durak_sim.cli.listing import list_words

    list_words(json)


@app.command()
def rules(rules: f.RulesFlag = None, set: f.Changes = None, json: f.Json = False) -> None:
    """List the rule options and presets."""
    from durak_sim.cli.listing import list_rules

    list_rules(rules, set or [], json)


@app.command()
def new(
    name: Annotated[
        str, argument("NAME", "The player's name. Its file goes into strategies/, unless you give a path.")
    ],
    kind: Annotated[
        str,
        option(
            "KIND",
            "strategy: compiled Python (the default). playbook: lines of advice. bot: plain Python. node: JavaScript.",
        ),
    ] = "strategy",
) -> None:
    """Write a working player for you to edit.

    \b
    Example: durak-sim new miser
    """
    from durak_sim.cli.scaffold import write_strategy

    write_strategy(name, kind)


@app.command()
def bench(
    strategies: Annotated[Texts, argument("STRATEGY", "Each plays against itself. Default: lowest.")] = None,
    rules: Annotated[
        Texts, option("PRESET|FILE.toml", "The rules to time. May be repeated. Default: duel and teams.")
    ] = None,
    unit: Annotated[Texts, option("round|match", "Time rounds or matches. May be repeated. Default: round.")] = None,
    baseline: Annotated[Text, option("FILE", "A C program, or its source, to time in the same run.")] = None,
    seconds: Annotated[str, option("X", "The seconds that one timing takes. Default: 0.3.")] = "0.3",
    repeats: Annotated[str, option("N", "How often to repeat each timing. Default: 5.")] = "5",
    threads: f.Threads = None,
    json: f.Json = False,
) -> None:
    """Measure how many games a second a player plays.

    \b
    Example: durak-sim bench champion
    """
    from durak_sim.cli.bench import measure, show

    tables = rules or ["duel", "teams"], unit or ["round"]
    show(measure(strategies or [LOWEST], *tables, baseline, seconds, repeats, threads), json)


command_line = typer.main.get_command(app)  # calling `app` would build every command again
for _command in command_line.commands.values():  # type: ignore[attr-defined]
    for _argument in (one for one in _command.params if one.param_type_name == "argument"):
        _argument.display_type_rich = lambda ctx: None  # typer would show its Python type, such as <list[str]>
