"""Idle rule options: those that cannot change a game, given the other options and whether matches are played."""

from durak_sim.rules import Rules

MATCH_OPTIONS = ("target", "rounds", "next_lead", "level")
TEAM_OPTIONS = ("stand_in", "last_places")
TRANSFER_OPTIONS = ("show_trump", "opening_transfer")
PENALTY_OPTIONS = ("penalties", "last_places")  # the score of a single round does not depend on them


def why_idle(option: str, rules: Rules, matches: bool) -> str:
    """Why an option has no effect, as the words that follow its name in a sentence. Returns "" if it has an effect."""
    if option in MATCH_OPTIONS and not matches:
        return "counts only in matches"
    if option == "target" and rules.rounds:
        return "does not end a match of a fixed number of rounds"
    if option in TEAM_OPTIONS and not rules.teams:
        return "needs teams"
    if option in TRANSFER_OPTIONS and not rules.transfer:
        return "needs transfer=true"
    if option == "opening" and not _treats_the_opening_apart(rules):
        return "needs an opening_limit, or transfers that are barred by opening_transfer=false"
    if option == "throwers" and rules.players == 2:
        return "needs more than two players"
    return ""


def _treats_the_opening_apart(rules: Rules) -> bool:
    bars_transfers = rules.transfer and not rules.opening_transfer
    return bool(rules.opening_limit) or bars_transfers


def why_it_changes_no_score(option: str, rules: Rules, matches: bool) -> str:
    """Like `why_idle`, for a study that reports only scores and no penalty points."""
    if reason := why_idle(option, rules, matches):
        return reason
    if option in PENALTY_OPTIONS and not matches:
        return "changes the penalty points, and so the score only in matches"
    return ""
