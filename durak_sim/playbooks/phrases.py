"""A piece of a sentence, together with what the rest of the sentence must know of its grammar."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Phrase:
    text: str
    predicate: str = ""  # all that follows "it", if it starts with that word
    says_what_it_is: bool = False  # it starts with "it is"
    is_relative: bool = False  # it starts with "that" or "whose"
    has_a_link: bool = False  # it has an "and" or an "or" that no further "is" follows
    needs_brackets: bool = False  # it is made of several clauses, so it would run into its neighbours

    def beside_others(self) -> str:
        return f"({self.text})" if self.needs_brackets else self.text

    def followed_by(self, word: str, other: "Phrase") -> "Phrase":
        """This phrase, then a word such as "than", and then the other phrase."""
        ending = f" {word} {other.text}"
        predicate = self.predicate + ending if self.predicate else ""
        has_a_link = self.has_a_link or other.has_a_link
        return replace(self, text=self.text + ending, predicate=predicate, has_a_link=has_a_link)

    def as_relative(self) -> "Phrase":
        """This phrase as a relative clause, with "that" in the place of "it"."""
        return Phrase(f"that {self.predicate}", is_relative=True)


NOTHING = Phrase("")


def worded(wording: str, filling: Phrase = NOTHING) -> Phrase:
    """The phrase for a declared wording, with `filling` in place of its {}.

    The grammar flags are read from the wording before it is filled, but `has_a_link` also counts the filling.
    """
    first_word, _, rest = wording.partition(" ")
    starts_with_it = first_word == "it"
    predicate = rest.format(filling.text) if starts_with_it else ""
    return Phrase(
        wording.format(filling.text),
        predicate,
        says_what_it_is=wording.startswith("it is "),
        is_relative=first_word in ("that", "whose"),
        has_a_link=filling.has_a_link or " and " in wording or " or " in wording,
        needs_brackets=", or " in wording,
    )


def capitalised(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}"
