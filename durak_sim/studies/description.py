"""What a study is: its options, rules and entrants, and how it is named in a command and on a page."""

import copy
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

from durak_sim.common.files import digest
from durak_sim.common.folder_names import GAMES, MOVES
from durak_sim.common.json_data import Json
from durak_sim.common.shell import join_command
from durak_sim.common.values import typed
from durak_sim.common.version import FORMAT
from durak_sim.common.wording import joined, label, plural
from durak_sim.players.entrant import Entrant
from durak_sim.players.identity.source import BUILT_IN
from durak_sim.players.plugins.builtins import BUILTIN_NAMES, builtin_summary
from durak_sim.records.frames import Exhibit
from durak_sim.report.claims import Finding
from durak_sim.report.game_words import GameWords, game_words
from durak_sim.report.page import Brief, Note, Page, Part, WhoPlays
from durak_sim.report.text import PERCENT, PP
from durak_sim.rules import Rules
from durak_sim.stats.estimates import Estimate
from durak_sim.studies.option_flags import flags_of
from durak_sim.studies.options import Options
from durak_sim.studies.result import Headline
from durak_sim.studies.start import start_in_brief, start_in_full

MOST_FILES_NAMED = 10  # in one sentence; the rest are only counted
MOST_PLAYERS_DESCRIBED = 10
MOST_VALUES_NAMED = 12  # of a rule option that is varied
FOLDER_TAG_LENGTH = 6  # hexadecimal digits of a command's hash, which make its run folder's name unique

_RANGE = re.compile(r"\([-\d.]+ to [-\d.]+\)")

Declared = TypeVar("Declared", bound=Options)  # the class of a study's options


def _summary_of(builtin: Entrant) -> str:
    """How a built-in plays. Where that names a parameter, the value stands in its place."""
    summary = builtin_summary(builtin.strategy)
    for name, value in builtin.values.items():
        summary = summary.replace(f"`{name}`", typed(value))
    return summary


class StudyDescription(Generic[Declared]):
    """All that can be said of a study without its jobs. `Study` adds the planning and the playing."""

    kind: ClassVar[str]  # the name of its command, such as "compare"

    def __init__(
        self, options: Declared, rules: Rules, entrants: Sequence[Entrant], against: Sequence[Entrant]
    ) -> None:
        self.options = options
        self.rules = rules
        self.entrants = list(entrants)
        self.against = list(against)
        self.exhibits: Json = {}  # games and positions to show, which `illustrate` finds
        self.named_files: list[Path] = []  # the files of its rules, its players' values and its games
        self.kept_files: list[Path] = []  # the players' data files that --keep names
        # Maps the address of a player or a file outside the run folder to the address of its copy inside.
        self.copies: dict[str, str] = {}
        self.withheld: list[str] = []  # the files that its players read and that the run folder lacks

    # Who plays

    @property
    def everyone(self) -> list[Entrant]:
        """The entrants, and then their opponents."""
        return self.entrants + self.against

    @property
    def players(self) -> list[Entrant]:
        """The entrants and the opponents, with each team replaced by its members."""
        return [player for side in self.everyone for player in side.players]

    @property
    def with_bases(self) -> list[Entrant]:
        """The players, and the strategies on which their playbooks build."""
        entrants = []
        for player in self.players:
            entrants += player.with_bases
        return entrants

    @property
    def pool_names(self) -> tuple[str, ...]:
        return tuple(opponent.name for opponent in self.against)

    # What is played

    @property
    def matches(self) -> bool:
        """Whether its games are whole matches, and not single rounds."""
        return getattr(self.options, "unit", "round") == "match"

    @property
    def plays_for_a_match(self) -> bool:
        """Whether its rounds are part of a match, even if it does not play that to the end."""
        return self.matches

    @property
    def starting_points(self) -> tuple[int, ...]:
        """The penalty points with which each position starts a match. The tuple is empty if all start at 0."""
        points = getattr(self.options, "points", ()) if self.matches else ()
        return points if any(points) else ()

    @property
    def starts_level(self) -> bool:
        """Whether all players start a match with the same points."""
        return len(set(self.starting_points)) <= 1

    @property
    def first_side(self) -> str:
        """What a sentence calls the side that starts with the first of the points."""
        return label(self.entrants[0].name)

    @property
    def scored(self) -> str:
        """The words that say whether a score is from matches or from single rounds, and how a match starts."""
        if self.starting_points:
            return f"in matches {start_in_brief(self.starting_points, self.all_rules)}"
        return "in matches" if self.matches else "in single rounds"

    @property
    def on_the_start(self) -> str:
        """A sentence on the points from which its matches start. It is empty if all start at 0."""
        if not self.starting_points:
            return ""
        return start_in_full(self.starting_points, self.all_rules, self.first_side)

    @property
    def unit(self) -> str:
        """The noun for one of its games."""
        return "match" if self.matches else "round"

    @property
    def unit_in_the_plural(self) -> str:
        return "matches" if self.matches else "rounds"

    def count(self, games: int) -> str:
        """A number of games with its noun, as in "200 matches"."""
        return plural(games, self.unit)

    @property
    def all_rules(self) -> list[Rules]:
        """The rules of all its games, each once."""
        return [self.rules]

    # Its files

    @property
    def game_files(self) -> list[str]:
        """The records and transcripts that it reads."""
        return []

    @property
    def row_files(self) -> list[str]:
        """The files of single games and moves that it writes."""
        files = []
        if getattr(self.options, "per_game", False):
            files.append(GAMES)
        if getattr(self.options, "per_move", False):
            files.append(MOVES)
        return files

    def in_its_folder(self) -> Self:
        """A copy of the study whose players point to their copies in the run folder, for commands run there."""

        def at_its_copy(player: Entrant) -> Entrant:
            address = player.local_address
            return player.at(self.copies.get(address, address))

        study = copy.copy(self)
        study.entrants = [side.with_each(at_its_copy) for side in self.entrants]
        study.against = [side.with_each(at_its_copy) for side in self.against]
        return study

    def note_on_withheld(self) -> str:
        files = joined([label(file) for file in self.withheld], MOST_FILES_NAMED)
        return (
            f"The run folder has only the names and hashes of {files}, which its "
            "players may read. If they do, nobody can repeat the run from the folder alone. "
            "--keep copies a file or a folder that holds no secret, and verify --with supplies one."
        )

    # Its command

    def arguments(self) -> list[str]:
        """The arguments of its command that name the entrants, the opponents and the rules."""
        arguments = [str(entrant.argument) for entrant in self.entrants]
        for opponent in self.against:
            arguments += ["--against", str(opponent.argument)]
        return [*arguments, *self.rules.flags()]

    def command(self) -> str:
        """The command that gives the same result again, or "" if no argument can name one of the strategies."""
        if not all(entrant.argument for entrant in self.everyone):
            return ""
        command = ["durak-sim", self.kind, *self.arguments(), *flags_of(self.options)]
        if self.row_files:  # these are written only to a folder
            command_hash = digest(join_command(command).encode(errors="replace"))
            command += ["--out", f"runs/{self.kind}-{command_hash[:FOLDER_TAG_LENGTH]}"]
        return join_command(command)

    # The parts of its result

    def data(self, **keys: Any) -> Json:
        """The JSON object: the keys that all studies have, and then these."""
        start = {"points": list(self.starting_points)} if self.starting_points else {}
        return {"format": FORMAT, "rules": self.rules.model_dump(), "seed": self.options.seed, **start, **keys}

    @property
    def intervals(self) -> str:
        """The confidence level of its intervals, with whatever else must be said of them."""
        return "95%"

    def on_margins(self, finding: str) -> str:
        """The sentence that says what the intervals are. It speaks of ranges if the finding has one."""
        signs = "Each ± or range in brackets" if _RANGE.search(finding) else "Each ±"
        return f"{signs} is a margin of error at {self.intervals}."

    def note_on_seats(self) -> Note:
        """A note on what a score means at a table of more than two sides. With two sides it is empty."""
        if self.rules.two_sided:
            return Note("")
        others = self.rules.players - 1
        return Note(f"A score is that of one player among {others} of the other strategy.")

    @property
    def rules_in_brief(self) -> str:
        return ", ".join(str(rules) for rules in self.all_rules)

    @property
    def game_words(self) -> GameWords:
        words = game_words(self.all_rules, matches=self.plays_for_a_match)
        return words._replace(summary=f"{words.summary} {self.on_the_start}".strip())

    @property
    def who_plays(self) -> WhoPlays | None:
        """What a stranger must know of the names on its page."""
        summaries = {}
        for side in self.everyone:
            if side.members and side.label:
                summaries[label(side.label)] = f"Is {joined([label(member.name) for member in side.members])}."
        for player in self.with_bases:
            if player.source.origin == BUILT_IN and player.strategy in BUILTIN_NAMES:
                name = f"{label(player.label)} ({label(player.spec)})" if player.label else label(player.name)
                summaries[name] = _summary_of(player)
        for player in self.players:
            if player.made_by is not None:
                made = f"Is the player that study {player.made_by + 1} came to."
                summaries[label(player.name)] = f"{made} {summaries.get(label(player.name), '')}".strip()
        sentence = "The names are those of computer players."
        if all(rules.teams for rules in self.all_rules):
            sentence += " A team is copies of one of them, unless it is named as A+B."
        return WhoPlays(sentence, summaries if len(summaries) <= MOST_PLAYERS_DESCRIBED else {})

    def _rule_options(self) -> dict[str, str]:
        """Each option with its value, or with all the values that it has in the study's games."""
        options = {}
        for option in Rules.model_fields:
            values = list(dict.fromkeys(typed(getattr(rules, option)) for rules in self.all_rules))
            options[option] = values[0] if len(values) == 1 else f"varies: {joined(values, MOST_VALUES_NAMED)}"
        return options

    def page(
        self, title: str, finding: Finding | str, size: str, parts: Sequence[Part], brief: Sequence[Brief] = ()
    ) -> Page:
        """The report's one page. `size` says how much was played. Each chart among the parts is given its caption."""
        if self.options.title:
            title = self.options.title
        if isinstance(finding, str):
            finding = Finding(finding)
        setting = f"Rules: {self.rules_in_brief}. {size}, seed {self.options.seed}. {self.on_margins(finding.text)}"
        names = [entrant.name for entrant in self.everyone + self.players]
        page = Page(
            title=title,
            finding=finding.text,
            claims=finding.claims,
            game=self.game_words,
            who_plays=self.who_plays,
            setting=setting,
            parts=list(parts),
            brief=list(brief),
            rules=self._rule_options(),
            command=self.in_its_folder().command(),
            no_command="A strategy was defined in Python, so no command can name it. Repeat the call that played it.",
            strategies=list(dict.fromkeys(names)),
            games=[Exhibit(*game) for game in self.exhibits.get("games", ())],
            games_title="Step through a match" if self.matches else "Step through a game",
        )
        caption = " ".join(filter(None, [f"{self.game_words.name}.", self.on_the_start, setting]))
        for chart in page.charts:
            chart.caption = caption
        return page

    def headline(self, measure: str, value: Estimate, games: int) -> Headline:
        """The study's one number. Any `measure` other than "score" is a difference of scores."""
        name = f"{measure} {self.scored}"
        if measure == "score":
            return Headline(name, value, PERCENT, even=0.5, games=games, rules=str(self.rules))
        return Headline(name, value, PP, even=0.0, games=games, rules=str(self.rules))
