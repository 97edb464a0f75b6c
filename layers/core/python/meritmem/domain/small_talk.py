"""Greetings, thanks and acknowledgements, which say nothing that is worth recalling."""

from functools import cache

from meritmem.domain.disguise import unaccented
from meritmem.domain.patterns import UNSPACED, Lazy, either, terms
from meritmem.domain.small_talk_words import PADDING, REPLIES, SALUTES, UNSPACED_PHRASES

_MOST_CHARACTERS = 200
_POINTING = terms("you it that this it's that's you're can could would did are")
"""When it starts with one of these and has no word that names anything, a clause is about the chat itself."""
_OF_THE_WORLD = terms("""
    today tomorrow day night morning afternoon evening week weekend time work job team plan support lunch break holiday
    vacation patient update
""")
"""Padding that can also be a fact's subject: "Yes, tomorrow is my day off"."""
_PRAISE = terms("great nice awesome excellent amazing brilliant hope enjoy happy")
_VERY = terms("so very sehr tres muy muito molto erg bardzo очень")
_BETWEEN_CLAUSES = Lazy(r":[a-z_+0-9]{1,30}:|[:;]-?[DP]\b|\+1\b|<3| - |[^\w\s'\u0620-\u0e7f-]+")
_ANY_UNSPACED = Lazy(f"[{UNSPACED}]")
_ALL_UNSPACED = Lazy(f"(?:{either(UNSPACED_PHRASES)}|ok| )++")
_UNSAID = Lazy(r"[\u064b-\u0652]|([a-z])\1{2,}+|([a-z])\2\b")
_OPEN_ENDED = Lazy(
    r"(?:(?:ok|okay|great|many) )?"
    r"(?:(?:thanks?|thx|cheers|sorry)(?: you)?(?: (?:so|very) much| a lot| again)? (?:for|about)"
    r"|(?:danke|vielen dank) fur|merci (?:beaucoup )?(?:pour|de)|(?:muchas )?gracias por|grazie "
    r"(?:mille )?per"
    r"|(?:muito )?obrigad[oa] pel[ao]|спасибо (?:большое )?за|is there anything"
    r"|let me know if (?:you(?: need| want| have|'d)|there's|this|that|i can)"
    r"|(?:i )?(?:really )?appreciate (?:the|your|you|all)"
    r"|good luck with|have fun with|enjoy (?:the|your)|glad (?:i|it|that|to)|(?:just )?(?:shout|ask|ping me) if"
    r"|(?:how|what) (?:can|may) i (?:help|assist|do)|(?:i )?hope (?:this|that) helps)"
    r"(?: (?!(?:that \w|is\b|are\b))[^\s\d]+){0,7}"
)


def _plain(text: str) -> str:
    """Without accents or Arabic vowel marks, and with drawn-out letters ("heyyy") cut to one."""
    return _UNSAID.re.sub(r"\1\2", unaccented(text.lower()))


@cache
def _vocabulary() -> tuple[frozenset[str], frozenset[str], frozenset[str]]:
    salutes, replies, padding = (
        frozenset(_plain("|".join(listed)).split("|")) for listed in (SALUTES, REPLIES, PADDING)
    )
    return salutes, salutes | replies, padding.union(*map(str.split, salutes | replies))


def _has_phrase(words: list[str], phrases: frozenset[str], shortest: int = 1) -> bool:
    """At the start or at the end."""
    parts = (part for size in range(shortest, 4) for part in (words[:size], words[-size:]))
    return any(" ".join(part) in phrases for part in parts)


def _is_pleasantry(clause: str, previous: str) -> bool:
    if _ANY_UNSPACED.on(clause).search(clause):
        return _ALL_UNSPACED.re.fullmatch(clause.lower()) is not None
    salutes, openers, known = _vocabulary()
    words = _plain(clause).split()
    if not words or (len(words) > 4 and words[0] not in known) or (len(words) > 2 and words[0] in ("always", "never")):
        return False
    unknown = [word for word, plain in zip(clause.split(), words, strict=False) if plain not in known]
    of_the_world = not _OF_THE_WORLD.isdisjoint(words)
    if of_the_world and words[0] not in _POINTING and not {"is", "are", "was"}.isdisjoint(words[1:3]):
        return not unknown and words[0] in ("how", "hope")
    if _has_phrase(words, salutes) or (len(words) == 1 and _has_phrase(_plain(previous).split(), salutes)):
        names_only = len(unknown) <= 2 and len(words) <= 4 and all(map(str.istitle, unknown))
        if not unknown or (names_only and (len(words) == 1 or words[0] in known)):
            return True
    if previous and len(words) == 2 and words[0] in _VERY:
        return True
    if of_the_world:
        is_reply = _has_phrase(words, openers, shortest=2) or words[0] in _PRAISE
    else:
        opens = words[0] in openers or words[0] in _POINTING or words[0] in _VERY
        is_reply = bool(previous) or opens or _has_phrase(words, openers, shortest=2)
    return (is_reply and not unknown) or _OPEN_ENDED.re.fullmatch(unaccented(clause.lower())) is not None


def is_small_talk(text: str) -> bool:
    if len(text) > _MOST_CHARACTERS:
        return not any(map(str.isalnum, text))
    parts = (" ".join(part.replace("-", " ").split()) for part in _BETWEEN_CLAUSES.re.split(text))
    clauses = [part for part in parts if any(map(str.isalnum, part))]
    return all(map(_is_pleasantry, clauses, ["", *clauses], strict=False))
