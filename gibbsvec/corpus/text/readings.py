"""The words that one spelling may stand for, where capitals or a line's end hide which it is."""

import re
import unicodedata

from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.text.characters import EMOJI_JOINER, LINE_ENDS, mend_wraps, respell

_GREEK_CAPITALS = "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩΪΫ"
_TWO_GREEK_CAPITALS = re.compile(f"[{_GREEK_CAPITALS}]{{2}}")

# A spelling has one reading, unless it holds one of the first or two of the second in a row.
DOUBTFUL = "I" + LINE_ENDS + EMOJI_JOINER
DOUBTFUL_IN_PAIRS = "S" + _GREEK_CAPITALS


def readings(spelling: str, keep_case: bool) -> list[str]:
    """The usual spelling of a word, then any others that it may stand for.

    Capitals lose what tells some small letters apart: I is i or Turkish ı, SS is ss or German ß,
    and Greek capitals have no accents. A hyphen at a line's end may be part of the word.

    >>> readings("Işık", keep_case=False)
    ['işık', 'ışık']
    >>> readings("MASSE", keep_case=False)
    ['masse', 'maße']
    >>> readings("well-\\nknown", keep_case=False)
    ['wellknown', 'well-known']
    """
    return list(dict.fromkeys(respell(form, keep_case) for form in forms_of(spelling, keep_case)))


def forms_of(spelling: str, keep_case: bool) -> list[str]:
    """The `readings`, before they are respelt."""
    forms = [spelling]
    if not spelling.isprintable():
        forms += [mend_wraps(spelling, keep_hyphens=True), _without_invisibles(spelling)]
    if not keep_case:
        forms += _small_letters(unicodedata.normalize("NFC", spelling))
    return forms


def stop_spellings(settings: TextSettings) -> list[str]:
    """The stop words, in the spelling that is kept."""
    words = settings.stop_words
    return list(words) if settings.ids else [respell(word, settings.keep_case) for word in words]


def _without_invisibles(spelling: str) -> str:
    """As models of format 1 spell emoji."""
    return "".join(c for c in mend_wraps(spelling) if unicodedata.category(c) != "Cf")


def _small_letters(word: str) -> list[str]:
    forms = [word.replace("I", "ı")] if "I" in word else []
    if "SS" in word:
        places = [at for at in range(len(word)) if word.startswith("SS", at)]
        forms += [word.replace("SS", "ß"), *(f"{word[:at]}ß{word[at + 2 :]}" for at in places)]
    if _TWO_GREEK_CAPITALS.search(word):
        ends = [end for end, letter in enumerate(word, 1) if letter in "ΑΕΗΙΟΥΩΪΫ"]
        forms += [f"{word[:end]}\u0301{word[end:]}" for end in ends]
    return forms
