"""What a file is, by its name."""

import re
from enum import Enum

from gibbsvec.io.files import UTF16_MARKS, suffixes
from gibbsvec.runtime.errors import InputError


class Kind(Enum):
    """The value is what messages call such a file."""

    TEXT = "plain text"
    DELIMITED = "a CSV or TSV table"
    JSON = "a JSON table"
    PARQUET = "a Parquet table"
    HTML = "an HTML page"
    XML = "an XML file"
    SOURCE = "source code or a log"
    BACKUP = "a backup"
    SPREADSHEET = "a spreadsheet"
    ARCHIVE = "an archive"
    DOCUMENT = "a formatted document"
    MEDIA = "an image, sound, video or font"
    DATA = "a file of vectors or other data"


TABLES = (Kind.DELIMITED, Kind.JSON, Kind.PARQUET)
MARKUP = (Kind.HTML, Kind.XML)

UNREADABLE = {
    Kind.SPREADSHEET: "save it as CSV",
    Kind.ARCHIVE: "unpack it first",
    Kind.DOCUMENT: "save its text as .txt",
    Kind.MEDIA: "leave it out",
    Kind.DATA: "leave it out, or if it is text end its name in .txt",
}
"""The kinds that hold no text or table that we read, and what to do about one."""

ABOUT_THE_DATA = re.compile(
    r"(read[ _-]?me|licen[cs]e|copying|notice|citation)s?(?![^\W_]).*", re.IGNORECASE
)
"""The names of the notes that come with a data set."""

# What file managers, Python, Dask and Spark leave in a folder.
_CLUTTER = re.compile(
    r"\..*|thumbs\.db|desktop\.ini|__macosx|__pycache__|node_modules"
    r"|_(success|(common_|spark_)?metadata|temporary|(started|committed)_\d+)"
)

# Any other suffix is text, because corpora end in anything: news.2019.en, train.tok, wiki_00.
# That is why Perl's .pl and C#'s .cs are missing. They also stand for Polish and Czech.
_SUFFIXES = {
    Kind.DELIMITED: "csv tsv tab psv",
    Kind.JSON: "json jsonl ndjson jsonlines jl ldjson",
    Kind.PARQUET: "parquet pq parq",
    Kind.HTML: "html htm xhtml shtml sgm sgml",
    Kind.XML: "xml tei nxml fb2 rss atom",
    Kind.SOURCE: (
        "py pyi pyx r rmd qmd js mjs jsx ts tsx css scss less c h cc cpp hpp java kt scala go rs "
        "rb php lua swift sh bash zsh bat ps1 sql yaml yml toml ini cfg conf lock log tex sty cls "
        "bib xsl xslt xsd dtd rng md5 sha1 sha256 crc diff patch"
    ),
    Kind.BACKUP: "bak bkp backup old orig save swp tmp temp crdownload",
    Kind.SPREADSHEET: "xlsx xlsm xlsb xls ods numbers",
    Kind.ARCHIVE: "zip tar tgz tbz2 txz 7z rar lz4 jar whl iso dmg warc",
    Kind.DOCUMENT: "pdf doc docx odt rtf pages epub mobi djvu ppt pptx odp ipynb mht mhtml",
    Kind.MEDIA: (
        "svg svgz eps png jpg jpeg gif bmp tif tiff webp avif heic ico psd mp3 wav flac ogg m4a "
        "mp4 mov avi mkv webm ttf otf woff woff2 eot"
    ),
    Kind.DATA: (
        "vec w2v kv model bin npy npz pkl pickle joblib pt pth ckpt safetensors onnx h5 hdf5 mat "
        "rds rdata sav dta feather avro orc db sqlite sqlite3 geojson pyc class o dll dylib exe"
    ),
}
_KINDS = {f".{suffix}": kind for kind, known in _SUFFIXES.items() for suffix in known.split()}

_DECIMAL = rb"[ \t]-?\d+(?:\.\d+(?:e[+-]?\d+)?|e[+-]?\d+)"
_VECTORS = re.compile(rb"\d+ \d+ *\r?\n\S+(?:%b){2}|\S+(?:%b){8}" % (_DECIMAL, _DECIMAL))


def kind_of(path: str) -> Kind:
    """The kind of a file or URL, whatever its compression.

    >>> kind_of("reviews.CSV.gz"), kind_of("dewiki-latest-pages-articles1.xml-p1p297012.bz2")
    (<Kind.DELIMITED: 'a CSV or TSV table'>, <Kind.XML: 'an XML file'>)
    """
    suffix = suffixes(path)[0]
    if suffix.endswith(("~", "#")) or path.endswith("~"):
        return Kind.BACKUP
    return _KINDS.get(".xml" if suffix.startswith(".xml-") else suffix, Kind.TEXT)


def is_clutter(name: str) -> bool:
    """Whether a file or folder of this name is hidden, or was made by the system."""
    if name == "_delta_log":  # the files beside it hold every version of the rows
        raise InputError(
            "the folder is a Delta table, with deleted rows in it; export it as Parquet"
        )
    return bool(_CLUTTER.fullmatch(name.lower()))


def looks_like_data(path: str, head: bytes) -> bool:
    """Whether a file that is text by its name begins as vectors do, or as no text does."""
    is_text = suffixes(path)[0] == ".txt" or head.startswith(UTF16_MARKS)
    is_binary = not is_text and b"\0" in head and re.search(b"[\x01-\x08]", head)
    return bool(is_binary or _VECTORS.match(head))
