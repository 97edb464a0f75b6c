"""Passwords of plain words, and passwords with spaces, where no quotes show the end."""

from meritmem.domain.credentials import values
from meritmem.domain.credentials.words import CONNECTIVES, FUNCTION_WORDS, LABELS, MODIFIERS
from meritmem.domain.patterns import UNSPACED, Lazy, either

# Not an option, a comment, a bracket or another setting.
_WORD = rf""" (?![-#(\[|<>/]|&&)(?:[^\s.,;:=)"`。、{UNSPACED}]++|[.,](?=\w))++(?![:=])"""
_TO_END_OF_CLAUSE = Lazy(rf"(?:{_WORD})*+")
_TO_CONNECTIVE = Lazy(rf"(?:(?! {either(CONNECTIVES)}\s){_WORD})*+")
_NEXT_CLAUSE = (" and ", " but ", " so ", " for ")
_MOST_CHARACTERS = 300


def end_of_password(text: str, end: int, *, is_phrase: bool) -> int:
    """Where one ends whose first word ends at `end`. What is called a phrase may hold any word."""
    rest = (_TO_END_OF_CLAUSE if is_phrase else _TO_CONNECTIVE).on(text).match(text, end, end + _MOST_CHARACTERS)
    return rest.end() if rest else end


def _is_phrase(words: list[str], clause: list[str]) -> bool:
    """A recovery phrase, or a sentence that is chosen to be remembered."""
    if len(clause) >= 12 and values.is_passphrase(clause):
        return True
    if words[0].lower() not in ("my", "the", "i") or any(word.endswith("'s") for word in words):
        return False
    telling = [word for word in words if word.lower() not in FUNCTION_WORDS]
    return values.is_passphrase(telling) and words[1] not in FUNCTION_WORDS


def is_spoken_password(text: str, first: str, end: int, *, is_phrase: bool) -> bool:
    """Whether the plain word `first`, which ends at `end`, is a password or begins one."""
    if first.lower() in FUNCTION_WORDS and not is_phrase:
        return False
    last = end_of_password(text, end, is_phrase=False)
    words = [first, *text[end:last].split()]
    if is_phrase and _is_phrase(words, [first, *text[end : end_of_password(text, end, is_phrase=True)].split()]):
        return True
    goes_on = text[last : last + 2].partition("\n")[0].strip().isalpha()
    ends_clause = not goes_on or text.startswith(_NEXT_CLAUSE, last)
    if len(words) == 1:
        parts = first.split("-")
        return ends_clause and (values.is_passphrase(parts) if len(parts) > 2 else values.is_telling_word(first))
    # "Blue Horse 42", while "length 12" and "rotated 2024" begin with a word about it.
    numbered = len(words) <= 3 and values.has_digit(words[-1]) and all(map(values.is_telling_word, words[:-1]))
    if numbered and values.is_literal(words[-1]):
        return True
    if len(words) == 2:
        is_pair = all(word.isalpha() and values.is_telling_word(word) and word.lower() not in LABELS for word in words)
        return ends_clause and is_pair and first.lower() not in MODIFIERS
    return (ends_clause or len(words) > 3) and values.is_passphrase(words)
