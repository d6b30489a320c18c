"""The flags that commands share. Values stay text here: one reader, in `values`, takes them as people type them."""

from typing import Annotated, Any

import typer


def option(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, show_default=False)


def switch(name: str, text: str) -> Any:
    return typer.Option(name, help=text)


def argument(metavar: str, text: str) -> Any:
    return typer.Argument(metavar=metavar, help=text, show_default=False)


Text = str | None
Texts = list[str] | None

Specs = Annotated[list[str], argument("STRATEGY", "NAME or FILE.py, optionally as LABEL=NAME:param=value,...")]
Folder = Annotated[str, argument("DIR", "A folder made with --out.")]
Rules = Annotated[Text, option("PRESET|FILE.toml", "teams (the default), classic, duel or transfer.")]
Changes = Annotated[Texts, option("OPTION=VALUE", "Change a rule option; may be repeated.", "--set")]
Seed = Annotated[Text, option("N", "Fixes the deals. Default: 0.")]
MoveSeconds = Annotated[Text, option("N", "A strategy that takes longer over one move is at fault.")]
Threads = Annotated[Text, option("N", "Default: the cores that this process may use.")]
Cluster = Annotated[Text, option("local|ADDRESS", "Play on a Dask cluster.")]
Out = Annotated[Text, option("DIR", "Keep the results and a report here, or carry on a run that is there.")]
Overwrite = Annotated[bool, switch("--overwrite", "Replace other results that are in the way.")]
Json = Annotated[bool, switch("--json", "Print one JSON object instead of tables.")]
Unit = Annotated[Text, option("round|match", "Score single rounds (the default) or whole matches.")]
Why = Annotated[bool, switch("--why", "Also count takes, cards picked up and trumps.")]
Seating = Annotated[Text, option("HOW", "rotate (the default); all orders; or separate, to report like seats apart.")]
PerGame = Annotated[bool, switch("--per-game", "With --out, also write one Parquet row for each game.")]
Record = Annotated[Text, option("FILE", "Write every game to this file, one line of JSON a round.")]
Game = Annotated[Text, option("N", "Show just this game, counting from 1, without playing the others.")]
