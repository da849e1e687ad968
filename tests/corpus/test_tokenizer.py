import re
import unicodedata

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.shard import Break
from gibbsvec.corpus.text import characters
from gibbsvec.corpus.text.characters import Splitting, classify
from gibbsvec.corpus.text.scanner import LONGEST_TOKEN
from gibbsvec.corpus.tokenizer import join_known_pairs, normalize, tokenize
from gibbsvec.runtime.errors import InputError

PLAIN = TextSettings()
AWKWARD = [
    *"aAbZéÉßİıΣς1_ .!?'’-·\n\r\t\0。中あกิनि्ﬁ½™😀",
    *"\u0301\u00ad\u200d\u200b\ufeff\u00a0\u2028\u0640\u1100\u1161",
    *("\r\n", "\n\n", ". ", "-\n", "Dr. ", "word", "The"),
]
TEXTS = st.lists(st.sampled_from(AWKWARD) | st.characters(codec="utf-8"), max_size=60).map("".join)
SETTINGS = st.builds(
    TextSettings, keep_case=st.booleans(), pretokenized=st.booleans(), unwrap=st.booleans()
)
SYMBOLS = {
    **{"LOWER": "l", "UPPER": "U", "LETTER": "L", "DIGIT": "9", "SINGLE": "S", "MARK": "m"},
    **{"IGNORED": "i", "JOINER": "j", "HYPHEN": "h", "SOFT_HYPHEN": "y", "SPACE": " "},
    **{"LINE_END": "n", "DOT": "o", "SOFT_STOP": "o", "HARD_STOP": "o", "OTHER": "o"},
}


def oracle(text, chosen):
    """The rules of docs/corpora.md, as a regular expression over the kinds of character."""
    splitting = Splitting.SPACES if chosen.pretokenized else Splitting.TEXT
    symbols = {getattr(characters, name): symbol for name, symbol in SYMBOLS.items()}
    text = text.replace("\r\n", "\n")
    kinds = "".join(symbols[classify(character, splitting)] for character in text)
    wrap = "[hy] *n *(?=[lL])" if chosen.unwrap else "(?!)"
    words = []
    for match in re.finditer(f"S[miy]*|(?:9[miy]*|[lUL](?:{wrap}|[miy]|j(?=[lUL]))*)+", kinds):
        kept = [text[at] for at in range(*match.span()) if kinds[at] not in "iyh n"]
        if len("".join(kept).encode()) <= LONGEST_TOKEN:
            words.append(normalize("".join(kept), chosen))
    return words


@settings(max_examples=400)
@given(st.lists(TEXTS, max_size=3), SETTINGS)
def test_words_are_the_oracles(texts, chosen):
    assert tokenize(texts, chosen) == [oracle(text, chosen) for text in texts]


@settings(max_examples=150)
@given(TEXTS, SETTINGS, st.integers(8, 40))
def test_block_borders_change_nothing(read, block_bytes, tmp_path_factory, text, chosen, size):
    text = f"{text} x {text}".replace("\0", " ")
    options = {"pretokenized": chosen.pretokenized, "unwrap": chosen.unwrap}
    path = tmp_path_factory.getbasetemp() / "borders.txt"
    path.write_bytes(text.encode())
    whole = read([text], **options)
    with block_bytes(size, margin=1024):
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
    assume(len(forms[1].encode()) <= LONGEST_TOKEN)
    composed, decomposed = tokenize(forms, chosen)
    assert composed == decomposed


@settings(max_examples=200)
@given(TEXTS, SETTINGS)
def test_a_word_of_the_corpus_is_found_by_its_own_spelling(text, chosen):
    for word in tokenize([text], chosen)[0]:
        assert word
        assert normalize(word, chosen) == word


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("café cafe\u0301 CAFÉ", ["café"] * 3),
        ("don't don’t 'quoted'", ["don't", "don't", "quoted"]),
        ("我爱北京。ひらがな", list("我爱北京ひらがな")),
        ("한국어 문장", ["한국어", "문장"]),
        ("ﬁne ｗｉｄｅ co\u00adoperate", ["fine", "wide", "cooperate"]),
        ("Maße Masse ılık ilik İz", ["maße", "masse", "ılık", "ilik", "iz"]),
        ("ΟΔΟΣ οδος", ["οδος"] * 2),
        ("well-known 3.14 new_york", ["well", "known", "3", "14", "new_york"]),
        ("a\ud800b", ["a", "b"]),
    ],
)
def test_examples(text, words):
    assert tokenize([text], PLAIN) == [words]


def test_options():
    assert tokenize(["The U.S."], TextSettings(keep_case=True)) == [["The", "U", "S"]]
    assert tokenize(["The U.S. , c++"], TextSettings(pretokenized=True)) == [
        ["the", "u.s.", ",", "c++"]
    ]
    assert tokenize(["an exam-\r\nple, Anglo-\nSaxon"], TextSettings(unwrap=True)) == [
        ["an", "example", "anglo", "saxon"]
    ]


def test_breaks(read):
    text = "Dr. No came. He left\nat 3.5 pace!\r\n\r\nEnd"
    found = {word: level for word, level in read([text, "next"]).tokens if level}
    assert found == {
        "dr": Break.DOCUMENT,
        "he": Break.SENTENCE,
        "at": Break.LINE,
        "end": Break.PARAGRAPH,
        "next": Break.DOCUMENT,
    }
    assert ("at", Break.NONE) in read([text], unwrap=True).tokens


def test_overlong_tokens_are_skipped_with_a_warning(read, block_bytes, caplog):
    text = f"a {'b' * LONGEST_TOKEN} {'c' * 5000} d"
    with block_bytes(1000, margin=600):
        assert read([text]).words == ["a", "b" * LONGEST_TOKEN, "d"]
    assert "longer than 255 bytes: 1" in caplog.text


def test_one_long_line_loses_no_token(read, block_bytes):
    with block_bytes(4000):
        tokens = read(["filler " * 10_000 + "x y"]).tokens
    assert len(tokens) == 10_002
    assert tokens[-2:] == [("x", Break.NONE), ("y", Break.NONE)]


@pytest.mark.parametrize("options", [{"pretokenized": True}, {"given_tokens": True}])
def test_known_words_stand_in_for_someone_elses_tokenizer(options):
    known = {"c++", "u.s.", "北京", "我", "cat", ","}
    assert tokenize(["C++, (U.S.) 我爱北京 cats."], TextSettings(**options), known) == [
        ["c++", ",", "u.s.", "我", "爱", "北京", "cats"]
    ]


@pytest.mark.parametrize(("texts", "message"), [("one", "in a list"), ([3], "not int")])
def test_wrong_types(texts, message):
    with pytest.raises(InputError, match=message):
        tokenize(texts, PLAIN)


def test_known_pairs_are_joined_from_the_left():
    words = ["in", "new", "york", "city", "new"]
    assert join_known_pairs(words, {"new_york", "york_city"}) == ["in", "new_york", "city", "new"]
