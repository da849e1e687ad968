"""HTML, XML and MediaWiki dumps."""

import bz2
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from xml.sax.saxutils import escape

import pytest
from gensim.test.utils import datapath

from gibbsvec.corpus.read import markup, wiki
from gibbsvec.corpus.read.inputs import Inputs
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.runtime.errors import InputError

DUMP = datapath("enwiki-table-markup.xml.bz2")


def dump(*pages):
    site = '<siteinfo><namespace key="14" case="first-letter">Kategorie</namespace></siteinfo>'
    return f'<mediawiki xmlns="urn:export">{site}{"".join(pages)}</mediawiki>'


def page(title, *revisions, inside="<ns>0</ns>"):
    texts = "".join(f"<revision><id>1</id><text>{escape(it)}</text></revision>" for it in revisions)
    return f"<page><title>{title}</title>{inside}{texts}</page>"


@pytest.mark.parametrize(
    ("name", "source", "clean"),
    [
        (
            "a.html",
            "<title>Tea</title><style>p {}</style><nav>Home</nav><div>It&#39;s <b>h</b>ot,\n"
            '<a href="x">very</a> hot<br>Next</div><script>var a</script><ul><li>One<li>Two',
            ["Tea\n\nIt's hot, very hot\nNext\n\nOne\nTwo"],
        ),
        ("a.htm", "<div>Menu</div><main><p>Café</p></main><p>Cookies", ["Café"]),
        ("a.html", '<meta charset="windows-1252"><p>Café'.encode("cp1252"), ["Café"]),
        ("a.html", "<p>Café".encode("utf-16"), ["Café"]),
        (
            "tei.xml",
            '<teiCorpus xmlns="urn:tei"><TEI><teiHeader>Licence</teiHeader><text><p><persName>Ann'
            "</persName> <choice><sic>wnet</sic><corr>went</corr></choice>\n ho\n<lb break='no'/>me"
            "</p><l>One</l><l>Two</l></text></TEI><TEI><s><w>A</w><w>cat</w></s></TEI></teiCorpus>",
            ["Ann went home\n\nOne\nTwo", "A cat"],
        ),
        (
            "feed.rss",
            "<rss><title>Tea</title><note>&lt;p&gt;Hot &amp;amp; sweet&lt;/p&gt;</note></rss>",
            ["Tea\nHot & sweet"],
        ),
        (
            "a.xml",
            '<?xml version="1.0" encoding="latin1"?><!DOCTYPE a [<!ENTITY u "über">]>'
            "<a>Café &u; all</a>".encode("latin-1"),
            ["Café über all"],
        ),
        ("a.xml", '<!DOCTYPE a SYSTEM "a.dtd"><a>Caf&eacute;&mdash;tea</a>', ["Café—tea"]),
    ],
    ids=range(8),
)
def test_markup_reads_as_its_prose(write, read, monkeypatch, name, source, clean):
    write({name: source})
    monkeypatch.setattr(markup, "_READ_BYTES", 7)
    assert read(name).tokens == read(clean).tokens


def test_xml_opens_no_other_file(write, read):
    write({"other.txt": "private"})
    entity = f'<!ENTITY x SYSTEM "{Path("other.txt").absolute().as_uri()}">'
    write({"a.xml": f"<!DOCTYPE a [{entity}]><a>public &x;</a>"})
    assert read("a.xml").words == ["public"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_dump_gives_the_prose_of_its_articles(write, read, monkeypatch, encoding):
    article = (
        "{{Box|a={{b}}}}'''Tea''' is [[Drink|drunk]]&nbsp;hot<ref name=a/> if 1 < 2 or 3 > 2."
        "<ref>{{cite|x}} p. 4</ref>[[Datei:Cup.JPG|mini|A [[cup]]]]\n== Links ==\n"
        '{| class="x"\n| cell\n|}\n* [http://example.org Site]__NOTOC__[[Kategorie:Tee]][[fr:Thé]]'
    )
    pages = [
        page("Tea", article),
        page("Chai", "#WEITERLEITUNG [[Tea]]", inside="<ns>0</ns><redirect/>"),
        page("Talk:Tea", "No.", inside="<ns>1</ns>"),
        page("Milk", "Old words " * 150_000, "White"),
    ]
    write({"dewiki-pages-articles1.xml-p1p9.bz2": bz2.compress(dump(*pages).encode(encoding))})
    monkeypatch.setattr(wiki, "_BATCH_BYTES", 1000)
    found = read(".", columns=["file"])
    assert found.texts == ["tea tea is drunk hot if 1 2 or 3 2 site", "milk white"]
    assert found.column("file") == ["dewiki-pages-articles1.xml-p1p9.bz2"] * 2


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", dump(page("A", "b"))[:-15], "cut short"),
        ("a.xml", "<a><b></a>", "a.xml is not well-formed XML"),
        ("a.html", b"<p>Caf\xe9", "convert that file"),
    ],
)
def test_bad_markup_is_named(write, read, name, content, message):
    write({name: content})
    with pytest.raises(InputError, match=message):
        read(name)


def test_a_real_dump_in_processes_from_a_script_with_no_guard(write):
    script = f"""
import psutil, gibbsvec
from gibbsvec.corpus import encode
from gibbsvec.corpus.read import markup_files
markup_files._WORTH_PROCESSES = 0
children = []
with gibbsvec.report_progress(lambda *_: children.append(len(psutil.Process().children()))):
    print(encode({DUMP!r}, "dump.arrow", threads=2, memory="2GB").documents, max(children) >= 2)
"""
    write({"script.py": script})
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("5 True\n", "")
    texts = Inputs(DUMP, TextSettings(), (), None).sources()
    prose = b" ".join(raw.text for source in texts for raw in source.read(TextSettings()))
    counts = Counter(prose.decode().lower().split())
    assert counts["the"] > 1000
    assert not re.search(rb"&quot;|&lt;|<ref|\{\{|\[\[|\bcolspan|\|thumb", prose)
