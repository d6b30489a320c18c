"""Working out who laid each card of a bout."""

from durak_sim.common.errors import InputError
from durak_sim.game.cardsets import beaters, same_rank
from durak_sim.game.notation import Card
from durak_sim.game.state import GameState
from durak_sim.records.ordering import Play
from durak_sim.records.positions import check_cards, pass_roles_on
from durak_sim.records.transcript.bout_line import BoutLine, Laid, card_face
from durak_sim.records.transcript.guessed_deal import GuessedDeal
from durak_sim.records.transcript.text import YOU
from durak_sim.rules import Rules


def hand_out_plays(deal: GuessedDeal, bout: BoutLine) -> list[Play]:
    """Puts each card of a bout into the hand of the seat that played it. Returns the plays in the order written.

    A card that is left unbeaten means that the defender took, unless the line ends with a question.
    """
    for group in bout.together:
        _check_group(deal.rules, bout, group)
    check_cards(deal.rules, {"this bout": _table_cards(bout), "the cards that you drew": bout.drawn})

    roles = deal.game.copy()  # only its attacker and defender are used, which change with each transfer
    attacks = _hand_out_attacks(deal, bout, roles)
    plays = _hand_out_defences(deal, bout, attacks, roles.defender)
    if bout.says_take and not bout.has_unbeaten_card:
        raise InputError("it says take, but every card is beaten.")
    is_still_defending = bout.asks_for_advice and not bout.says_take
    if bout.has_unbeaten_card and not is_still_defending:
        plays.append(Play(roles.defender, "take"))
    return plays


def _check_group(rules: Rules, bout: BoutLine, group: range) -> None:
    """Refuses cards in brackets that cannot have been laid together."""
    if len(group) < 2:
        return
    first, *others = bout.laid[group.start : group.stop]
    if first.verb == "transfer":
        raise _double_transfer(first.card, others[0].card)
    is_lead = group.start == 0
    if not is_lead:
        return
    if rules.lead != "set":
        raise InputError("a lead of several cards needs lead=set in the line of the rules, or rules: online.")
    for other in others:
        if not other.card & same_rank(first.card):
            raise InputError(
                f"{card_face(other.card)} cannot be led with {card_face(first.card)}, as their ranks differ."
            )


def _double_transfer(first: Card, second: Card) -> InputError:
    return InputError(
        f"a transfer of two cards at once, such as {card_face(first)} and {card_face(second)}, is not modelled. "
        f"Write the second as a card that was thrown in: >{card_face(first)} {card_face(second)}"
    )


def _table_cards(bout: BoutLine) -> list[Card]:
    """The cards that came onto the table. A trump that is shown does not, and may still be played."""
    cards = []
    for laid in bout.laid:
        if laid.verb != "show":
            cards.append(laid.card)
        if laid.defence:
            cards.append(laid.defence)
    return cards


def _check_laid(rules: Rules, laid: Laid) -> None:
    check_cards(rules, {"this bout": [laid.card]})
    if laid.verb == "transfer" and not rules.transfer:
        raise _needs_options(laid.card, "transfer=true")
    if laid.verb == "show" and not (rules.transfer and rules.show_trump):
        raise _needs_options(laid.card, "transfer=true, show_trump=true")
    if laid.seat is not None and laid.seat >= rules.players:
        raise InputError(f"there is no seat {laid.seat}: the seats are 0 to {rules.players - 1}.")


def _needs_options(card: Card, options: str) -> InputError:
    return InputError(f"{card_face(card)} passes the attack on, which needs {options} in the line of the rules.")


def _hand_out_attacks(deal: GuessedDeal, bout: BoutLine, roles: GameState) -> list[Play]:
    """Puts each card that attacks, transfers or is shown into its player's hand, and returns those plays.

    At each transfer or show, the attacker and the defender of `roles` are changed in place.
    """
    attacks: list[Play] = []
    for laid in bout.laid:
        _check_laid(deal.rules, laid)
        holder = deal.certain_holder(laid.card)
        follows_transfer = bool(attacks) and attacks[-1].verb != "attack"  # or a show
        if laid.verb == "attack":
            seat = _thrower(laid, holder, roles)
        elif follows_transfer and roles.attacker in (laid.seat, holder):
            # The seat that has just transferred, and so attacks now, adds another card of that rank.
            seat = roles.attacker
        else:
            # After a transfer to the writer, only the writer can transfer again. A card that the writer does not hold
            # must have come with the one before it.
            is_not_yours_to_play = roles.defender == YOU and holder != YOU
            if is_not_yours_to_play and attacks and attacks[-1].verb == "transfer":
                raise _double_transfer(attacks[-1].card, laid.card)
            seat = roles.defender
            pass_roles_on(roles.array)
        deal.give(seat, laid.card)
        attacks.append(Play(seat, laid.verb, laid.card))
    return attacks


def _thrower(laid: Laid, holder: int | None, roles: GameState) -> int:
    """Who laid an attack card: the written seat, else its known holder unless that defends, else the attacker."""
    if laid.seat is not None:
        return laid.seat
    if holder is not None and holder != roles.defender:
        return holder
    return roles.attacker


def _hand_out_defences(deal: GuessedDeal, bout: BoutLine, attacks: list[Play], defender: int) -> list[Play]:
    """Puts the defence cards into the defender's hand. Returns the attacks, each followed by its defence, if any.

    Cards that were laid together are answered after the last of them.
    """
    plays = []
    answers = []
    for place, (attack, laid) in enumerate(zip(attacks, bout.laid, strict=True)):
        plays.append(attack)
        if laid.defence:
            if not laid.defence & beaters(laid.card, deal.game.trumps):
                raise InputError(f"{card_face(laid.defence)} does not beat {card_face(laid.card)}.")
            deal.give(defender, laid.defence)
            answers.append(Play(defender, "beat", laid.defence, target=laid.card))
        is_laid_with_next = any(place in group and place + 1 in group for group in bout.together)
        if not is_laid_with_next:
            plays += answers
            answers = []
    return plays
