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
RULES_HELP = (
    "teams (two against two, as on CardzMania), classic (four, no teams), duel (two players), "
    "online (the duel of the apps), transfer (a duel with transfers), or a file of rules."
)
ON_VARYING_PENALTIES = 'Put lists in brackets: "penalties=[0,1,2,3],[0,0,0,1]".'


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
        "Start each match with these penalty points, in the order you, opponent, partner, opponent. "
        "With 3,0,3,1 the first team is 6:1 behind.",
    ),
]
JudgedUnit = Annotated[
    Annotated[str, one_of("round", "match")] | None,
    Flag("round|match", "Judge moves by the round or by the match. Default: the match, if its points are known."),
]
Policy = Annotated[Any, Flag("STRATEGY", "The player that plays the rest of the round after each guess.")]
Why = Annotated[Switch, Flag("", "Also show how the players differ, such as how often they take.")]


@dataclass(frozen=True)
class Options:
    """A subclass's docstring is its command's help."""

    kind: ClassVar[str]
    example: ClassVar[str]  # the arguments of a typical command, for its help
    argument: ClassVar[Argument | None] = Argument(
        "strategies",
        "STRATEGY",
        "A built-in such as lowest (see: durak-sim strategies), FILE.py, FILE.playbook or cmd:COMMAND. "
        "Write NAME:param=value to set a parameter, LABEL=NAME to rename a player, and A+B for a team.",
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
    rules: Annotated[Any, Flag("PRESET|FILE.toml", RULES_HELP)] = "teams"
    set: Annotated[
        dict[Any, Any],
        Reader(_assignments),
        Flag("OPTION=VALUE", "Change a rule, as in deck=24 (see: durak-sim rules). May be repeated."),
    ] = field(default_factory=dict)
    seed: Annotated[Seed, Flag("N", "The same seed gives the same deals.")] = 0
    title: Text = ""
    move_seconds: Annotated[
        Annotated[float, within(0.001, 10**6)] | None,
        Flag("N", "The time limit for one move. Default: 60 for cmd: programs, and none for other players."),
    ] = None
    on_fault: Annotated[
        str,
        one_of("stop", "replace"),
        Flag(
            "stop|replace", "If a player crashes, moves illegally or is too slow: stop, or make a random move for it."
        ),
    ] = "stop"
    keep: Annotated[
        Files,
        Flag("PATH", "A file or folder that a player needs. It is copied to the run folder, and to a cluster."),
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
            "MODE",
            "To cancel luck, each deal is played again with the seats changed. "
            "fair: nobody gains from a seat or a neighbour. "
            "neighbours: without teams, copies of a player also sit side by side. "
            "rotate: all move round the table, and keep their neighbours. "
            "separate: like rotate, but a name that you give twice is reported twice. "
            "all: every order, which mixes the teams.",
        ),
    ] = "fair"
    why: Why = False
    per_game: Annotated[Switch, Flag("", "With --out, also save a table with a row for each game.")] = False
    per_move: Annotated[Switch, Flag("", "With --out, also save a table with a row for each decision.")] = False
    record: Annotated[
        Annotated[str, Reader(_file)] | None,
        Flag("FILE", "Save every game in this file, for replay, analyze or coach."),
    ] = None


@dataclass(frozen=True)
class RunOptions(LineUpOptions):
    """Play single rounds, and see who wins them."""

    example = "thrifty lowest --games 100k"
    kind = "run"
    games: Annotated[Count, Flag("N", "How many rounds to play, such as 5000, 100k or 1M.")] = 1_000_000


@dataclass(frozen=True)
class MatchOptions(LineUpOptions):
    """Play whole matches, and see who wins them."""

    example = "thrifty lowest --out runs/first"
    kind = "match"
    matches: Annotated[Count, Flag("N", "How many matches to play, such as 5000, 100k or 1M.")] = 100_000
    points: StartingPoints = ()


@dataclass(frozen=True)
class UnitOptions(Options):
    """The options of a study that plays either single rounds or whole matches."""

    unit: Annotated[
        str, one_of("round", "match"), Flag("round|match", "Whether a game is a single round or a whole match.")
    ] = "round"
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
    """Rank many players by having each play all others."""

    example = "lowest thrifty veteran champion"
    kind = "tournament"
    lists_opponents = True
    not_inherited = ("against",)  # it is meant for `compare` and `tune`, and would make a league a gauntlet
    against: Annotated[
        Specs, Flag("STRATEGY...", "Have the players meet only these opponents, and not each other.")
    ] = field(default_factory=list)
    anchor: Annotated[Text | None, Flag("NAME", "Give this player the rating 0. Default: the mean rating is 0.")] = None
    pairs: Annotated[Switch, Flag("", "Rank every team of two that can be formed from the players.")] = False
    vary: Annotated[
        Axes,
        Flag(
            "OPTION=VALUES",
            "Repeat the tournament for each value of a rule, as in deck=24,36. May be repeated. "
            + ON_VARYING_PENALTIES,
        ),
    ] = field(default_factory=dict)
    games: Annotated[Count, Flag("N", "Games for each pairing.")] = 100_000
    why: Why = False


@dataclass(frozen=True)
class CompareOptions(UnitOptions):
    """Play until it is clear which of two players is better."""

    example = "pairs thrifty --unit match"
    kind = "compare"
    against: Annotated[Specs, Flag("STRATEGY", "Have each of the two play this opponent, and not each other.")] = field(
        default_factory=list
    )
    alone: Annotated[
        Switch, Flag("", "With three or more sides, play one A against a table of Bs, but not one B against As.")
    ] = False
    margin: Annotated[
        float,
        within(0, 0.5),
        Flag("X", "Call the two equal if the first scores within this of 50%, or with --against of the second."),
    ] = 0.005
    no_worse: Annotated[
        Switch,
        Flag("", "Check that the first player is not worse by more than --margin. If that is not shown, exit with 1."),
    ] = False
    alpha: Annotated[float, within(1e-12, 0.5), Flag("X", "The largest chance of a wrong verdict that you accept.")] = (
        0.05
    )
    min_games: Annotated[
        int, between(0, MAX_COUNT), Flag("N", "Play at least this many games, for a smaller margin of error.")
    ] = 0
    max_games: Annotated[Count, Flag("N", "Stop after this many games, even without a verdict.")] = 10_000_000
    why: Why = False


@dataclass(frozen=True)
class SweepOptions(UnitOptions):
    """Try many values of a parameter or a rule."""

    example = "taker lowest --vary until_stock=0..12"
    kind = "sweep"
    varies_first = True
    vary: Annotated[
        Axes,
        Flag(
            "NAME=VALUES",
            "A rule or a parameter of the first player, with a list (deck=24,36), a range (reach=0..12) or a range "
            f"with a step (x=0..1:0.25). May be repeated. {ON_VARYING_PENALTIES}",
        ),
    ] = field(default_factory=dict)
    games: Annotated[Count, Flag("N", "Games for each combination of values.")] = 100_000


@dataclass(frozen=True)
class TuneOptions(UnitOptions):
    """Find the best values for a player's parameters."""

    example = "taker --against lowest thrifty"
    kind = "tune"
    of_one_player = True
    against: Annotated[Specs, Flag("STRATEGY...", "One or more opponents.")] = field(default_factory=list)
    only: Annotated[
        list[str],
        Reader(_words),
        Flag("NAME,...", "The parameters to tune. Default: all that have a range or are bool."),
    ] = field(default_factory=list)
    games: Annotated[Count, Flag("N", "Games for each candidate.")] = 10_000
    generations: Annotated[
        int, between(0, 10_000), Flag("N", "How many steps to search. Default: 27 to 200, more for more parameters.")
    ] = 0
    population: Annotated[
        int, between(0, 1_000), Flag("N", "How many candidates each step tries. Default: 10 or more.")
    ] = 0
    step: Annotated[
        float, within(1e-6, 1), Flag("X", "How far the first step moves a parameter, as a share of its range.")
    ] = 0.2
    test_games: Annotated[Count, Flag("N", "Games for the final score, on fresh deals.")] = 200_000


@dataclass(frozen=True)
class AnalyzeOptions(Options):
    """Score the moves in a position, or check one game."""

    example = '--rules duel --hand "6C 8S QS KH 9D AD" --trump 7H'
    kind = "analyze"
    why_no_faults = "would value moves by random play where its policy fails"
    argument = Argument(
        "file", "FILE", "A recorded or typed game. Without one, give a position with --hand and --trump.", False
    )
    file: Text = ""
    game: Annotated[
        Count,
        Flag(
            "N", "Which round of the file to analyse. Default: the one where you typed ? for a move, or else the first."
        ),
    ] = 1
    step: Annotated[Count | None, Flag("N", "Score just this decision, by the number that replay shows.")] = None
    seat: Annotated[
        Seat | None, Flag("S", "Your seat, counting from 0. Default: in a finished game the fool's, and otherwise 0.")
    ] = None
    samples: Annotated[Count, Flag("N", "How many times to guess the hidden cards.")] = SAMPLES
    policy: Policy = JUDGE
    hand: Annotated[TypedCards, Flag("CARDS", 'Your cards, such as "6S 10h ♦Q".')] = ""
    trump: Annotated[
        TypedCards, Flag("CARD", "The card that was turned up, or just its suit once the stock is gone.")
    ] = ""
    table: Annotated[TypedCards, Flag("CARDS", 'The cards as laid. In "6S/7S 7D", 6S is beaten and 7D is not.')] = ""
    phase: Annotated[
        str | None,
        Flag("PHASE", "lead, defend, throw (in), pile (on a taker) or set (add to a lead). Default: as --table shows."),
    ] = None
    attacker: Annotated[
        Seat | None, Flag("S", "The attacker's seat. Default: yours, or if you defend the one on your right.")
    ] = None
    defender: Annotated[
        Seat | None, Flag("S", "The defender's seat. Default: yours if you defend, or else the one on your left.")
    ] = None
    counts: Annotated[TypedCards, Flag("N,...", "How many cards each seat holds, starting with seat 0.")] = ""
    known: Annotated[
        dict[Any, Any], Reader(_known), Flag("S=CARDS", "Cards that you know seat S holds. May be repeated.")
    ] = field(default_factory=dict)
    discards: Annotated[TypedCards, Flag("CARDS", "The discarded cards that you remember.")] = ""
    stock: Annotated[
        Annotated[int, between(0, 52)] | None,
        Flag("N", "How many cards are left to draw. Default: all that you have not placed elsewhere."),
    ] = None
    bouts: Annotated[
        Annotated[int, between(0, MAX_COUNT)] | None,
        Flag("N", "How many bouts are over. Only the rule opening=first-bout needs it."),
    ] = None
    unit: JudgedUnit = None
    points: Annotated[
        tuple[int, ...],
        Reader(read_points),
        Flag("N,...", "Each seat's penalty points so far, if the round is part of a match."),
    ] = ()
    round: Annotated[Count | None, Flag("N", "The number of this round, in a match of fixed length.")] = None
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
    """Find the mistakes and bad habits in your games."""

    example = "my-match.txt --out runs/coach"
    kind = "coach"
    why_no_faults = AnalyzeOptions.why_no_faults
    argument = Argument("files", "FILE", "Files of recorded or typed games.")
    not_inherited = ("rules", "set", "strategies", "samples", "unit")
    files: Files = field(default_factory=list)
    player: Annotated[
        Text | None, Flag("NAME", "The name of the player to coach. Default: whoever has seat 0 in the first game.")
    ] = None
    seat: Annotated[Seat | None, Flag("S", "Coach whoever sits in this seat of each recorded game instead.")] = None
    samples: Annotated[Annotated[int, between(50, 10**6)], Flag("N", "How many times to guess the hidden cards.")] = (
        SAMPLES
    )
    policy: Policy = JUDGE
    unit: JudgedUnit = None
    read: list[dict[str, Any]] = field(default_factory=list)  # the games, as they were read from `files`


@dataclass(frozen=True)
class ReviewOptions(UnitOptions):
    """Find a bot's costliest habits."""

    example = "thrifty --unit match --games 1k"
    kind = "review"
    of_one_player = True
    against: Annotated[Any, Flag("STRATEGY", "The opponent.")] = CHAMPION
    by: Annotated[Any, Flag("STRATEGY", "The stronger player to compare each move with.")] = JUDGE
    games: Annotated[Count, Flag("N", "How many games to review.")] = 20_000
    where: Annotated[Text, Flag("CONDITION", 'Count only decisions where this holds, such as "stock == 0".')] = ""


@dataclass(frozen=True)
class AblateOptions(UnitOptions):
    """Measure what each line or parameter of a player adds."""

    example = "taker --against lowest"
    kind = "ablate"
    of_one_player = True
    against: Annotated[Specs, Flag("STRATEGY...", "One or more opponents. Default: champion.")] = field(
        default_factory=list
    )
    only: Annotated[
        list[str],
        Reader(_words),
        Flag("NAME,...", "The parameters to try. Default: all that have a range or are bool."),
    ] = field(default_factory=list)
    step: Annotated[float, within(1e-6, 1), Flag("X", "How far a parameter is moved, as a share of its range.")] = 0.1
    games: Annotated[Count, Flag("N", "Games for each variant of the player.")] = 100_000


@dataclass(frozen=True)
class DiscoverOptions(UnitOptions):
    """Find lines of advice that make a player stronger."""

    example = "--unit match --memory none"
    kind = "discover"
    of_one_player = True
    lists_opponents = True
    needs_folder = True
    argument = Argument(
        "strategies", "BASE", "The built-in, strategy file or playbook to improve. Default: lowest.", False
    )
    why_no_faults = "would learn from random play where a player fails"
    not_inherited = ("games",)  # a default that suits a run would make each step far too long
    against: Annotated[Specs, Flag("STRATEGY...", "One or more opponents. Default: champion.")] = field(
        default_factory=list
    )
    unseen: Annotated[
        Any,
        Flag(
            "STRATEGY",
            "Also test the advice against this opponent, which the search does not use. Default: veteran.",
        ),
    ] = None
    lines: Annotated[int, between(1, 40), Flag("N", "The most lines of advice, including any that BASE has.")] = 10
    words: Annotated[int, between(1, 8), Flag("N", "The most playbook words in one line.")] = 3
    memory: Annotated[
        str,
        one_of("none", "pickups", "all"),
        Flag("none|pickups|all", "What the lines may ask you to remember: nothing, the cards picked up, or all cards."),
    ] = "all"
    steps: Annotated[int, between(0, 1_000), Flag("N", "How many steps to search. Default: more for more lines.")] = 0
    games: Annotated[Count, Flag("N", "Games from which each step learns. More are slower but surer.")] = 24_000
    test_games: Annotated[Count, Flag("N", "Games for the final figures, on fresh deals.")] = 100_000


@dataclass(frozen=True)
class TrainOptions(UnitOptions):
    """Train a neural network to play."""

    example = "--rules duel --out runs/mine"
    kind = "train"
    argument = None
    lists_opponents = True
    against: Annotated[Specs, Flag("STRATEGY...", "Learn to beat these players. Default: it plays itself.")] = field(
        default_factory=list
    )
    games: Annotated[Count, Flag("N", "Games to learn from.")] = 60_000
    test_games: Annotated[Count, Flag("N", "Games for the final score, on fresh deals.")] = 10_000
    size: Annotated[
        str,
        one_of("small", "large", "huge"),
        Flag("small|large|huge", "The size of the network. Each is twice as wide as the one before."),
    ] = "small"


RECORDED = ("game", "step")  # the options of analyze that choose a position in a file


def all_options(base: type[Options] = Options) -> Iterator[type[Options]]:
    """The options of each study, in the order above."""
    for declared in base.__subclasses__():
        yield from [declared] if "kind" in vars(declared) else all_options(declared)
