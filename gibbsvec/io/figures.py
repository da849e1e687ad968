"""Figures drawn without a display, in which users' words stay text."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gibbsvec.io.outputs import StrPath, check_file, writing_file
from gibbsvec.runtime.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_AUTHOR = "gibbsvec"
# For each format, the metadata that names us, and how a file that we drew then begins. A document
# that only embeds one of our figures begins in another way.
_FORMATS = {
    ".png": ("Software", rb"\x89PNG.{,64}tEXtSoftware\0gibbsvec"),
    ".svg": ("Creator", rb"<\?xml.{,400}<svg [^>]*>\s*<metadata>.{,800}<dc:title>gibbsvec<"),
    ".pdf": ("Creator", rb"%PDF-1\.4\n%\xac\xdc \xab\xba\n.*/Creator \(gibbsvec\)"),
}


def check_figure_path(path: StrPath) -> None:
    """Refuse a name that is no picture's, or a picture that we did not draw, before long work."""
    if (suffix := Path(path).suffix.lower()) not in _FORMATS:
        raise InputError(f"cannot tell a picture format from {path}; end it in .png, .svg or .pdf")
    ours = re.compile(_FORMATS[suffix][1], re.DOTALL)
    check_file(
        path, "a figure that gibbsvec drew", lambda file: bool(ours.match(file.read_bytes()))
    )


def save_figure(figure: Figure, path: StrPath) -> None:
    check_figure_path(path)
    suffix = Path(path).suffix.lower()
    metadata = {_FORMATS[suffix][0]: _AUTHOR}
    with writing_file(path) as draft:
        figure.savefig(draft, format=suffix[1:], dpi=150, bbox_inches="tight", metadata=metadata)


def literal_text(texts: Iterable[str]) -> dict[str, Any]:
    """Text properties that draw `texts` as written: no mathtext, and fonts for their scripts."""
    from matplotlib.font_manager import findfont, fontManager, get_font

    families = ["DejaVu Sans"]
    missing = {ord(letter) for text in texts for letter in text if letter.isprintable()}
    missing -= get_font(findfont(families[0])).get_charmap().keys()
    for font in sorted(fontManager.ttflist, key=lambda entry: entry.name):
        if not missing:
            break
        if font.style == "normal" and font.weight == 400 and "Last Resort" not in font.name:
            covered = missing & get_font(font.fname).get_charmap().keys()
            families += [font.name] if covered else []
            missing -= covered
    return {"parse_math": False, "usetex": False, "fontfamily": families}
