"""What each character does in a text, and the one spelling that a word is kept in."""

import unicodedata
from enum import Enum
from functools import cache

# Kinds of character: plain integers, since kernels read them. Those up to SINGLE begin a word.
UNKNOWN = 0
LOWER, UPPER, LETTER, DIGIT, SINGLE = 1, 2, 3, 4, 5
MARK, IGNORED, JOINER, HYPHEN, SOFT_HYPHEN = 6, 7, 8, 9, 10
SPACE, LINE_END, DOT, SOFT_STOP, HARD_STOP, OTHER = 11, 12, 13, 14, 15, 16


class Splitting(Enum):
    """Where words end."""

    TEXT = "at anything but letters, marks and digits"
    SPACES = "at white space"
    GIVEN = "at the NUL put between tokens that the caller made"


_APOSTROPHES = "'’ʼ＇"
_TEXT_KINDS = {
    **dict.fromkeys(_APOSTROPHES + "·׳״", JOINER),  # also Catalan's l·l, Hebrew's abbreviations
    **dict.fromkeys("-\u2010", HYPHEN),
    **dict.fromkeys("!?…", SOFT_STOP),
    **dict.fromkeys("။។", HARD_STOP),  # Burmese and Khmer, whose names do not say so
    "\u00ad": SOFT_HYPHEN,
    ".": DOT,
    "_": DIGIT,
}
_STOP_NAMES = ("FULL STOP", "QUESTION MARK", "EXCLAMATION MARK", "DANDA", "MARK SHAD")
_UNSPACED_SCRIPTS = (
    *("CJK ", "IDEOGRAPHIC ", "HIRAGANA", "KATAKANA", "HENTAIGANA", "BOPOMOFO", "YI "),
    *("THAI ", "LAO ", "KHMER ", "MYANMAR ", "TAI ", "NEW TAI ", "JAVANESE ", "BALINESE "),
)
_ZERO_WIDTH_SPACE = "\u200b"
# The grapheme joiner, Arabic's stretching stroke, and the stress signs inside Armenian words.
_DECORATIONS = "\u034f\u0640\u055b\u055c\u055e"


def classify(character: str, splitting: Splitting) -> int:
    """The kind of a character. Canonically equivalent characters have the same kind."""
    character = unicodedata.normalize("NFC", character)[0]
    if character == "\0":
        return OTHER
    if character in "\n\r\v\x85\u2028\u2029":
        return LINE_END
    if splitting is Splitting.TEXT and character in _TEXT_KINDS:
        return _TEXT_KINDS[character]
    if not _plain_form(character):
        return IGNORED
    if splitting is Splitting.GIVEN:
        return LETTER
    if character.isspace() or character == _ZERO_WIDTH_SPACE:
        return SPACE
    return LETTER if splitting is Splitting.SPACES else _kind_in_text(character)


def _kind_in_text(character: str) -> int:
    plain = _plain_form(character)
    category, name = unicodedata.category(plain[0]), unicodedata.name(plain[0], "")
    if category == "Po" and "INVERTED" not in name and any(stop in name for stop in _STOP_NAMES):
        return HARD_STOP
    if category[0] == "M":
        return MARK
    if category == "Nd":
        return DIGIT if plain.isdecimal() else OTHER  # ½ is "1⁄2"
    if category[0] not in "LN":
        return OTHER
    if name.startswith(_UNSPACED_SCRIPTS):
        return SINGLE
    # By the base letter, so that composed and decomposed spellings agree.
    base = unicodedata.normalize("NFD", plain)[0]
    return LOWER if base.islower() else UPPER if base.isupper() else LETTER


@cache
def _plain_form(character: str) -> str:
    """A character without its typography: "fi" for the ligature, nothing for a soft hyphen."""
    if character in _APOSTROPHES:
        return "'"
    category = unicodedata.category(character)
    if (
        (category == "Cf" and character != _ZERO_WIDTH_SPACE)
        or character in _DECORATIONS
        or "VARIATION SELECTOR" in unicodedata.name(character, "")
    ):
        return ""
    plain = unicodedata.normalize("NFKC", character)
    # Symbols stay as they are: "Java™" is not "JavaTM".
    is_spelling = category[0] in "LMN" and " " not in plain and "(" not in plain
    return plain if is_spelling else character


def respell(text: str, keep_case: bool) -> str:
    """Bring a word, or many words with NUL between them, to the spelling that is kept."""
    for character in set(text):
        if (plain := _plain_form(character)) != character:
            text = text.replace(character, plain.replace("ʼ", "'"))
    if not keep_case:
        # Python lower-cases Turkish İ to an i with a second dot.
        text = unicodedata.normalize("NFC", text.lower()).replace("i\u0307", "i")
    return unicodedata.normalize("NFC", text)
