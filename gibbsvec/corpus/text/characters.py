"""What each character does in a text, and the one spelling that a word is kept in."""

import re
import unicodedata
from functools import cache

# Kinds of character: plain integers, since kernels read them. Those up to FLAG begin a word.
UNKNOWN = 0
LOWER, UPPER, LETTER, DIGIT, SINGLE, EMOJI, FLAG = range(1, 8)
MARK, APOSTROPHE, UNDERSCORE, HYPHEN, DOT, SOFT_STOP, HARD_STOP, OTHER = range(8, 16)
IGNORED, SOFT_HYPHEN, SPACE, LINE_END, NUL = range(16, 21)
KINDS = range(21)

LINE_ENDS = "\n\r\v\x85\u2028\u2029"
EMOJI_JOINER = "\u200d"

_APOSTROPHES = "'’ʼ＇"
_HYPHENS = "-\u2010\u2011"
_ZERO_WIDTH_SPACE = "\u200b"
_LISTED_KINDS = {
    **dict.fromkeys(_APOSTROPHES + "·׳״", APOSTROPHE),  # also Catalan's l·l, Hebrew's abbreviations
    **dict.fromkeys(_HYPHENS, HYPHEN),
    **dict.fromkeys("!?…", SOFT_STOP),
    **dict.fromkeys("။។", HARD_STOP),  # Burmese and Khmer, whose names do not say so
    **dict.fromkeys(LINE_ENDS, LINE_END),
    _ZERO_WIDTH_SPACE: SPACE,
    "\u00ad": SOFT_HYPHEN,
    "\0": NUL,
    ".": DOT,
    "_": UNDERSCORE,
}
_STOP_NAMES = ("FULL STOP", "QUESTION MARK", "EXCLAMATION MARK", "DANDA", "MARK SHAD")
_UNSPACED_SCRIPTS = (
    *("CJK ", "IDEOGRAPHIC ", "HIRAGANA", "KATAKANA", "HENTAIGANA", "BOPOMOFO", "YI "),
    *("THAI ", "LAO ", "KHMER ", "MYANMAR ", "TAI ", "NEW TAI ", "JAVANESE ", "BALINESE "),
)
# The grapheme joiner, Arabic's stretching stroke, and the stress signs inside Armenian words.
_DECORATIONS = "\u034f\u0640\u055b\u055c\u055e"
_WRAP = re.compile(f"[{_HYPHENS}\u00ad][\\s\u200b]*?[{LINE_ENDS}][\\s\u200b]*(.)")
# Invisible characters that belong to an emoji: joiners, and the tags of flags such as Scotland's.
_EMOJI_GLUE = re.compile("([\u200d\U000e0020-\U000e007f]+)")


@cache
def classify(character: str) -> int:
    """The kind of a character. Canonically equivalent characters have the same kind."""
    character = unicodedata.normalize("NFC", character)[0]
    if character in _LISTED_KINDS:
        return _LISTED_KINDS[character]
    if character.isspace():
        return SPACE
    if not (plain := _plain_form(character)):
        return IGNORED
    category, name = unicodedata.category(plain[0]), unicodedata.name(plain[0], "")
    if category == "Po" and "INVERTED" not in name and any(stop in name for stop in _STOP_NAMES):
        return HARD_STOP
    if category[0] == "M":
        return MARK
    if category == "Nd":
        return DIGIT if plain.isdecimal() else OTHER  # ½ is "1⁄2"
    if category[0] not in "LN":
        return FLAG if "REGIONAL INDICATOR" in name else EMOJI if _is_emoji(character) else OTHER
    if name.startswith(_UNSPACED_SCRIPTS):
        return SINGLE
    # By the base letter, so that composed and decomposed spellings agree.
    base = unicodedata.normalize("NFD", plain)[0]
    return LOWER if base.islower() else UPPER if base.isupper() else LETTER


def _is_emoji(character: str) -> bool:
    """Unicode's emoji, less the typographer's signs among them, such as #, ©, ™ and ‼."""
    if character < "\u2190" or unicodedata.category(character)[0] == "P":
        return False
    import regex

    return bool(regex.match(r"\p{Emoji}", character))


@cache
def _plain_form(character: str) -> str:
    """A character without its typography: "fi" for the ligature, nothing for a soft hyphen."""
    if character in _APOSTROPHES:
        return "'"
    if character in _HYPHENS:
        return "-"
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
    return plain.replace("ʼ", "'") if is_spelling else character


def respell(text: str, keep_case: bool) -> str:
    """Bring a word, or many words with NUL between them, to the spelling that is kept.

    >>> respell("ﬁ-\\nnal\\0Don’t", keep_case=False).split("\\0")
    ['final', "don't"]
    """
    if text.isascii() and text.isprintable():
        return text if keep_case else text.lower()
    characters = set(text)
    if not characters.isdisjoint(LINE_ENDS):
        text = mend_wraps(text)
    if any(classify(character) == EMOJI for character in characters):
        text = _plain_around_emoji(text)
    else:
        text = _plain(text, characters)
    if not keep_case:
        # Python lower-cases Turkish İ to an i with a second dot.
        text = unicodedata.normalize("NFC", text.lower()).replace("i\u0307", "i")
    return unicodedata.normalize("NFC", text)


def mend_wraps(text: str, keep_hyphens: bool = False) -> str:
    """Close up words hyphenated at a line's end. The hyphen stays before a capital or a digit."""

    def mend(wrap: re.Match[str]) -> str:
        is_kept = keep_hyphens or classify(wrap[1]) in (UPPER, DIGIT)
        return wrap[0][0] * is_kept + wrap[1]

    return _WRAP.sub(mend, text)


def _plain(text: str, characters: set[str]) -> str:
    for character in characters:
        if (plain := _plain_form(character)) != character:
            text = text.replace(character, plain)
    return text


def _plain_around_emoji(text: str) -> str:
    parts = _EMOJI_GLUE.split(text)
    parts[::2] = [_plain(part, set(part)) for part in parts[::2]]
    for at in range(1, len(parts), 2):
        before, glue, after = parts[at - 1][-1:], parts[at], parts[at + 1][:1]
        if not before or classify(before) != EMOJI:
            parts[at] = ""
        else:
            joins = EMOJI_JOINER in glue and after != "" and classify(after) == EMOJI
            parts[at] = glue.replace(EMOJI_JOINER, "") + EMOJI_JOINER * joins
    return "".join(parts)
