"""The flags that commands share. Values stay text here: one reader, in `values`, takes them as people type them."""

from inspect import Parameter, Signature
from typing import Annotated, Any, get_args

import typer

from durak_sim.common.values import BUILT_IN_PREFIX
from durak_sim.studies.options import LineUpOptions, Options


def option(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, show_default=False)


def switch(name: str, text: str) -> Any:
    return typer.Option(name, help=text)


def argument(metavar: str, text: str) -> Any:
    return typer.Argument(metavar=metavar, help=text, show_default=False)


Text = str | None
Texts = list[str] | None

Folder = Annotated[str, argument("DIR", "A folder made with --out.")]
Threads = Annotated[Text, option("N", "How many cores to use. Default: all.")]
Cluster = Annotated[Text, option("local|ADDRESS", "Play on the Dask cluster at this address, or on a local one.")]
Out = Annotated[Text, option("DIR", "Save the results and report.html in this folder, or resume the run in it.")]
Overwrite = Annotated[bool, switch("--overwrite", "Replace results in the folder that were made with other settings.")]
Json = Annotated[bool, switch("--json", "Print JSON instead of text.")]
Full = Annotated[bool, switch("--full", "Print every table, and not just the answer.")]
GameNumber = Annotated[Text, option("N", "Play only game number N, and show its moves.")]


def flag_of(options: type[Options], name: str) -> Any:
    """The annotation that makes a study's option a flag."""
    flag = options.flags()[name]
    default = options.defaults()[name]
    spelled = f"--{name.replace('_', '-')}"
    if isinstance(default, bool):
        return Annotated[bool, switch(spelled, flag.help)]
    stated = default not in (None, "", [], {}, ()) and "Default" not in flag.help
    shown = f"{default:,}" if isinstance(default, int) else str(default).removeprefix(BUILT_IN_PREFIX)
    text = f"{flag.help} Default: {shown}." if stated else flag.help
    return Annotated[Texts if isinstance(default, list | dict) else Text, option(flag.metavar, text, spelled)]


def signature_of(options: type[Options]) -> Signature:
    """The flags and arguments of a study's command."""
    annotations: dict[str, Any] = {}
    first = options.argument
    if first:
        kind = Texts if isinstance(options.defaults()[first.name], list) else Text
        annotations[first.name] = Annotated[kind, argument(first.metavar, first.help)]
    for name in options.flags():
        annotations[name] = flag_of(options, name)
    if issubclass(options, LineUpOptions):
        annotations["game"] = GameNumber
    annotations |= {"threads": Threads, "cluster": Cluster, "out": Out, "overwrite": Overwrite}
    annotations |= {"full": Full, "json": Json}

    parameters = []
    for name, annotation in annotations.items():
        is_switch = get_args(annotation)[0] is bool
        default: Any = False if is_switch else None
        if first and name == first.name and first.is_required:
            default = Parameter.empty
        parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation))
    return Signature(parameters)


RulesFlag: Any = flag_of(Options, "rules")
Changes: Any = flag_of(Options, "set")
MoveSeconds: Any = flag_of(Options, "move_seconds")
OnFault: Any = flag_of(Options, "on_fault")
Keep: Any = flag_of(Options, "keep")
