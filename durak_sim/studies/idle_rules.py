"""The rule options that cannot change a game, given the other options and what is played."""

from durak_sim.rules import Rules

OF_MATCHES = ("target", "rounds", "next_lead", "level")
OF_POINTS = ("penalties", "last_places")  # a single round has its score without them


def why_idle(option: str, rules: Rules, matches: bool) -> str:
    """The end of a sentence that begins with the option's name, or nothing if the option can have an effect."""
    if option in OF_MATCHES and not matches:
        return "counts only in matches"
    if option == "target" and rules.rounds:
        return "does not end a match of a fixed number of rounds"
    if option in ("stand_in", "last_places") and not rules.teams:
        return "needs teams"
    if option in ("show_trump", "opening_transfer") and not rules.transfer:
        return "needs transfer=true"
    if option == "opening" and not rules.opening_limit and (rules.opening_transfer or not rules.transfer):
        return "needs an opening_limit, or transfers that are barred by opening_transfer=false"
    if option == "throwers" and rules.players == 2:
        return "needs more than two players"
    return ""


def why_it_changes_no_score(option: str, rules: Rules, matches: bool) -> str:
    """The same for a study that reports only scores."""
    if reason := why_idle(option, rules, matches):
        return reason
    return "changes the penalty points, and so the score only in matches" if option in OF_POINTS and not matches else ""
