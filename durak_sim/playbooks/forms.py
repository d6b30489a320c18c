"""The ways in which people type a line. Each is declared here once, as a pattern with what it stands for.

Only unambiguous forms are here, and the manual lists them. Guesses are in `corrections.py`, and are only offered
in a message. Add no more forms: each new form has brought a misreading with it.
"""

from durak_sim.playbooks.word import LOWEST_RANK

PHASE_FORMS = {
    "lead": "lead|leading|open",
    "set": "set|add to (?:the|your) lead",
    "throw": "(?:throw|throwing|toss|tossing)(?:[ _]in)?",
    "pile": "(?:pile|piling)(?:[ _]on)?",
    "defend": "defend|defending|defence|defense|beat|beating|cover",
    "attack": "attack|attacking",
}
PREFER = "prefer|play|use|choose|spend|waste|give|dump|shed"
AVOID = "avoid|keep|save|hold back|hold on to|hold onto|hold|hoard"
DENIAL = "never|don'?t|do not"
MOVES = {"take": "take(?: the (?:cards|table|attack))?|pick up(?: the cards)?", "pass": "pass", "transfer": "transfer"}
# Endings, such as "if you can", that add nothing to `prefer` (the key True) or to `avoid` (the key False).
IDLE_ENDS = {
    True: r"(?:if|when|whenever) (?:(?:you|i) (?:can|have (?:them|one))|possible)|first|straight away",
    False: r"unless (?:(?:you|i) (?:must|have to)|forced|necessary)|if (?:(?:you|i) can|possible)",
}
# The endgame begins when the stock is empty.
STAGE_FORMS = {
    "(?:in|during) the (?:end ?game|end_game)": "if stock == 0",
    "(?:for|until|till) the (?:end ?game|end_game)": "until stock == 0",
}
LINKS = "if|when|while|once|as long as|until|unless"

RANK_NAMES = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king", "ace")
RANKS_BY_NAME = {name: rank for rank, name in enumerate(RANK_NAMES, LOWEST_RANK)}
COURT_NAMES = ("jack", "queen", "king", "ace")
PIP_RANKS = {name: rank for name, rank in RANKS_BY_NAME.items() if name not in COURT_NAMES}
NUMBERS = {"no": 0, "zero": 0, "one": 1} | PIP_RANKS

# Patterns in a description, each with its replacement. Text that is neither listed nor a playbook word is refused.
CARD_FORMS = {
    r"\b(?:breaking|splitting)(?: up)? (?=(?:a )?pairs?\b)": "",
    r"\b(?:three of a kind|triples?)\b": "copies >= 3",
    r"\bfour of a kind\b": "copies == 4",
    r"\b(?:last|only) cards? (?:of|in) (?:a|its) suit\b": "suit_length == 1",
    r"\bcheapest(?: card)? (?:that (?:beats it|works)|(?:you|i) can play)\b": "dearer_by == 0",
    r"\branks?(?: that)? (?:your |my )?partner (?:picked up|took|is known to hold)\b": "partner_has_rank",
    r"\branks?(?: that)? (?:they|(?:your |my |the )?(?:rival|opponent)) picked up\b": "rival_has_rank",
    r"\branks?(?: that)? (?:they|(?:your |my |the )?(?:rival|opponent)) took\b": "taken_rank",
    r"\b(?:that )?(?:they|(?:your |my |the )?(?:rival|opponent)) (?:can'?t|cannot) beat\b": "unbeatable",
    r"\b(?:non|not a)[ _]?trumps?\b": "plain",
    r"\btrumps\b": "trump",
    r"\bpairs?\b": "paired",
    r"\b(?:singles|unpaired)\b": "single",
    r"\b(?:from|of|in) (?:your |my |the )?longest(?: plain |_)suit\b": "longest_suit",
    r"\b(?:ranks? )?(?:that (?:is|are) )?(?:already )?on(?: the |_)table\b": "on_table",
    r"(?<![<>=] )(?<![<>=])\b(?:an?|the|your|my|any)\b(?=\s+\w)(?! (?:and|or)\b)": "",
    r"\bcards?\b": "",
}
SIGN_FORMS = {
    "at least|no fewer than|no less than": ">=",
    "at most|no more than|up to": "<=",
    "more than|greater than|higher than|over(?= \\d)|above": ">",
    "fewer than|less than|lower than|under|below": "<",
    "exactly|(?:only|just)(?= (?:one|1) card)": "==",
}
HOLDERS = {"you|i": "my", "(?:your |my )?partner": "partner", "(?:your |my |the )?(?:rival|opponent)": "rival"}
# Patterns in a condition, each with its replacement.
POSITION_FORMS = {
    r"\b(?:the )?(?:stock|deck|talon) (?:is )?(?:not empty|isn't empty|lasts|remains|has cards)\b": "stock > 0",
    r"\b(?:the )?(?:stock|deck|talon) (?:is )?(?:empty|gone|out|runs out|has run out)\b": "stock == 0",
    r"\b(?:the )?(?:stock|deck|talon)\b": "stock",
    r"\bthe table\b": "table",
    r"\b(?:you|i) (?:only have trumps|have only[ _]trumps)(?: left)?\b": "my_plain_cards == 0",
    r"\bonly trumps\b": "only_trumps",
    r"\b(?:you|i) have a trump\b": "my_trumps > 0",
    r"\bno plain card (?:works|beats it|can be played)\b": "only_trumps",
}
