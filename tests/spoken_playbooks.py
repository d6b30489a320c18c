"""A reader of the sentences that we print for lines. It knows English and the table, and nothing of the line.

A sentence is read in every way that these phrases allow, and each reading is a function that says which moves are kept.
"""

import itertools
import operator
import re
from functools import cache

from plain_playbooks import MEANINGS, cards, ranks

from durak_sim import Phase

RANKS = {"jack": 11, "queen": 12, "king": 13, "ace": 14} | {str(number): number for number in range(2, 11)}
A_RANK = rf"an? ({'|'.join(RANKS)})"
COMPARISONS = {
    "more or fewer than": operator.ne,
    "fewer than": operator.lt,
    "at most": operator.le,
    "exactly": operator.eq,
    "at least": operator.ge,
    "more than": operator.gt,
}
RELATIONS = {
    ("fewer", "than"): operator.lt,
    ("no more", "than"): operator.le,
    ("as many", "as"): operator.eq,
    ("more", "than"): operator.gt,
    ("at least as many", "as"): operator.ge,
    ("more or fewer", "than"): operator.ne,
}


def known(name):
    """What the manual's table of words says of this one. Where it is about the position, the card has no say."""
    meaning = MEANINGS[name]
    return meaning if meaning.__code__.co_argcount == 2 else lambda seat, card: meaning(seat)


def no(fact):
    return lambda seat, card: not fact(seat, card)


def of_a_new_rank(seat, card):
    """The cards that they could hold of its rank, if that is not on the table."""
    return {one for one in seat.maybe_theirs if one.rank == card.rank and card.rank not in ranks(seat.table)}


def brings_a_rank(seat, card):
    return bool(of_a_new_rank(seat, card))


def brings_a_winner(seat, card):
    return any(not seat.answers(one, seat.hand - {card}) for one in of_a_new_rank(seat, card))


def brings_a_winner_in_suit(seat, card):
    return any(not seat.higher(one, seat.hand) for one in of_a_new_rank(seat, card))


def brings_least(seat, card):
    return seat.has_least(card, lambda one: len(of_a_new_rank(seat, one)))


def in_defence(fact):
    """Only a defender is thrown in on, so these phrases are not for an attack."""

    def checked(seat, card):
        assert seat.defends, "a phrase about being thrown in on is said of an attack"
        return fact(seat, card)

    return checked


def has_no_answer_or_an_unmatched_one(seat, card):
    answers = seat.answers(card, seat.maybe_theirs)
    return not answers or any(one.rank not in ranks(seat.hand - {card}) for one in answers)


# Each fact with its wordings where it is true and where it is false, as a statement or as what follows "a card".
FACTS = [
    (known("trump"), "it is a trump", "it is a plain card"),
    (known("cheap"), "it is cheap", "it is dear"),
    (known("wastes_trump"), "it wastes a trump|that wastes a trump", "it wastes no trump|that wastes no trump"),
    (
        known("suit_on_table"),
        "its suit is on the table|of a suit on the table",
        "its suit is not on the table|of a suit that is not on the table",
    ),
    (
        known("taken_rank"),
        "they took a card of its rank|of a rank that they took",
        "they took no card of its rank|of a rank that they did not take",
    ),
    (
        known("taken_beater"),
        "they took a higher card of its suit|lower than a card of its suit that they took",
        "they took no higher card of its suit|higher than any card of its suit that they took",
    ),
    (
        known("taken_answer"),
        "they took a card that beats it|that they can beat with a card that they took",
        "they took no card that beats it|that they cannot beat with a card that they took",
    ),
    (known("cheapest"), "it is your cheapest card", "it is not your cheapest card|other than your cheapest card"),
    (known("dearest"), "it is your dearest card", "it is not your dearest card|other than your dearest card"),
    (known("paired"), "it is one of a pair|from a pair", "it is your only card of its rank|it has no pair"),
    (
        known("plain_pair"),
        "it is one of a pair of plain cards|from a plain pair",
        "it is not one of a pair of plain cards|it is not from a plain pair",
    ),
    (
        known("longest_suit"),
        "it is of your longest plain suit|from your longest plain suit",
        "it is not of your longest plain suit|from outside your longest plain suit",
    ),
    (
        known("top_of_suit"),
        "it is your highest (card )?of its suit",
        "you hold a higher card of its suit|it is not your highest of its suit",
    ),
    (
        known("on_table"),
        "its rank is on the table|of a rank on the table",
        "its rank is not on the table|of a new rank",
    ),
    (known("beatable"), "they could beat it|that they could beat", "they cannot beat it|that they cannot beat"),
    (
        known("beatable_in_suit"),
        "(that )?they could beat (it )?in its suit",
        "(that )?they cannot beat (it )?in its suit",
    ),
    (
        known("known_beater"),
        "they are known to hold a higher card of its suit|that you know they can beat in its suit",
        "they are not known to hold a higher card of its suit|higher than any card of its suit that you know they hold",
    ),
    (
        known("surely_beaten"),
        "they are known to hold a card that beats it|that you know they can beat",
        "they are not known to hold a card that beats it|that they cannot beat with a card that you know they hold",
    ),
    (
        known("hardest"),
        "it is the cheap card that is hardest to beat",
        "(it is not|other than) the cheap card that is hardest to beat",
    ),
    (
        no(has_no_answer_or_an_unmatched_one),
        "it has answers, (on all of which you could throw in|all of which you can match)",
        "it has no answer, or one on which you could not throw in|with no answer or one that you cannot match",
    ),
    (
        known("covered_in_suit"),
        "you could throw in on every answer in its suit|whose every answer in its suit you can match",
        "you could not throw in on every answer to it in its suit|with an answer in its suit that you cannot match",
    ),
    (
        known("live_rank"),
        "they could hold its rank|of a rank that they could hold",
        "they cannot hold its rank|of a rank that they cannot hold",
    ),
    (
        known("rival_has_rank"),
        "they are known to hold its rank|of a rank that you know they hold",
        "they are not known to hold its rank|of a rank that they are not known to hold",
    ),
    (
        known("partner_has_rank"),
        "your partner is known to hold its rank|of a rank that you know your partner holds",
        "your partner is not known to hold its rank|of a rank that your partner is not known to hold",
    ),
    (in_defence(known("inviting")), "it lets them throw in a new (rank|card)", "it lets them throw in nothing new"),
    (
        in_defence(known("quietest")),
        "it is the cheap card (whose rank helps them least|that lets them throw in least)",
        "it is not the cheap card whose rank helps them least|other than the cheap card that lets them throw in least",
    ),
    (
        in_defence(known("risky")),
        "it lets them throw in a card that you cannot beat|it invites one you cannot beat",
        "it lets them throw in nothing new that you cannot beat|it invites nothing you cannot beat",
    ),
    (
        in_defence(known("risky_in_suit")),
        "it (lets them throw in a card that|invites one) you cannot beat in its suit",
        "it (lets them throw in nothing new that|invites nothing) you cannot beat in its suit",
    ),
    (brings_a_rank, "it brings a new rank that they could hold", "it brings no new rank that they could hold"),
    (
        brings_least,
        "it is the cheap card that is least likely to bring a new rank of theirs",
        "(it is not|other than) the cheap card that is least likely to bring a new rank of theirs",
    ),
    *(
        (fact, *(f"it brings {some} new rank in which they could hold a card that {end}" for some in ("a", "no")))
        for fact, end in (
            (brings_a_winner, "you cannot beat"),
            (brings_a_winner_in_suit, "you cannot beat in its suit"),
        )
    ),
    (lambda seat, card: known("dearer_by")(seat, card) <= 0, "as cheap as your cheapest play", "$^"),
    (
        lambda seat, card: card.rank == MEANINGS["attack_rank"](seat),
        "it has the rank of the card to beat|of the rank of the card to beat",
        "it does not have the rank of the card to beat",
    ),
]
FACTS_OF_THE_POSITION = [
    (known("stock"), "the stock lasts", "the stock is empty"),
    (known("stock_after"), "$^", "the stock will be empty after this bout"),
    (known("table_cards"), "$^", "the table is empty"),
    (known("room"), "$^", "no card can be added to the attack"),
    (known("team_lead"), "the points are not level", "the points are level"),
    (lambda seat, _: MEANINGS["team_lead"](seat) > 0, "your side is ahead", "your side is not ahead"),
    (lambda seat, _: MEANINGS["team_lead"](seat) < 0, "your side is behind", "your side is not behind"),
    (lambda seat, _: MEANINGS["rival_cards"](seat) == 1, "your rival is down to one card", "$^"),
    (lambda seat, _: MEANINGS["my_weak_ranks"](seat) <= 1, "at most one of your ranks has no unbeatable card", "$^"),
    (known("my_weak_ranks"), "$^", "all your ranks have an unbeatable card"),
    (known("trump_attack"), "you are attacked with a trump", "you are not attacked with a trump"),
    (known("only_trumps"), "you can play only trumps", "you can play a plain card"),
    (known("could_throw_in"), "they could hold a rank on the table", "they hold no rank on the table"),
    (
        known("will_throw_in"),
        "they are known to hold a rank on the table",
        "they are not known to hold a rank on the table",
    ),
    (
        known("lost_anyway"),
        "an attack that you cannot beat is waiting, or known to be coming",
        "no attack that you cannot beat is known to be coming",
    ),
    (known("top_trump"), "you hold the highest trump that is left", "you do not hold the highest trump that is left"),
    (known("attacker"), "you are the attacker", "you are not the attacker"),
]
FACTS_OF_A_MOVE = {"pass": "the pass", "transfer": "laid as a transfer", "show": "shown to transfer"}
# Each number with what it counts, and its wordings. {} is the amount.
NUMBERS = [
    (known("dearer_by"), "rank", "it is {} above the cheapest card that you can play|{} above your cheapest play"),
    (known("copies"), "card", "you hold {} of its rank|of a rank in which you hold {}"),
    (known("suit_length"), "card", "you hold {} of its suit|from a suit in which you hold {}"),
    (known("beaters"), "higher card", "they could hold {} of its suit|that {} of its suit could beat"),
    (in_defence(known("invites")), "new card", "it lets them throw in {}"),
    (lambda seat, card: len(of_a_new_rank(seat, card)), "new card", "it brings {} that they could hold"),
]
NUMBERS_OF_THE_POSITION = [
    (known("stock"), "card", "the stock has {}"),
    (known("stock_after"), "card", "the stock will have {} after this bout"),
    (known("my_cards"), "card", "you hold {}"),
    (known("my_trumps"), "trump", "you hold {}"),
    (known("my_plain_cards"), "plain card", "you hold {}"),
    (known("my_ranks"), "rank", "you hold {}"),
    (known("my_weak_ranks"), "rank", "you hold {} of which they could beat every card"),
    (known("rival_cards"), "card", "your rival holds {}"),
    (known("rival_trumps"), "trump", "you know of {} that they hold"),
    (known("partner_cards"), "card", "your partner holds {}"),
    (known("other_rival_cards"), "card", "the other opponents hold {}"),
    (known("players_left"), "player", "the round has {} left in it"),
    (known("other_trumps"), "trump", "the stock and the other hands have {}"),
    (known("table_cards"), "card", "the table has {}"),
    (known("table_trumps"), "trump", "the table has {}"),
    (known("table_high_cards"), "high card", "the table has {}"),
    (known("room"), "card", "the attack has room for {}"),
    (known("my_points"), "penalty point", "you have {}"),
    (known("rival_points"), "penalty point", "the opponent with the most has {}"),
    (known("partner_points"), "penalty point", "your partner has {}"),
    (known("team_lead"), "penalty point", "your side is ahead by {}"),
    (lambda seat, _: -MEANINGS["team_lead"](seat), "penalty point", "your side is behind by {}"),
]
VERBS = {
    "lead": {Phase.LEAD},
    "add": {Phase.SET},
    "throw in": {Phase.THROW},
    "pile on": {Phase.PILE},
    "defend with": {Phase.DEFEND},
    "attack with": set(Phase) - {Phase.DEFEND},
}
PASSES = {
    "add nothing to your lead": Phase.SET,
    "throw in nothing": Phase.THROW,
    "pile on nothing": Phase.PILE,
    "take the cards": Phase.DEFEND,
}


def _amount(text, unit):
    """The test of a number that these words make, or None."""
    if text in (f"no {unit}", f"no {unit}s"):
        return lambda number: number == 0
    if text == f"a {unit}":
        return lambda number: number >= 1
    if found := re.fullmatch(rf"(\d+) to (\d+) {unit}s", text):
        return lambda number: int(found[1]) <= number <= int(found[2])
    if found := re.fullmatch(rf"({'|'.join(COMPARISONS)}) (\d+) {unit}s?", text):
        return lambda number: COMPARISONS[found[1]](number, int(found[2]))
    return None


def _rank_amount(text):
    forms = {"below {}": operator.lt, "{} or lower": operator.le, "{}": operator.eq, "not {}": operator.ne}
    forms |= {"{} or higher": operator.ge, "above {}": operator.gt}
    for form, compare in forms.items():
        if found := re.fullmatch(form.format(A_RANK), text):
            return lambda rank, seat: compare(rank, RANKS[found[1]])
        if text == form.format("the card to beat"):
            return lambda rank, seat: compare(rank, MEANINGS["attack_rank"](seat))
    return None


def _other_numbers(text, unit):
    """The numbers of the position that these words name, after "than" or "as"."""
    for number, own_unit, wording in NUMBERS_OF_THE_POSITION:
        whole = wording.format(f"{own_unit}s")
        if text in (whole, whole.removesuffix(f" holds {unit}s")):
            yield number


def _claims_on(number, unit, wordings, text):
    for wording in wordings.split("|"):
        found = re.fullmatch(wording.format("(.+)"), text)
        if found and (test := _amount(found[1], unit)):
            yield lambda seat, card, test=test: test(number(seat, card))
        for (amount, link), compare in RELATIONS.items():
            start = wording.format(f"{amount} {unit}s") + f" {link} "
            for other in _other_numbers(text.removeprefix(start), unit) if text.startswith(start) else ():
                yield lambda seat, card, compare=compare, other=other: compare(number(seat, card), other(seat, card))


def _facts_in(text, facts, numbers):
    for fact, where_true, where_false in facts:
        yield from [fact] if re.fullmatch(where_true, text) else []
        yield from [no(fact)] if re.fullmatch(where_false, text) else []
    for number, unit, wordings in numbers:
        yield from _claims_on(number, unit, wordings, text)


def _on_a_card(text):
    yield from _facts_in(text, FACTS, NUMBERS)
    if text.startswith("it is ") and (test := _rank_amount(text.removeprefix("it is "))):
        yield lambda seat, card: test(card.rank, seat)
    if near := re.fullmatch(r"within (\d+) ranks? of your cheapest play", text):
        yield lambda seat, card: known("dearer_by")(seat, card) <= int(near[1])
    if brings := re.fullmatch("it brings (a|no) new rank (of which they could hold .*)", text):
        count = lambda seat, card: len(of_a_new_rank(seat, card))  # noqa: E731
        for claim in _claims_on(count, "card", "of which they could hold {}", brings[2]):

            def is_such(seat, card, claim=claim):
                return card.rank not in ranks(seat.table) and claim(seat, card)

            yield is_such if brings[1] == "a" else no(is_such)


def _on_the_position(text):
    yield from _facts_in(text, FACTS_OF_THE_POSITION, NUMBERS_OF_THE_POSITION)
    if text.startswith("the card to beat is ") and (test := _rank_amount(text.removeprefix("the card to beat is "))):
        yield lambda seat, _: test(sum(ranks(cards(seat.view.to_beat))), seat)
    if re.match("your side is not (ahead|behind) by", text):
        yield from map(no, _on_the_position(text.replace(" not ", " ", 1)))


def _simple(text):
    """Each is a test of a seat and a move. The pass has no card, so nothing that is said of a card is true of it."""
    for text in {text, re.sub("^(that )?(?=is |has |lets |invites |brings )", "it ", text)}:  # noqa: B020
        for fact in _on_a_card(text):
            yield lambda seat, move, fact=fact: bool(move and fact(seat, move[1]))
        for fact in _on_the_position(text):
            yield lambda seat, move, fact=fact: bool(fact(seat, None))
        for verb, words in FACTS_OF_A_MOVE.items():
            if text == f"it is {words}":
                yield lambda seat, move, verb=verb: (move[0] if move else "pass") == verb
            if text == f"it is not {words}":
                yield lambda seat, move, verb=verb: bool(move) and move[0] != verb


def _splits(text, separator):
    """The ways to cut the text in two at a separator that is outside all brackets."""
    for found in re.finditer(separator, text):
        before = text[: found.start()]
        if before.count("(") == before.count(")"):
            yield before, text[found.end() :]


@cache
def _tests_in(text, link=None):
    """`link` is that of the list which the text ends, since a list has only one."""
    found = list(_simple(text))
    if text.startswith("(") and text.endswith(")"):
        found += _tests_in(text[1:-1])
    for own, separator, combine in (("and", " and |, ", all), ("or", " or ", any)):
        for first, rest in _splits(text, separator) if link in (None, own) else ():
            for pair in itertools.product(_tests_in(first, "alone"), _tests_in(rest, own)):
                found.append(lambda seat, move, pair=pair, combine=combine: combine(one(seat, move) for one in pair))
    return found


def _kinds_in(text):
    """For a phrase such as "a plain card from a pair": its extreme, whether it is about any move, and its tests."""
    text = re.sub("^the (\\w+) of trumps$", r"a trump that is a \1", text)
    assert not re.match(rf"{A_RANK} or (higher|lower) and that", text)
    text = re.sub(rf"^({A_RANK} or (higher|lower)) that", r"\1 and that", text)
    text = re.sub(rf"^({A_RANK} or (higher|lower))", r"a card that is \1", text)
    text = re.sub("^(your (?:cheapest|dearest) card|the cheap card .*)$", r"a card that is \1", text)
    start = r"(?:a |your (highest|lowest) (playable )?)?((?:cheap |dear )*)(card|plain card|trump|move)s?"
    if not (found := re.fullmatch(rf"{start}(?:(?: if |, counting a card only if | )(.+))?", text)):
        return
    extreme, playable, adjectives, noun, rest = found.groups()
    said = [f"it is {word}" for word in adjectives.split()] + ([] if noun in ("card", "move") else [f"it is a {noun}"])
    choices = [*map(_tests_in, said), *([_tests_in(rest)] if rest else [])]
    for tests in itertools.product(*choices):
        yield extreme, bool(playable), noun == "move", tests


def _picker(extreme, playable, is_any_move, tests):
    def picked(seat, moves):
        fitting = [move for move in moves if (move or is_any_move) and all(test(seat, move) for test in tests)]
        if not extreme:
            return fitting
        in_hand = [("attack", card) for card in seat.hand if all(test(seat, ("attack", card)) for test in tests)]
        among = [move[1].rank for move in (fitting if playable else in_hand)]
        return [move for move in fitting if move[1].rank == (max if extreme == "highest" else min)(among)]

    return picked


def _only(verb):
    return lambda seat, moves: [move for move in moves if (move[0] if move else "pass") == verb]


def _deeds_in(text):
    """Each is the phases, whether it says to do so or not to, and a function that picks the moves."""
    if all(part in PASSES for part in text.split(", and ")):
        yield {PASSES[part] for part in text.split(", and ")}, True, _only("pass")
    if text == "don't take unless you must":
        yield {Phase.DEFEND}, False, _only("pass")
    for words, verb in (("transfer", "transfer"), ("show the trump to transfer", "show")):
        if text in (f"{words} if you can", f"don't {words}"):
            yield {Phase.DEFEND}, not text.startswith("don't"), _only(verb)
    verb = "|".join(VERBS)
    if found := re.fullmatch(rf"(don't )?((?:(?:{verb})(?:, | or ))*(?:{verb})) (.*?)(?:; take if need be)?", text):
        phases = set().union(*(VERBS[one] for one in re.split(", | or ", found[2])))
        if found[3] == "a card whenever you can":
            yield phases, False, _only("pass")
        for kind in _kinds_in(found[3]):
            yield phases, not found[1], _picker(*kind)


def _keeper(condition, deeds):
    def kept(seat, moves):
        for phases, is_advised, picker in deeds:
            if seat.view.phase in phases and condition(seat, None):
                picked = picker(seat, moves)
                return [move for move in moves if (move in picked) == is_advised] or moves
        return moves

    return kept


def readings_of(sentence):
    """Each takes a Seat and its moves, and gives those that the sentence leaves. It gives way if that is none."""
    text = sentence[0].lower() + sentence[1:].removesuffix(".")
    ways = [(lambda seat, move: True, text)]
    if re.match("(if|while) ", text):
        halves = _splits(text.partition(" ")[2], ", ")
        ways = [(condition, rest) for start, rest in halves for condition in _tests_in(start)]
    return [
        _keeper(condition, deeds)
        for condition, rest in ways
        for deeds in itertools.product(*(list(_deeds_in(part)) for part in rest.split("; and ")))
    ]
