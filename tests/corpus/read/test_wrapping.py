import logging
import random
import textwrap

import pytest

from gibbsvec.corpus import encode
from gibbsvec.corpus.shard import Break
from gibbsvec.runtime.errors import InputError

WORDS = "the a river town was near old mill that we had never seen before it rained slowly"


def sentences(count, lengths=(4, 30)):
    draw = random.Random(count)
    runs = (draw.choices(WORDS.split(), k=draw.randint(*lengths)) for _ in range(count))
    return [" ".join(run).capitalize() + "." for run in runs]


PARAGRAPHS = [" ".join(sentences(count)) for count in range(1, 16)]
CLEAN = "\n\n".join(PARAGRAPHS)
ITEMS = [
    f"{first[:-1]}? The {second[:-1].lower()} of item{n}"
    for n, (first, second) in enumerate(
        zip(sentences(90, (4, 4)), sentences(91, (4, 4)), strict=False)
    )
]


def wrapped(width=72, **options):
    return "\n\n".join(textwrap.fill(one, width, **options) for one in PARAGRAPHS)


@pytest.mark.parametrize(
    "text",
    [
        wrapped(),
        wrapped(50),
        wrapped(100),
        wrapped().replace("\n", "\r\n"),
        wrapped().replace("\n", " \n"),
        wrapped(initial_indent="    "),
    ],
    ids=["usual", "narrow", "wide", "crlf", "flowed", "indented"],
)
def test_wrapped_prose_reads_as_its_paragraphs(read, text, caplog):
    with caplog.at_level(logging.INFO):
        assert read([text]).tokens == read([CLEAN]).tokens
    assert caplog.text.count("--no-unwrap") == 1


@pytest.mark.parametrize(
    "lines",
    [
        sentences(200),
        sentences(200, (13, 14)),
        [one.lower().rstrip(".") for one in sentences(200, (13, 14))],
        [f"{one} Thanks a lot" for one in sentences(200)],
        PARAGRAPHS * 3,
        [f"[10:{n % 60:02}] ann: {one}" for n, one in enumerate(ITEMS)],
        [f"{'ab'[n % 2]}ob: {one.lower()}" for n, one in enumerate(ITEMS)],
        [f"{n}. {one}" for n, one in enumerate(ITEMS, 100)],
        [one.title() for one in ITEMS],
        [one.capitalize() for one in textwrap.wrap(" ".join(sentences(200)), 45)],
    ],
    ids=[
        "sentences",
        "even sentences",
        "even and unpunctuated",
        "posts",
        "paragraphs",
        *("chat", "speakers", "numbered", "headlines", "verse"),
    ],
)
def test_an_item_on_each_line_stays_apart(read, lines):
    breaks = [level for _, level in read(["\n".join(lines)]).tokens]
    assert breaks.count(Break.LINE) == len(lines) - 1


def test_each_document_is_judged_alone(read):
    listed = "\n".join(sentences(200))
    assert read([listed, wrapped(), listed]).tokens == read([listed, CLEAN, listed]).tokens


@pytest.mark.parametrize(
    "options", [{"unwrap": False}, {"pretokenized": True}, {"tokenizer": str.split}]
)
def test_lines_are_kept_when_the_user_says_what_they_are(read, options):
    breaks = [level for _, level in read([wrapped()], **options).tokens]
    assert breaks.count(Break.LINE) == wrapped().replace("\n\n", "").count("\n")


def test_an_encoded_corpus_cannot_give_joined_lines_back(read, tmp_path):
    judged = encode([wrapped()], tmp_path / "judged.arrow")
    kept = encode([wrapped()], tmp_path / "kept.arrow", unwrap=False)
    assert read([judged, kept]).tokens == read([CLEAN]).tokens + read(kept, unwrap=False).tokens
    with pytest.raises(InputError, match="without --no-unwrap"):
        read(judged, unwrap=False)
