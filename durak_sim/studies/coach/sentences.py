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

    It includes the file if there are several files, and the round if the game is part of a match.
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
            of_match = f" of match {number}" if len(matches) > 1 else ""
            names[game] += f" (round {game.record.round}{of_match})"
    return names


def titles_of_games(names: Mapping[CoachedGame, str], matches: Sequence[CoachedMatch]) -> dict[CoachedGame, str]:
    """Each game's name with its outcome. That of a match's round is its points and the score after it."""
    outcomes = {game: _outcome_in_words(game.score) for game in names}
    for match in matches:
        for game, (_, points, score) in zip(match.rounds, match.scoreboard.rows(), strict=True):
            outcomes[game] = f"{points}, in all {score}" if score else points

    titles = {}
    for game, name in names.items():
        titles[game] = f"{name}: {outcomes[game]}"
        if game.record.undone:
            titles[game] += ", with undo"
    return titles


def _how_a_round_ended(score: float | None) -> str:
    if score is None:
        return "The round is unfinished."
    if score == LEVEL:
        return "The round ended level."
    outcome = _outcome_in_words(score).capitalize()
    return f"{outcome} the round." if score in (WON, LOST) else f"{outcome} in the round."


def _how_they_ended(scores: Sequence[float | None], noun: str) -> str:
    """A sentence on how several rounds or matches ended."""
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
    return f" of your chance to win the {unit}"


def finding(
    games: Sequence[CoachedGame], matches: Sequence[CoachedMatch], error_rate: Estimate, mistakes: int, choices: int
) -> str:
    """Who the player is, how their games ended, and what their mistakes cost."""
    sentences = []
    players = dict.fromkeys(game.player for game in games)
    names = [label(player) for player in players if player not in (None, PERSON)]
    if names:
        sentences.append(f"You are the player{'s' if len(names) > 1 else ''} called {joined(names)}.")

    single_rounds = [game for game in games if not game.record.in_match]
    if len(matches) == 1:
        sentences.append(matches[0].scoreboard.result)
    elif matches:
        sentences.append(_how_they_ended([match.score for match in matches], "match"))
    if len(single_rounds) == 1:
        sentences.append(_how_a_round_ended(single_rounds[0].score))
    elif single_rounds:
        sentences.append(_how_they_ended([game.score for game in single_rounds], "single round"))

    if choices:
        made = plural(mistakes, "clear mistake") if mistakes else "no clear mistake"
        measure = _what_a_loss_is_in(has_matches=bool(matches), has_single_rounds=bool(single_rounds))
        sentences.append(f"You made {made} in {plural(choices, 'choice')}.")
        sentences.append(f"On average a choice cost you {in_pp(error_rate)}{measure}.")
    else:
        sentences.append("You had no choice to make.")
    return " ".join(sentences)


def note_on_method(policy: str, *, has_matches: bool) -> str:
    unit = "match" if has_matches else "round"
    return (
        f"A percentage point is one {unit} won in a hundred. A move's score is what it comes to if "
        f"{label(policy)} plays on from there, with the hidden cards guessed, or is exact where the ending is solved. "
        f"{NOT_IN_THE_MARGINS} The words describe how the better move differs, and do not prove why it is better."
    )


def note_on_long_endings(choices: int, policy: str) -> str:
    return (
        f"In {plural(choices, 'choice')} everyone could count every card, but the ending was too long to solve, "
        f"so {label(policy)} played it out."
    )
