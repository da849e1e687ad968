"""Figures drawn without a display, in which users' words stay text."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gibbsvec.io.outputs import StrPath, writing_file
from gibbsvec.runtime.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SUFFIXES = (".png", ".svg", ".pdf")


def check_figure_path(path: StrPath) -> None:
    """Refuse a name that no figure can be saved under, before any long work."""
    if Path(path).suffix.lower() not in _SUFFIXES:
        raise InputError(f"cannot tell a picture format from {path}; end it in .png, .svg or .pdf")


def save_figure(figure: Figure, path: StrPath) -> None:
    check_figure_path(path)
    with writing_file(path) as draft:
        figure.savefig(draft, dpi=150, bbox_inches="tight")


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
