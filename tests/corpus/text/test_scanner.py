"""The scanner against the rules of docs/words.md, written again as regular expressions."""

import unicodedata

import numpy as np
import regex
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.shard import Break
from gibbsvec.corpus.text import characters
from gibbsvec.corpus.text.characters import classify
from gibbsvec.corpus.text.scanner import LONGEST_TOKEN
from gibbsvec.corpus.text.shapes import LONGEST_MAILBOX
from gibbsvec.corpus.text.utf8 import ALPHABET
from gibbsvec.corpus.tokenizer import normalize, tokenize

AWKWARD = [
    *"aAbZéÉßİıIΣςяЯ1_ .!?'’-·\n\r\t\0。中あกิनि्ﬁ½™😀🏽🇩🇪,:/+#@&%()[<",
    *"\u0301\u00ad\u200d\u200b\ufeff\u00a0\u2028\u0640\u1100\u1161\u2011\ufe0f\U000e0067",
    *("\r\n", "\n\n", ". ", ", ", "-\n", "Dr. ", "word", "The", " word", " слово", "U.S", "e.g"),
    *("000", "12,3", "://", "http://", "www.", ".org", "++", "thirteenthmost", " a b ", " "),
]
PIECES = st.one_of(*[st.sampled_from(AWKWARD)] * 5, st.characters(codec="utf-8"))
TEXTS = st.lists(PIECES, min_size=5, max_size=50).map("".join)
SETTINGS = st.builds(
    lambda how, **rest: TextSettings(**how, **rest),
    st.sampled_from([{}, {}, {}, {"pretokenized": True}, {"split_compounds": True}]),
    keep_case=st.booleans(),
    unwrap=st.booleans(),
)
SYMBOLS = {
    **{"LOWER": "l", "UPPER": "U", "LETTER": "L", "DIGIT": "9", "SINGLE": "S", "MARK": "m"},
    **{"EMOJI": "E", "FLAG": "F", "APOSTROPHE": "'", "UNDERSCORE": "_", "HYPHEN": "h", "DOT": "."},
    **{"SOFT_STOP": "?", "HARD_STOP": "H", "OTHER": "o", "IGNORED": "i", "SOFT_HYPHEN": "y"},
    **{"SPACE": " ", "LINE_END": "n", "NUL": "0"},
}
SYMBOL_OF = {getattr(characters, name): symbol for name, symbol in SYMBOLS.items()}
OWN_SYMBOLS = {"\u200d": "j", "!": "!", "-": "-", **dict.fromkeys("🏻🏼🏽🏾🏿", "T")}

RUN = "[lUL9][lUL9mijy]*"
AFTER_LETTER, AFTER_DIGIT = "(?<=[lUL][mijy]*)", "(?<=9[mijy]*)"
CASED = "(?:[lU]m*+)"
MENDED = f"{AFTER_LETTER}[-hy] *n *(?=[lL])"


def symbols(text):
    def symbol(character):
        own = SYMBOL_OF[classify(character)]
        if character.isascii():
            return character if own == "o" and character.isprintable() and character > " " else own
        return {"?": "…", "'": "’", ".": "o"}.get(own, own)

    return "".join(OWN_SYMBOLS.get(c) or symbol(c) for c in text).replace("\x7f", "o")


def url_end(kinds, at):
    kept = depth = 0
    for end, symbol in enumerate(kinds[at:], at + 1):
        depth += (symbol in "([") - (symbol in ")]")
        if depth < 0 or symbol in '<>"`|\\^{}SEFTHoijyhn0 …’':
            break
        kept = end if symbol in "lUL9m/)]" else kept
    return kept


def address_end(text, kinds, at):
    is_web = text[at : at + 4].lower() == "www." and regex.match("[lUL9]", kinds, pos=at + 4)
    if is_web or regex.match("[A-Za-z]+://", text, pos=at):
        return url_end(kinds, at)
    name = regex.match(r"(?:[-lUL9m_+%]|(?<!\.)\.)*", kinds, pos=at)
    domain = regex.match(r"@[lUL9m]+(?:[-.][lUL9][lUL9m]*)*", kinds, pos=name.end())
    if domain and "." in domain[0]:
        return domain.end()
    is_host = regex.fullmatch(r"[^U]*\.(?:lm*){2,}", name[0]) and kinds[name.end() :][:1] == "/"
    return url_end(kinds, at) if is_host else None


def word_end(text, kinds, at, unwrap):
    if address := address_end(text, kinds, at):
        return address
    begin, initials, has_comma = at, 0, False
    while True:
        part = regex.match(RUN, kinds, pos=at)
        at = part.end()
        wrap = f"(?<=[lUL][mijy]*)y *n *(?=[lL])|{MENDED}|[-h] *n *(?=[U9])"
        if unwrap:
            # A soft hyphen at a line's end is the last of its run.
            last = at - (kinds[at - 1] == "y")
            if found := regex.match(wrap, kinds, pos=last) or regex.match(wrap, kinds, pos=at):
                at, initials = found.end(), 0
                continue
        is_short = regex.fullmatch(f"{CASED}{{1,2}}", part[0]) and kinds[at:][:1] == "."
        if is_short and initials and not regex.match(f"{CASED}{{1,2}}(?![lU])", kinds, pos=at + 1):
            return at + 1
        is_list = has_comma or kinds[:begin].endswith(",")
        joints = [
            f"{AFTER_LETTER}['’&](?=[lUL])",
            "(?:_+|[-h])(?=[lUL9])",
            f"{AFTER_DIGIT}(?:[.:/](?=9)|,(?=(?:9m*+){{3}}(?!9)))",
            *[f"{AFTER_DIGIT},(?=9)(?![9m]*+,[0-9])"] * (not is_list),
            rf"{AFTER_LETTER}\.(?=[lUL])" + r"(?<!l[mijy]*\.(?=U))" * (not is_short),
        ]
        joint = regex.match("|".join(joints).replace("[0-9]", "9"), kinds, pos=at)
        if not joint or regex.match("[A-Za-z]+://", text, pos=joint.end()):
            sign = r"\+\+(?!\+)|\+(?![+lUL9S])|(?<=[lU][mijy]*)#(?![#lUL9S])|"
            return regex.match(sign, kinds, pos=at).end()
        at, initials, has_comma = joint.end(), is_short, has_comma or joint[0] == ","


def spans(text, chosen):
    kinds = symbols(text)
    if chosen.pretokenized:
        return [found.span() for found in regex.finditer("[^ijy n0][^ n0]*", kinds)]
    if chosen.split_compounds:
        wrap = "[-hy] *n *(?=[lL])" if chosen.unwrap else "(?!)"
        word = f"S[mijy]*|(?:[9_][mijy]*|[lUL](?:{wrap}|[mijy]|['’](?=[lUL]))*)+"
        return [found.span() for found in regex.finditer(word, kinds)]
    first = (
        "[lUL9]|(?<!&|#(?=#)|@(?=@))[#@]_*[lUL]|FF|S[mijy]*|F[ijy]*|[ET](?:[ijy]|T|(?<=j[ijy]*)E)*"
    )
    found, at = [], 0
    while start := regex.search(first, kinds, pos=at):
        at = start.end()
        if start[0][0] in "#@" and found and found[-1][1] == start.start():
            at = start.start() + 1
            continue
        if start[0][-1] in "lUL9":
            at = word_end(text, kinds, at - 1, chosen.unwrap)
        found.append((start.start(), at))
    return found


def oracle(text, chosen):
    text = text.replace("\r\n", "\n")
    written = [text[start:end] for start, end in spans(text, chosen)]
    return [normalize(word, chosen) for word in written if len(word.encode()) <= LONGEST_TOKEN]


def is_short_worded(text):
    return all(len(chunk.encode()) <= LONGEST_MAILBOX for chunk in text.split(" "))


@settings(max_examples=300)
@given(st.lists(TEXTS.filter(is_short_worded), min_size=1, max_size=2), SETTINGS)
def test_words_are_the_oracles(texts, chosen):
    assert tokenize(texts, chosen) == [oracle(text, chosen) for text in texts]


@settings(max_examples=100)
@given(TEXTS, SETTINGS, st.integers(8, 40))
def test_shard_borders_change_nothing(read, block_bytes, tmp_path_factory, text, chosen, size):
    text = f"{text} x {text}".replace("\0", " ")
    options = {"pretokenized": chosen.pretokenized, "unwrap": chosen.unwrap}
    path = tmp_path_factory.getbasetemp() / "borders.txt"
    path.write_bytes(text.encode())
    whole = read([text], **options)
    with block_bytes(size, margin=2048):
        assert read([text], **options) == read(path, threads=2, **options) == whole


@given(st.lists(st.sampled_from(["Aa ", "bé ", "中", ". ", "\n", "\n\n", "c-\nd "]), min_size=200))
def test_margins_are_enough_for_ordinary_text(read, block_bytes, parts):
    text = "".join(part + "x " for part in parts)
    whole = read([text], unwrap=True)
    with block_bytes(200, margin=100):
        assert read([text], unwrap=True).words == whole.words
        assert read([text], tokenizer=str.split).words == text.lower().split()


@given(TEXTS, SETTINGS)
def test_composed_and_decomposed_text_agree(text, chosen):
    forms = [unicodedata.normalize(form, text) for form in ("NFC", "NFD")]
    assume(is_short_worded(forms[1]))
    composed, decomposed = tokenize(forms, chosen)
    assert composed == decomposed


@settings(max_examples=150)
@given(TEXTS, SETTINGS)
def test_a_word_of_the_corpus_is_found_by_its_own_spelling(text, chosen):
    for word in tokenize([text], chosen)[0]:
        assert word
        assert normalize(word, chosen) == word


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from([*b"a\x80\x8f\x90\x9f\xa0\xbf\xc1\xc2\xe0\xed\xf0\xf4\xf5"]).map(
            lambda byte: bytes([byte])
        )
        | st.characters(codec="utf-8").map(str.encode),
        max_size=12,
    ).map(b"".join)
)
def test_only_valid_utf8_is_admitted(text):
    is_valid = text.decode(errors="ignore").encode() == text
    assert ALPHABET.admit(np.frombuffer(text, np.uint8)) == is_valid


def breaks(read, *texts, **options):
    return {word: level for word, level in read(list(texts), **options).tokens if level}


def test_breaks(read):
    text = "Dr. No came. He left\nat 3.5 pace!\r\n\r\nEnd"
    assert breaks(read, text, "next") == {
        "dr": Break.DOCUMENT,
        "he": Break.SENTENCE,
        "at": Break.LINE,
        "end": Break.PARAGRAPH,
        "next": Break.DOCUMENT,
    }
    assert "at" not in breaks(read, text, unwrap=True)


def test_dots_inside_words_end_no_sentence_and_those_after_them_do(read):
    text = (
        "The U.S. Army paid 3.5. See www.a.org/x. Use C++. Then, e.g. this, at 5 p.m. "
        "Ask bob@a.org! #Done is ok. 😀 yes"
    )
    assert list(breaks(read, text)) == ["the", "see", "use", "then", "ask", "#done", "😀"]
    assert list(breaks(read, "in the u.s. army. next")) == ["in", "next"]


def test_overlong_tokens_are_skipped_with_a_warning(read, block_bytes, caplog):
    text = f"a {'b' * LONGEST_TOKEN} {'c' * 5000} d"
    with block_bytes(1000, margin=600):
        assert read([text]).words == ["a", "b" * LONGEST_TOKEN, "d"]
    assert "longer than 255 bytes: 1" in caplog.text


def test_a_long_chain_of_words_is_not_skipped(read):
    assert "-".join(read(["-".join(["link"] * 500)]).words).count("link") == 500


def test_one_long_line_loses_no_token(read, block_bytes):
    with block_bytes(4000):
        tokens = read(["filler " * 10_000 + "x y"]).tokens
    assert len(tokens) == 10_002
    assert tokens[-2:] == [("x", Break.NONE), ("y", Break.NONE)]
