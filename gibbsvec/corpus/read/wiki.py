"""The articles of a MediaWiki dump. gensim removes their markup."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from lxml import etree

from gibbsvec.corpus.read.markup import not_well_formed
from gibbsvec.runtime.errors import InputError

_BATCH_BYTES = 1 << 20
_LARGEST_PAGE = 64 << 20  # MediaWiki's own limit is 2 MB a revision

# What gensim would leave of the parts that are not prose.
_NOT_PROSE = re.compile(
    r"<!--.*?-->|__[^\W_a-z]{3,}(?:_[^\W_a-z]+)*__"
    r"|<(gallery|imagemap|timeline|syntaxhighlight|source|math|chem|score|graph|mapframe|ref)\b"
    r"(?:[^<>]*/>|.*?</\1\s*>)",
    re.DOTALL,
)
_TEMPLATE = re.compile(r"\{\{(?:[^{}]++|\{(?!\{)|\}(?!\}))*+\}\}")
_TABLE = re.compile(r"\{\|(?:[^{|]++|\{(?!\|)|\|(?!\}))*+\|\}")
_LINK_BODY = r"(?:[^\[\]]++|\[\[[^\[\]]*+\]\]|\[[^\[\]]*+\])*+"
_PICTURE = r"[^\[\]|:]++:[^\[\]|]+\.(?:jpe?g|png|svg|gif|tiff?|og[gv]|webm)\s*(?=[|\]])"
_OTHER_LANGUAGE = r"(?-i:[a-z]{2,3}(?:-[a-z]+)*):[^\[\]|]++(?=\])"
_LESS_THAN = re.compile(r"&lt;|<(?!/?[A-Za-z][^<>]*>)")  # gensim would cut from there to any >
# Emphasis, addresses, bullets, and headings, which are mostly the same on every page.
_LEFT_OVER = re.compile(r"''+|https?://\S+|^[*#:;]+ *|^=.*= *$", re.MULTILINE)


def is_dump(head: bytes) -> bool:
    """Whether XML that begins with `head` is a dump."""
    return bool(re.search(rb"<mediawiki[\s>]", head[:1000]))


def page_batches(path: str, text: bytes, stream: BinaryIO) -> Iterator[tuple[str, bytes, str]]:
    """Arguments for `articles`: runs of whole pages. `text` was read from `stream`.

    XML escapes every < in a page's text, so its tags can be found without parsing it.
    """
    # Files and categories are namespaces 6 and 14, which each language names in its own way.
    names = re.findall(rb'<namespace key="(?:6|14)"[^>]*>([^<]+)<', text)
    namespaces = "|".join(
        re.escape(name.decode()) for name in [b"File", b"Image", b"Category", *names]
    )
    while True:
        more = stream.read(_BATCH_BYTES)
        text += more
        if (end := text.rfind(b"</page>")) >= 0:
            end += len(b"</page>")
            yield path, text[text.find(b"<page>") : end], namespaces
            text = text[end:]
        elif b"<revision>" in text:  # a page's history can be gigabytes, and only its end is read
            text = text[: text.find(b"<revision>")] + text[text.rfind(b"<revision>") :]
        if not more or len(text) > _LARGEST_PAGE:
            break
    if b"</mediawiki>" not in text:
        raise InputError(f"{path} is a MediaWiki dump that is cut short; download it again")


def articles(path: str, pages: bytes, namespaces: str) -> list[str]:
    """The title and prose of the last revision of each article that is not a redirect."""
    try:
        root = etree.fromstring(b"<pages>%b</pages>" % pages, etree.XMLParser(huge_tree=True))
    except etree.XMLSyntaxError as error:
        raise not_well_formed(path, error) from None
    return [
        f"{page.findtext('title', '')}\n\n{_prose(text, namespaces)}"
        for page in root.iter("page")
        if page.findtext("ns", "0") == "0" and page.find("redirect") is None
        if (text := page.findtext("revision[last()]/text")) and text[:9].upper() != "#REDIRECT"
    ]


def _prose(text: str, namespaces: str) -> str:
    from gensim.corpora.wikicorpus import filter_wiki

    text = _NOT_PROSE.sub("", text)
    for nested in (_TEMPLATE, _TABLE):  # innermost first
        for _ in range(20):
            text, found = nested.subn("", text)
            if not found:
                break
    link = rf"(?i)\[\[\s*(?:(?:{namespaces})\s*:|{_PICTURE}|{_OTHER_LANGUAGE}){_LINK_BODY}\]\]"
    # gensim would drop all that follows a template which is never closed.
    text = _LESS_THAN.sub(" ", re.sub(link, "", text)).replace("{{", " ")
    return _LEFT_OVER.sub("", filter_wiki(re.sub(r"(?i)<br ?/?>", "\n", text))).strip()
