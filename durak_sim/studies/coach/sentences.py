"""The sentences of `coach`, and the names and titles that it gives to games."""

from collections import Counter
from collections.abc import Mapping, Sequence

from durak_sim.common.wording import joined, label, plural
from durak_sim.records.unfinished import PERSON
from durak_sim.report.text import in_pp
from durak_sim.stats.estimates import Estimate
from durak_sim.studies.coach.games import CoachedGame, CoachedMatch
from durak_sim.studies.judged import NOT_IN_THE_MARGINS

# The scores that have a word of their own. An unfinished game has None.
WON = 1
LEVEL = 0.5
LOST = 0


def _outcome_in_words(score: float | None) -> str:
    if score is None:
        return "unfinished"
    if score == WON:
        return "you won"
    if score == LOST:
        return "you lost"
    if score == LEVEL:
        return "level"
    return f"you scored {score:.0%}"


def names_of_games(games: Sequence[CoachedGame], matches: Sequence[CoachedMatch]) -> dict[CoachedGame, str]:
    """A name for each game, such as "Game 2".

    It includes the file if there are several files, and the match, round and points if the game is part of a match.
    """
    files = {game.file for game in games}
    names = {}
    for game in games:
        if len(files) == 1:
            names[game] = f"Game {game.number}"
        else:
            names[game] = f"{label(game.file)}, game {game.number}"
    for number, match in enumerate(matches, 1):
        for game in match.rounds:
            names[game] += f" (match {number}, round {game.record.round}) at {game.points_in_words}"
    return names


def titles_of_games(names: Mapping[CoachedGame, str], matches: Sequence[CoachedMatch]) -> dict[CoachedGame, str]:
    """Each game's name with its outcome. A round of a match has the outcome of the match."""
    outcomes = {game: _outcome_in_words(game.score) for game in names}
    for match in matches:
        outcome = _outcome_in_words(match.score)
        if match.score in (WON, LOST):
            outcome += " the match"
        for game in match.rounds:
            outcomes[game] = outcome

    titles = {}
    for game, name in names.items():
        titles[game] = f"{name}: {outcomes[game]}"
        if game.record.undone:
            titles[game] += ", with undo"
    return titles


def _how_one_ended(score: float | None, noun: str) -> str:
    if score is None:
        return f"The {noun} is unfinished."
    if score == LEVEL:
        return f"The {noun} ended level."
    outcome = _outcome_in_words(score).capitalize()
    if noun == "match":
        return f"{outcome} the match."
    return f"{outcome}."


def _how_they_ended(scores: Sequence[float | None], noun: str) -> str:
    """A sentence on how some games or matches ended. The `noun` is "game" or "match"."""
    if len(scores) == 1:
        return _how_one_ended(scores[0], noun)
    counts = Counter(scores)
    sentence = f"You won {counts[WON]} and lost {counts[LOST]} of {plural(len(scores), noun)}"
    others = []
    if counts[LEVEL]:
        others.append(f"{counts[LEVEL]} level")
    if counts[None]:
        others.append(f"{counts[None]} unfinished")
    if others:
        sentence += f", with {joined(others)}"
    return f"{sentence}."


def _what_a_loss_is_in(has_matches: bool, has_single_rounds: bool) -> str:
    """The end of the sentence on the error rate. It is empty if the rate mixes matches and single rounds."""
    if has_matches and has_single_rounds:
        return ""
    unit = "match" if has_matches else "round"
    return f", in your chance of winning the {unit}"


def finding(
    games: Sequence[CoachedGame], matches: Sequence[CoachedMatch], error_rate: Estimate, mistakes: int, choices: int
) -> str:
    """Who the player is, how their games ended, and what their mistakes cost."""
    sentences = []
    players = dict.fromkeys(game.player for game in games)
    names = [label(player) for player in players if player not in (None, PERSON)]
    if names:
        sentences.append(f"You are {joined(names)}.")

    single_rounds = [game for game in games if not game.record.in_match]
    if matches:
        sentences.append(_how_they_ended([match.score for match in matches], "match"))
    if single_rounds:
        sentences.append(_how_they_ended([game.score for game in single_rounds], "game"))

    if choices:
        made = plural(mistakes, "clear mistake") if mistakes else "no clear mistake"
        measure = _what_a_loss_is_in(has_matches=bool(matches), has_single_rounds=bool(single_rounds))
        sentences.append(
            f"You made {made} in {plural(choices, 'choice')}, and lost {in_pp(error_rate)} a choice{measure}."
        )
    else:
        sentences.append("You had no choice to make.")
    return " ".join(sentences)


def note_on_method(policy: str, *, has_matches: bool) -> str:
    unit = "match" if has_matches else "game"
    return (
        f"A percentage point (pp) is one {unit} won in a hundred. A move's score is what it comes to if "
        f"{label(policy)} plays on from there, with the hidden cards guessed, or is exact where the ending is solved. "
        f"{NOT_IN_THE_MARGINS} The words describe how the better move differs, and do not prove why it is better."
    )


def note_on_long_endings(choices: int, policy: str) -> str:
    return (
        f"In {plural(choices, 'choice')} everyone could count every card, but the ending was too long to solve, "
        f"so {label(policy)} played it out."
    )
