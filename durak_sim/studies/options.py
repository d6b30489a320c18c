"""The options of every study, each with its default, its reading and its help.

The command's flags, the keys of an experiment file, the Python function's defaults and the manifest all follow from
these. Nothing heavy is imported here, so that --help stays quick.
"""

import os
from collections.abc import Iterator, Mapping
from dataclasses import MISSING, dataclass, field, fields
from functools import cache
from itertools import islice
from typing import Annotated, Any, ClassVar, NamedTuple, get_type_hints

from durak_sim.common.errors import InputError, quoted
from durak_sim.common.values import (
    BUILT_IN_PREFIX,
    MAX_COUNT,
    MAX_PLAYERS,
    Count,
    Labelled,
    Reader,
    Seed,
    Switch,
    assignment,
    between,
    items,
    key,
    listed,
    one_of,
    within,
)
from durak_sim.rules import read_points

CHAMPION = f"{BUILT_IN_PREFIX}champion"
LOWEST = f"{BUILT_IN_PREFIX}lowest"
JUDGE = f"{BUILT_IN_PREFIX}master2"
SAMPLES = 1_200  # of the hidden cards, for the value of a move
MAX_CELLS = 2_500
ON_VARYING_PENALTIES = 'Tables of penalties go in brackets: "penalties=[0,1,2,3],[0,0,0,1]", with --unit match.'


class Flag(NamedTuple):
    """An option's help. One without a Flag is for Python and experiment files alone."""

    metavar: str
    help: str


class Argument(NamedTuple):
    """The option that a command takes without a flag."""

    name: str
    metavar: str
    help: str
    is_required: bool = True


def _assignments(value: object) -> dict[str, Any]:
    """A table, or NAME=VALUE texts of which the last for a name counts."""
    return dict(value) if isinstance(value, Mapping) else dict(map(assignment, listed(value)))


def read_specs(value: object) -> list[Any]:
    """A table gives each of its specs a label."""
    specs: list[Any] = []
    for item in listed(value):
        specs += [Labelled(str(name), spec) for name, spec in item.items()] if isinstance(item, Mapping) else [item]
    return specs


def _flat(table: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """The table with dotted keys, since TOML reads the key rules.deck as a table within the table."""
    for name, values in table.items():
        inner = values.items() if isinstance(values, Mapping) else ()
        yield from [(f"{name}.{part}", own) for part, own in inner] or [(name, values)]


def _axes(given: object) -> dict[str, list[Any] | str]:
    axes: dict[str, list[Any] | str] = {}
    for name, values in _flat(given) if isinstance(given, Mapping) else map(assignment, listed(given)):
        if key(name) in map(key, axes):
            raise InputError(f"{name} is varied twice. Give all its values at once")
        if not isinstance(values, str):
            values = list(islice(values, MAX_CELLS + 1)) if hasattr(values, "__iter__") else [values]
        if isinstance(values, list) and len(values) > MAX_CELLS:
            raise InputError(f"{name} has more values than the limit of {MAX_CELLS:,} cells. Take fewer")
        axes[name] = values
    return axes


def _words(value: object) -> list[Any]:
    return [name for item in listed(value) for name in items(item)]


def _cards(value: object) -> str:
    return " ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def _known(value: object) -> dict[Any, Any]:
    """A seat that is named twice holds the cards of both."""
    if isinstance(value, Mapping):
        return dict(value)
    known: dict[str, str] = {}
    for seat, cards in map(assignment, listed(value)):
        known[seat] = f"{known[seat]} {cards}" if seat in known else cards
    return known


def _file(value: object) -> str:
    if not (value and isinstance(value, str | os.PathLike)):
        raise InputError(f"must be a file's name, not {quoted(value)}")
    return str(os.fspath(value))


Specs = Annotated[list[Any], Reader(read_specs)]
Files = Annotated[list[str], Reader(lambda value: list(map(_file, listed(value))))]
Text = Annotated[str, Reader(str)]
TypedCards = Annotated[str, Reader(_cards)]
Seat = Annotated[int, between(0, MAX_PLAYERS - 1)]
Axes = Annotated[dict[str, Any], Reader(_axes)]
StartingPoints = Annotated[
    tuple[int, ...],
    Reader(read_points),
    Flag(
        "N,...",
        "Start each match from these penalty points, one number for each player round the table. "
        "With 3,0,3,1 the first team that you name is 6:1 behind.",
    ),
]
JudgedUnit = Annotated[
    Annotated[str, one_of("round", "match")] | None,
    Flag("round|match", "Value a move by the round alone, or by the match. Default: the match, if there is one."),
]
Policy = Annotated[Any, Flag("STRATEGY", "Who plays the games out, where they cannot be solved.")]
Why = Annotated[Switch, Flag("", "Also count takes, cards picked up and trumps.")]


@dataclass(frozen=True)
class Options:
    """A subclass's docstring is its command's help."""

    kind: ClassVar[str]
    argument: ClassVar[Argument | None] = Argument(
        "strategies",
        "STRATEGY",
        "NAME, FILE.py, FILE.playbook or cmd:COMMAND, optionally as LABEL=NAME:param=value,... A+B is a team.",
    )
    of_one_player: ClassVar[bool] = False  # it also takes the key `strategy`, and further names are opponents
    varies_first: ClassVar[bool] = False  # it changes the first player, as one `of_one_player` may
    lists_opponents: ClassVar[bool] = False  # all names after --against are opponents
    needs_folder: ClassVar[bool] = False  # without --out, the command makes one in runs/
    why_no_faults: ClassVar[str] = ""  # if it cannot replace them
    not_inherited: ClassVar[tuple[str, ...]] = ()  # from the top of an experiment file
    # These are not stored as typed: a manifest holds what they came to, or has no use for them.
    unstored: ClassVar[tuple[str, ...]] = (
        "strategies",
        "against",
        "rules",
        "set",
        "record",
        "policy",
        "by",
        "unseen",
        "keep",
    )

    strategies: Specs = field(default_factory=list)
    rules: Annotated[Any, Flag("PRESET|FILE.toml", "teams, classic, duel, online or transfer, or a file.")] = "teams"
    set: Annotated[
        dict[Any, Any], Reader(_assignments), Flag("OPTION=VALUE", "Change a rule option; may be repeated.")
    ] = field(default_factory=dict)
    seed: Annotated[Seed, Flag("N", "Fixes the deals.")] = 0
    title: Text = ""
    move_seconds: Annotated[
        Annotated[float, within(0.001, 10**6)] | None,
        Flag("N", "A player that takes longer over one move is at fault. Default: 60 for programs, else no limit."),
    ] = None
    on_fault: Annotated[
        str,
        one_of("stop", "replace"),
        Flag("stop|replace", "End the run at a fault, or play a random move in its place."),
    ] = "stop"
    keep: Annotated[
        Files,
        Flag("PATH", "A file or folder that a player reads: copy it to the run folder and a cluster. May be repeated."),
    ] = field(default_factory=list)

    def stored(self) -> dict[str, Any]:
        return {option.name: getattr(self, option.name) for option in fields(self) if option.name not in self.unstored}

    @classmethod
    def key_names(cls) -> list[str]:
        return [*cls.defaults(), *(["strategy"] if cls.of_one_player else [])]

    @classmethod
    def inherited(cls, top: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
        """The options at the top of an experiment file that apply to a study with these of its own."""
        players = {"strategies", "strategy", "policy"}
        left_out = {
            *cls.not_inherited,
            *(players if players & own.keys() else ()),
            *(["on_fault"] if cls.why_no_faults else []),
        }
        return {name: value for name, value in top.items() if name in cls.key_names() and name not in left_out}

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        return {
            one.name: one.default_factory() if one.default_factory is not MISSING else one.default
            for one in fields(cls)
        }

    @classmethod
    @cache
    def flags(cls) -> dict[str, Flag]:
        """The study's own come before those of every study."""
        hints = get_type_hints(cls, include_extras=True)
        names = sorted(cls.defaults(), key=lambda name: (name in Options.defaults(), name in UnitOptions.defaults()))
        return {
            name: note for name in names for note in getattr(hints[name], "__metadata__", ()) if isinstance(note, Flag)
        }


@dataclass(frozen=True)
class LineUpOptions(Options):
    seating: Annotated[
        str,
        one_of("fair", "neighbours", "rotate", "all", "separate"),
        Flag(
            "fair|neighbours|rotate|all|separate",
            "fair seats everybody so that nobody gains from its neighbours, and two strategies in turn. "
            "neighbours lets those two also sit beside themselves. rotate only moves the line-up round the table. "
            "all plays every order, which mixes teams. separate rotates, and gives a repeated name a row each time.",
        ),
    ] = "fair"
    why: Why = False
    per_game: Annotated[Switch, Flag("", "With --out, also write one Parquet row for each game.")] = False
    per_move: Annotated[Switch, Flag("", "With --out, also write one Parquet row for each decision.")] = False
    record: Annotated[
        Annotated[str, Reader(_file)] | None, Flag("FILE", "Write every game to this file, one line of JSON a round.")
    ] = None


@dataclass(frozen=True)
class RunOptions(LineUpOptions):
    """Play single rounds: win rates, penalty points, seat effects."""

    kind = "run"
    games: Annotated[Count, Flag("N", "How many to play, rounded up to whole deals; 1M and 1e6 work too.")] = 1_000_000


@dataclass(frozen=True)
class MatchOptions(LineUpOptions):
    """Play whole matches for penalty points."""

    kind = "match"
    matches: Annotated[Count, Flag("N", "How many to play.")] = 100_000
    points: StartingPoints = ()


@dataclass(frozen=True)
class UnitOptions(Options):
    """The options of a study that plays either single rounds or whole matches."""

    unit: Annotated[str, one_of("round", "match"), Flag("round|match", "Score single rounds or whole matches.")] = (
        "round"
    )
    points: StartingPoints = ()

    @classmethod
    def inherited(cls, top: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
        """The points at the top of a file are meant for its studies of matches."""
        options = super().inherited(top, own)
        unit = own.get("unit", top.get("unit", "round"))
        if key(unit) != "match":
            options.pop("points", None)
        return options


@dataclass(frozen=True)
class TournamentOptions(UnitOptions):
    """Play every pairing: cross table, ratings, equilibrium."""

    kind = "tournament"
    lists_opponents = True
    not_inherited = ("against",)  # it is meant for `compare` and `tune`, and would make a league a gauntlet
    against: Annotated[Specs, Flag("STRATEGY...", "A gauntlet: the strategies play only these.")] = field(
        default_factory=list
    )
    anchor: Annotated[Text | None, Flag("NAME", "Rate this entrant 0, and the others by their distance from it.")] = (
        None
    )
    pairs: Annotated[Switch, Flag("", "Enter every team of two of the strategies, and rank them.")] = False
    vary: Annotated[
        Axes,
        Flag(
            "OPTION=VALUES",
            "Play a league under each of these values of a rule option, such as deck=24,36; may be repeated. "
            + ON_VARYING_PENALTIES,
        ),
    ] = field(default_factory=dict)
    games: Annotated[Count, Flag("N", "Games for each pairing.")] = 100_000
    why: Why = False


@dataclass(frozen=True)
class CompareOptions(UnitOptions):
    """Play until it is known which of two strategies is better."""

    kind = "compare"
    against: Annotated[Specs, Flag("STRATEGY", "Compare the two by their scores against this one.")] = field(
        default_factory=list
    )
    alone: Annotated[
        Switch, Flag("", "With more than two sides, play only the first among copies of the second, not both ways.")
    ] = False
    margin: Annotated[
        float, within(0, 0.5), Flag("X", "A smaller difference in score, such as 0.01 or 1%, is none.")
    ] = 0.005
    no_worse: Annotated[
        Switch,
        Flag("", "Test only that the first scores at least 50% less the margin. If not, the exit code is 1."),
    ] = False
    alpha: Annotated[float, within(1e-12, 0.5), Flag("X", "The chance of a wrong verdict.")] = 0.05
    min_games: Annotated[int, between(0, MAX_COUNT), Flag("N", "Play at least this many, for a narrower interval.")] = 0
    max_games: Annotated[Count, Flag("N", "Stop here, even without a verdict.")] = 10_000_000
    why: Why = False


@dataclass(frozen=True)
class SweepOptions(UnitOptions):
    """Play A against B over a grid of parameters and rules."""

    kind = "sweep"
    varies_first = True
    vary: Annotated[
        Axes,
        Flag("NAME=VALUES", f"Such as deck=24,36, reach=0..12 or x=0..1:0.25; may be repeated. {ON_VARYING_PENALTIES}"),
    ] = field(default_factory=dict)
    games: Annotated[Count, Flag("N", "Games for each cell.")] = 100_000


@dataclass(frozen=True)
class TuneOptions(UnitOptions):
    """Search a strategy's parameters, and print the tuned spec."""

    kind = "tune"
    of_one_player = True
    against: Annotated[Specs, Flag("STRATEGY...", "One opponent, or a pool of them.")] = field(default_factory=list)
    only: Annotated[
        list[str], Reader(_words), Flag("NAME,...", "The parameters to tune. Default: all that have a range.")
    ] = field(default_factory=list)
    games: Annotated[Count, Flag("N", "Games for each candidate.")] = 10_000
    generations: Annotated[
        int, between(0, 10_000), Flag("N", "The length of the search. Default: 27 to 200, by the number of parameters.")
    ] = 0
    population: Annotated[int, between(0, 1_000), Flag("N", "Candidates in a generation. Default: 10 or more.")] = 0
    step: Annotated[float, within(1e-6, 1), Flag("X", "The first step, as a share of each range.")] = 0.2
    test_games: Annotated[Count, Flag("N", "Games for the final score, on fresh deals.")] = 200_000


@dataclass(frozen=True)
class AnalyzeOptions(Options):
    """Score each move of a position, or list a seat's mistakes."""

    kind = "analyze"
    why_no_faults = "would value moves by random play where its policy fails"
    argument = Argument(
        "file", "FILE", "A record or a transcript. Without one, type the position with the flags.", False
    )
    file: Text = ""
    game: Annotated[Count, Flag("N", "Which game of the file. A transcript that ends on a ? is read there.")] = 1
    step: Annotated[Count | None, Flag("N", "Look at this step instead of the game's end.")] = None
    seat: Annotated[
        Seat | None, Flag("S", "Whose mistakes to list (default: the fool's), or your seat (default: 0).")
    ] = None
    samples: Annotated[Count, Flag("N", "Guesses at the hidden cards.")] = SAMPLES
    policy: Policy = JUDGE
    hand: Annotated[TypedCards, Flag("CARDS", 'Your cards, such as "6S 10h ♦Q".')] = ""
    trump: Annotated[
        TypedCards, Flag("CARD", "The card that was turned up, or just its suit once the stock is gone.")
    ] = ""
    table: Annotated[TypedCards, Flag("CARDS", 'In the order laid: "6S/7S 7D" is a beaten six and an open seven.')] = ""
    phase: Annotated[str | None, Flag("PHASE", "lead, set, defend, throw or pile. Default: by the table.")] = None
    attacker: Annotated[Seat | None, Flag("S", "Who attacks. Default: the nearest seat that fits.")] = None
    defender: Annotated[Seat | None, Flag("S", "Who defends. Default: the nearest seat that fits.")] = None
    counts: Annotated[TypedCards, Flag("N,...", "The size of each seat's hand, or of the others' from your left.")] = ""
    known: Annotated[
        dict[Any, Any], Reader(_known), Flag("S=CARDS", "Cards that seat S is known to hold; may be repeated.")
    ] = field(default_factory=dict)
    discards: Annotated[TypedCards, Flag("CARDS", "The cards that are out of play. Those not given are sampled.")] = ""
    stock: Annotated[
        Annotated[int, between(0, 52)] | None, Flag("N", "Cards left to draw. Default: all that are nowhere else.")
    ] = None
    bouts: Annotated[
        Annotated[int, between(0, MAX_COUNT)] | None, Flag("N", "Bouts that are over, which opening=first-bout needs.")
    ] = None
    unit: JudgedUnit = None
    points: Annotated[
        tuple[int, ...],
        Reader(read_points),
        Flag("N,...", "The score of the match: each seat's penalty points so far."),
    ] = ()
    round: Annotated[Count | None, Flag("N", "Which round of the match it is, where their number is fixed.")] = None
    line: str = ""  # the game as it was read from `file`
    games_in_file: int = 0

    @classmethod
    def inherited(cls, top: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
        """A record has its own rules, and a typed position no games to pick from."""
        left_out = {"rules", "set"} if own.get("file", top.get("file")) else set(RECORDED)
        left_out |= {"unit"} | ({"points"} if "file" in own else set())  # those are meant for the studies that play
        left_out |= {"strategies"} if "policy" in top else set()
        return {name: value for name, value in super().inherited(top, own).items() if name not in left_out}


@dataclass(frozen=True)
class CoachOptions(Options):
    """Go through your games, and find your mistakes and your habits."""

    kind = "coach"
    why_no_faults = AnalyzeOptions.why_no_faults
    argument = Argument("files", "FILE", "Records and transcripts.")
    not_inherited = ("rules", "set", "strategies", "samples", "unit")
    files: Files = field(default_factory=list)
    player: Annotated[
        Text | None, Flag("NAME", "Whom to follow, in records that name their players. Default: the first seat 0.")
    ] = None
    seat: Annotated[Seat | None, Flag("S", "Follow this seat of records instead. A transcript has its own.")] = None
    samples: Annotated[Annotated[int, between(50, 10**6)], Flag("N", "Guesses at the hidden cards.")] = SAMPLES
    policy: Policy = JUDGE
    unit: JudgedUnit = None
    read: list[dict[str, Any]] = field(default_factory=list)  # the games, as they were read from `files`


@dataclass(frozen=True)
class ReviewOptions(UnitOptions):
    """Show where a player loses its score, beside a stronger one."""

    kind = "review"
    of_one_player = True
    against: Annotated[Any, Flag("STRATEGY", "The opponent.")] = CHAMPION
    by: Annotated[Any, Flag("STRATEGY", "The reference, whose moves the player's are compared with.")] = JUDGE
    games: Annotated[Count, Flag("N", "How many to review.")] = 20_000
    where: Annotated[Text, Flag("CONDITION", 'Count only such decisions, as in "stock == 0 and my_trumps > 1".')] = ""


@dataclass(frozen=True)
class AblateOptions(UnitOptions):
    """Say what each line, switch or parameter of a player is worth."""

    kind = "ablate"
    of_one_player = True
    against: Annotated[Specs, Flag("STRATEGY...", "One opponent, or a pool of them. Default: champion.")] = field(
        default_factory=list
    )
    only: Annotated[
        list[str], Reader(_words), Flag("NAME,...", "The parameters to try. Default: all that have a range.")
    ] = field(default_factory=list)
    step: Annotated[float, within(1e-6, 1), Flag("X", "How far a parameter is moved, as a share of its range.")] = 0.1
    games: Annotated[Count, Flag("N", "Games for the player, and for each change to it.")] = 100_000


@dataclass(frozen=True)
class DiscoverOptions(UnitOptions):
    """Find the lines of a playbook that make a strategy stronger."""

    kind = "discover"
    of_one_player = True
    lists_opponents = True
    needs_folder = True
    argument = Argument("strategies", "BASE", "A compiled strategy to build on, or a playbook. Default: lowest.", False)
    why_no_faults = "would learn from random play where a player fails"
    not_inherited = ("games",)  # a default that suits a run would make each step far too long
    against: Annotated[Specs, Flag("STRATEGY...", "One opponent, or a pool of them. Default: champion.")] = field(
        default_factory=list
    )
    unseen: Annotated[Any, Flag("STRATEGY", "An opponent for the final test alone. Default: veteran, or counter.")] = (
        None
    )
    lines: Annotated[int, between(1, 40), Flag("N", "The most lines that the playbook may have.")] = 10
    words: Annotated[int, between(1, 8), Flag("N", "The most words that a new line may have.")] = 3
    memory: Annotated[
        str,
        one_of("none", "pickups", "all"),
        Flag("none|pickups|all", "What the lines may ask you to remember: nothing, the cards picked up, or all cards."),
    ] = "all"
    steps: Annotated[
        int, between(0, 1_000), Flag("N", "The length of the search. Default: by the number of lines.")
    ] = 0
    games: Annotated[Count, Flag("N", "Games from which each step proposes lines. Its races grow with them.")] = 24_000
    test_games: Annotated[Count, Flag("N", "Games for the final figures, on fresh deals.")] = 100_000


@dataclass(frozen=True)
class TrainOptions(UnitOptions):
    """Learn a player by self-play, or learn to beat given opponents."""

    kind = "train"
    argument = None
    lists_opponents = True
    against: Annotated[
        Specs, Flag("STRATEGY...", "Start from master, and learn to beat these. Default: self-play.")
    ] = field(default_factory=list)
    games: Annotated[Count, Flag("N", "Games to learn from.")] = 60_000
    test_games: Annotated[Count, Flag("N", "Games for the final score, on fresh deals.")] = 10_000
    size: Annotated[
        str,
        one_of("small", "large", "huge"),
        Flag("small|large|huge", "The network: as master's, twice as wide, or four times."),
    ] = "small"


RECORDED = ("game", "step")  # the options of analyze that choose a position in a file


def all_options(base: type[Options] = Options) -> Iterator[type[Options]]:
    """The options of each study, in the order above."""
    for declared in base.__subclasses__():
        yield from [declared] if "kind" in vars(declared) else all_options(declared)
