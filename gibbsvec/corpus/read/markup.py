"""The prose of HTML and XML, as lxml parses them."""

import re
from collections.abc import Iterator
from html.entities import name2codepoint
from typing import Any, BinaryIO

from lxml import etree

from gibbsvec.io.files import codec_name
from gibbsvec.runtime.errors import InputError

_READ_BYTES = 256 << 10
_LONGEST_DOCUMENT = 8 << 20  # characters; a longer XML document goes on as a new one

_LINE, _PARAGRAPH = "\x01", "\x02"  # stand for breaks until white space is tidied
_DECLARED_ENCODING = re.compile(
    rb"""<(?:meta[^>]+charset|\?xml[^>]+encoding)=["']?([\w-]+)""", re.I
)
_QUOTED_HTML = re.compile(r"</(?:p|div|a|span|b|i|li|em|strong)>|<br ?/?>|<img ")


def _tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Of HTML, TEI, JATS and FictionBook.
_NOT_PROSE = _tags(
    "script style template noscript svg math nav footer button select textarea iframe object rt rp "
    "teiheader fw del rdg formula facsimile standoff binary binaryobject ref-list tex-math"
)
_NOT_PROSE_ROLES = _tags("navigation banner contentinfo search")
_AS_WRITTEN = _tags("sic orig abbr am")  # in TEI's <choice>, beside the editor's reading
_INSIDE_WORDS = _tags(
    "b i u em strong span font small big mark sub ins wbr ruby rb abbr hi g c seg choice corr reg "
    "expan ex sic orig supplied unclear add lem app emph emphasis italic bold sc"
)
_INSIDE_LINES = _tags("a sup code w pc mw lb pb cb img")
_LINES = _tags("br l v li dt dd tr td th item cell row")
_PARAGRAPHS = _tags(
    "p para div h1 h2 h3 h4 h5 h6 head pre blockquote ul ol dl table section article header main "
    "aside figure figcaption caption hr body lg sp speaker stage"
)
_FLOWING = _tags("html p para l s")  # a line break in their source is only a space
_DOCUMENTS = _tags("tei tei.2 doc document page")


def html_documents(page: bytes) -> list[str]:
    """The text of a page. One that is not UTF-8 must declare its encoding.

    >>> html_documents(b"<nav>Home</nav><h1>Caf&eacute;</h1><p>A <b>b</b>ig\\ncup.")
    ['Café\\n\\nA big cup.']
    """
    try:
        text = page.decode()
    except UnicodeDecodeError:
        if not (declared := _DECLARED_ENCODING.search(page)):
            raise
        text = page.decode(codec_name(declared[1].decode()))
    prose = _Prose(is_xml=False)
    parser = etree.HTMLParser(target=prose, encoding="utf-8", huge_tree=True)
    parser.feed(text.encode(errors="replace") or b" ")
    return parser.close() or [""]


def xml_documents(path: str, head: bytes, stream: BinaryIO, recoded: bool) -> Iterator[str]:
    """The text of each document, as it is read. `head` was read from `stream`.

    A stream that was `recoded` is UTF-8, whatever it declares.
    """
    prose = _Prose(is_xml=True)
    encoding = "utf-8" if recoded else None
    parser = etree.XMLParser(target=prose, encoding=encoding, resolve_entities=False, load_dtd=True)
    parser.resolvers.add(_UsualEntities())
    try:
        parser.feed(head)
        while more := stream.read(_READ_BYTES):
            yield from prose.documents
            prose.documents.clear()
            parser.feed(more)
        yield from parser.close()
    except etree.XMLSyntaxError as error:
        remedy = "mend it, or end its name in .sgm to have it read as loosely as HTML is"
        raise InputError(f"{not_well_formed(path, error)}; {remedy}") from None


def not_well_formed(path: str, error: Any) -> InputError:
    return InputError(f"{path} is not well-formed XML: {error.msg}".splitlines()[0])


class _UsualEntities(etree.Resolver):
    """Stands in for any file that a document refers to, so that none is opened.

    What prose needs of its DTD is the meaning of &eacute; and its like, which HTML shares.
    """

    def resolve(self, _url: str, _id: str, context: Any) -> Any:
        others = (it for it in name2codepoint.items() if chr(it[1]) not in '<>&"')
        return self.resolve_string("".join(f'<!ENTITY {a} "&#{b};">' for a, b in others), context)


class _Prose:
    """Gathers text from a parser's events.

    An unknown element in the midst of text is part of its sentence. Unknown elements that only
    follow one another, like the fields of a record, are lines.
    """

    def __init__(self, is_xml: bool) -> None:
        self.documents: list[str] = []
        self._is_xml = is_xml
        self._pieces: list[str] = []
        self._length = 0
        self._open: list[tuple[str, bool]] = []  # each tag, and whether it began amid text
        self._ignored_depth = 0
        self._main: list[int] = []  # where a page's <main> begins and ends among the pieces
        self._main_depth = -1
        self._flowing = self._preformatted = 0  # how many such elements are open
        self._amid_text = self._field_ended = False

    def start(self, tag: str, attributes: Any) -> None:
        tag = tag.rpartition("}")[2].lower()
        if self._ignored_depth or self._is_ignored(tag, attributes):
            self._ignored_depth += 1
            return
        if self._field_ended and tag not in _INSIDE_WORDS and tag not in _INSIDE_LINES:
            self._part(_LINE)
        if attributes and attributes.get("break") == "no":  # TEI's line break inside a word
            self._pieces[-1:] = map(str.rstrip, self._pieces[-1:])
            tag = "wbr"
        if not (self._main or self._is_xml) and "main" in (
            tag,
            attributes and attributes.get("role"),
        ):
            self._main, self._main_depth = [len(self._pieces)], len(self._open)
        self._open.append((tag, self._amid_text))
        self._pass(tag, 1)

    def end(self, _: str) -> None:
        if self._ignored_depth:
            self._ignored_depth -= 1
            return
        tag, began_amid_text = self._open.pop()
        if len(self._main) == 1 and len(self._open) == self._main_depth:
            self._main.append(len(self._pieces))
        is_known = self._pass(tag, -1)
        self._field_ended = not is_known and not began_amid_text
        if tag in _DOCUMENTS or (self._is_xml and self._length > _LONGEST_DOCUMENT):
            self._finish()

    def data(self, text: str) -> None:
        if self._ignored_depth:
            return
        if self._flowing and not self._preformatted:
            text = text.replace("\n", " ")
        elif text.isspace():
            text = text if self._preformatted else " "
        self._pieces.append(text)
        self._length += len(text)
        if not text.isspace():
            self._amid_text, self._field_ended = True, False

    def close(self) -> list[str]:
        self._finish()
        return self.documents

    def _is_ignored(self, tag: str, attributes: Any) -> bool:
        if tag in _AS_WRITTEN and self._open:
            return self._open[-1][0] == "choice"
        return tag in _NOT_PROSE or (
            bool(attributes) and attributes.get("role") in _NOT_PROSE_ROLES
        )

    def _pass(self, tag: str, step: int) -> bool:
        """Note the start (+1) or end (−1) of an element, and say whether its tag is known."""
        self._flowing += step * (tag in _FLOWING)
        self._preformatted += step * (tag == "pre")
        if tag in _PARAGRAPHS:
            self._part(_PARAGRAPH)
        elif tag in _LINES:
            self._part(_LINE)
        elif tag not in _INSIDE_WORDS:
            self._pieces.append(" ")
            return tag in _INSIDE_LINES
        return True

    def _part(self, mark: str) -> None:
        self._pieces.append(mark)
        self._amid_text = self._field_ended = False

    def _finish(self) -> None:
        # What lies outside a page's main part is the same all over its site.
        main = "".join(self._pieces[slice(*self._main)]) if len(self._main) == 2 else ""
        text = main if re.search(r"\w", main) else "".join(self._pieces)
        paragraphs = map(self._tidy, text.split(_PARAGRAPH))
        if text := "\n\n".join(filter(None, paragraphs)):
            self.documents.append(text)
        self._pieces, self._length, self._main = [], 0, []

    def _tidy(self, paragraph: str) -> str:
        lines = (re.sub(r"[ \t]{2,}", " ", line.strip()) for line in paragraph.split(_LINE))
        return "\n".join(
            # Feeds and blog exports keep HTML as the text of their elements.
            "\n\n".join(html_documents(line.encode()))
            if self._is_xml and _QUOTED_HTML.search(line)
            else line
            for line in lines
            if line
        )
