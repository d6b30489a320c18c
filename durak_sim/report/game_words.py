"""What the game is and what a score means, in sentences that are true of all the given rules."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from durak_sim.common.wording import plural
from durak_sim.records.frames import ORDINALS
from durak_sim.rules import Rules

NUMBER_WORDS = {2: "two", 3: "three", 4: "four", 5: "five", 6: "six", 7: "seven", 8: "eight"}


class GameWords(NamedTuple):
    name: str  # such as "Durak for two teams of two"
    summary: str  # how a game is won, and what a score is
    details: str  # the cards, and what each place costs


def _if_shared(all_rules: Sequence[Rules], words_for: Callable[[Rules], str], otherwise: str = "") -> str:
    """The words for these rules, if all have the same."""
    first, *others = dict.fromkeys(words_for(rules) for rules in all_rules)
    return otherwise if others else first


def _players(rules: Rules) -> str:
    if rules.teams:
        return f"two teams of {NUMBER_WORDS[rules.players // 2]}"
    return f"{NUMBER_WORDS[rules.players]} players"


def _kind_of_side(rules: Rules) -> str:
    return "team" if rules.teams else "player"


def _length_of_a_match(rules: Rules) -> str:
    if rules.rounds:
        return f"a match of {plural(rules.rounds, 'round')}"
    return f"rounds until any one player has {plural(rules.target, 'penalty point')} or more"


def _how_a_match_is_won(all_rules: Sequence[Rules]) -> str:
    length = _if_shared(all_rules, _length_of_a_match, "matches of several lengths")
    side = _if_shared(all_rules, _kind_of_side, "side")
    lowest = "lower" if all(rules.two_sided for rules in all_rules) else "lowest"
    total = "total" if "penalty point" in length else "total of penalty points"
    return f"{length}. The {side} with the {lowest} {total} wins the match"


def _how_a_round_is_won(all_rules: Sequence[Rules]) -> str:
    if not all(rules.two_sided for rules in all_rules):
        return "single rounds. The earlier one is out of cards the better, and the last is the fool"
    return f"single rounds, and the {_if_shared(all_rules, _kind_of_side, 'side')} that is left holding cards loses"


def meaning_of_a_score(all_rules: Sequence[Rules], *, matches: bool) -> str:
    is_played_on = matches and all(rules.level == "play-on" for rules in all_rules)
    if not all(rules.two_sided for rules in all_rules):
        do_worse = "end with more points" if matches else "go out later"
        score = f"A score is the share of a player's opponents who {do_worse}, with a tie as a half, so 50% is average."
        return f"A match that is level at the top is played on. {score}" if is_played_on else score
    if not matches:
        tie = "a draw" if any(rules.draws for rules in all_rules) else "a stalemate"
        return f"A score is the share of rounds won, with {tie} as a half."
    if is_played_on:
        return "A level match is played on, and a score is the share of matches won."
    return "A score is the share of matches won, with any level match as a half."


def _cards(rules: Rules) -> str:
    cards = f"The deck has {rules.deck} cards, and each player is dealt {rules.hand}."
    cards += " A defender may transfer the attack to the next player." if rules.transfer else " There are no transfers."
    return cards


def _without_a_stock(rules: Rules) -> str:
    if rules.players * rules.hand < rules.deck:
        return ""
    return f"All {rules.deck} cards are dealt, so there is no stock."


def _penalties(rules: Rules) -> str:
    *earlier, last = rules.penalties
    places = _either(ORDINALS[: len(earlier)])
    costs = plural(earlier[0], "penalty point")
    if len(earlier) > 1:
        costs = f"{_either([str(points) for points in earlier])} penalty points"
    sentence = f"In a round, going out {places} costs a player {costs}, and being left with cards costs {last}."
    if not rules.teams:
        return sentence
    if rules.last_places == "by-cards":
        return f"{sentence} Of partners who are left with cards, only the one with the most is last."
    team_size = rules.players // 2
    best_result = f"{sum(rules.penalties[:team_size])}:{team_size * last}"
    return f"{sentence} A whole team can be left with cards, so the teams' points in a round can be {best_result}."


def _either(choices: Sequence[str]) -> str:
    *others, last = choices
    return f"{', '.join(others)} or {last}" if others else last


def game_words(all_rules: Sequence[Rules], *, matches: bool) -> GameWords:
    players = _if_shared(all_rules, _players)
    name = f"Durak for {players}" if players else "Durak"
    subject = players.capitalize() if players else "The sides"
    winning = _how_a_match_is_won(all_rules) if matches else _how_a_round_is_won(all_rules)
    summary = [
        f"{subject} play {winning}.",
        meaning_of_a_score(all_rules, matches=matches),
        _if_shared(all_rules, _without_a_stock),
    ]
    details = [_if_shared(all_rules, _cards), _if_shared(all_rules, _penalties)]
    return GameWords(name, " ".join(filter(None, summary)), " ".join(filter(None, details)))
