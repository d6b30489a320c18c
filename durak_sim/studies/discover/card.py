"""The playbook that was found, as a card to print. Its lines keep the playbook's numbers."""

from collections.abc import Sequence

from durak_sim.common.json_data import Json
from durak_sim.common.wording import joined, label, plural
from durak_sim.game.state import Phase
from durak_sim.playbooks.memory import Memory
from durak_sim.playbooks.reading import read_line
from durak_sim.playbooks.terms import terms_in
from durak_sim.report.game_words import game_words, meaning_of_a_score
from durak_sim.report.page import Card, CardLine
from durak_sim.report.text import PERCENT, interval, rounded_mean
from durak_sim.report.verdicts import Lead, lead_in
from durak_sim.rules import Rules
from durak_sim.studies.start import start_in_brief, start_in_full

CHEAPEST_PLAYER = "lowest"


def lines_to_learn_first(steps: Sequence[Json]) -> list[int]:
    """The numbers of the fewest lines that give half of the gain. There are none if the lines show no clear gain."""
    with_none = steps[0]["score"]
    with_all = steps[-1]["score"]
    if with_all.low <= with_none.high:
        return []
    halfway = (with_none.mean + with_all.mean) / 2
    fewest = min(step["lines"] for step in steps if step["score"].mean >= halfway)
    return sorted(step["adds"] for step in steps[1 : fewest + 1])


def on_the_memory(data: Json) -> str:
    """A sentence on what a player must remember in order to follow the lines."""
    needed = max(Memory.named(line["memory"]) for line in data["lines"])
    subject = "This line needs" if len(data["lines"]) == 1 else "These lines need"
    return f"{subject} {needed.in_words}."


def _title(rules: Rules, data: Json) -> str:
    matches = data["unit"] == "match"
    game = game_words([rules], matches=matches).name
    if not matches:
        return f"{game}: advice for a round"
    match = f"a match that ends at {plural(rules.target, 'penalty point')}"
    if rules.rounds:
        match = f"a {rules.rounds}-round match"
    if "points" in data:
        match += f", {start_in_brief(data['points'], [rules])}"
    return f"{game}: advice for {match}"


def _gain(data: Json, rules: Rules, side: str, has_partners: bool) -> str:
    """Says what the lines gain. `side` is the strategy or the team that the search started from."""
    pool = joined([label(name) for name in data["against"]])
    who = label(side)
    follows = "With these lines it"
    if side == CHEAPEST_PLAYER:
        who = f"A {'team' if rules.teams else 'player'} that just plays its lowest card"
    if has_partners:
        follows = "If only the first of its players follows these lines, it"
    elif rules.teams:
        follows = "If all its players follow these lines, it"
    sentences = [
        f"{who} scores {rounded_mean(data['start'], PERCENT)} against the computer's {pool}.",
        f"{follows} scores {interval(data['score'], PERCENT)}.",
    ]
    if lead_in(data["gain"]) != Lead.AHEAD:
        sentences.append("That is no clear gain.")
    if "points" in data:
        sentences.append(start_in_full(data["points"], [rules], first_side="that side"))
    sentences.append(on_the_memory(data))
    transfers = "with" if rules.transfer else "without"
    sentences.append(meaning_of_a_score([rules], matches=data["unit"] == "match"))
    sentences.append(f"The rules are “{rules}”, with {rules.deck} cards and {transfers} transfers.")
    return " ".join(sentences)


def _how_to_use(base: str, has_bold_lines: bool) -> str:
    if base == CHEAPEST_PLAYER:
        last_step = "Of the cards that are left, play the lowest, with trumps last."
    else:
        last_step = f"{label(base)} chooses among the moves that are left."
    steps = [
        "At each move, go down the lines that apply.",
        "A “do” line leaves you only the cards that fit all of it; skip it if none does.",
        "A “don't” line rules cards out, even if you must then pass or take.",
        "But skip it if it forbids all your leads, or all the cards that a “do” line has left you.",
        last_step,
    ]
    if has_bold_lines:
        steps.append("Learn what is in bold first, since it gives half of the gain or more.")
    return " ".join(steps)


def _heading_of(line: str) -> str:
    phases = read_line(line).phases
    if Phase.DEFEND not in phases:
        return "When you attack"
    return "When you defend" if len(phases) == 1 else "When you attack or defend"


def _lines_of(rows: Sequence[Json], first_to_learn: Sequence[int]) -> list[CardLine]:
    lines = []
    last_heading = ""
    for number, row in enumerate(rows, 1):
        heading = _heading_of(row["text"])
        lines.append(CardLine(row["sentence"], number in first_to_learn, "" if heading == last_heading else heading))
        last_heading = heading
    return lines


def card_of(data: Json, rules: Rules, side: str, has_partners: bool) -> Card | None:
    """`has_partners` says whether the side is a team of which only the first member follows the lines."""
    sentences = [line["sentence"] for line in data["lines"]]
    if not sentences:
        return None
    first_to_learn = lines_to_learn_first(data["by_lines"])
    if len(first_to_learn) == len(sentences):
        first_to_learn = []
    return Card(
        title=_title(rules, data),
        gain=_gain(data, rules, side, has_partners),
        how_to_use=_how_to_use(data["base"], bool(first_to_learn)),
        lines=_lines_of(data["lines"], first_to_learn),
        terms=terms_in(sentences, rules),
    )
