"""The main results as a LaTeX table."""

from gibbsvec.analysis.ceilings.wording import within
from gibbsvec.analysis.comparison.report import cells, wording
from gibbsvec.analysis.comparison.results import Findings

_ESCAPES = str.maketrans(
    {
        **{special: "\\" + special for special in "&%$#_{}"},
        **{loose: f"{{{loose}}}" for loose in "[]*"},  # which a row's \\ would take as its own
        **dict.fromkeys([*map(chr, range(32)), "\x7f"], " "),
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "–": "--",
        "−": "$-$",
        "²": "$^2$",
        "ρ": r"$\rho$",
        "ε": r"$\varepsilon$",
    }
)


def latex_table(comparison: Findings) -> str:
    """A `table*` environment for booktabs, in which names are text whatever they hold."""
    headline, details = cells.headline_cells(comparison), cells.detail_cells(comparison)
    metrics = sum(name in cells.METRIC_NAMES.values() for name in details.columns)

    def rows(first: list[list[str]], second: list[list[str]]) -> list[str]:
        joined = (own + more[1 : 1 + metrics] for own, more in zip(first, second, strict=True))
        return [" & ".join(cell.translate(_ESCAPES) for cell in row) + r" \\" for row in joined]

    confidence = f"Intervals are at {100 * comparison.held_out.confidence:g}%."
    caption = " ".join([f"{comparison.task.name}.", *wording.describe_test(comparison), confidence])
    for limits in comparison.limits[:1]:
        if limits.has_ceiling:
            bracket = cells.show_range(limits.floor, limits.ceiling)
            caption += f" The best possible accuracy{within(limits.epsilon)} is {bracket}."
    lines = [
        r"% Needs \usepackage{booktabs}.",
        r"\begin{table*}",
        r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
        rf"\caption{{{caption.translate(_ESCAPES)}}}",
        rf"\begin{{tabular}}{{l{'r' * (len(headline.columns) + metrics)}}}",
        r"\toprule",
        *rows([["family", *headline.columns]], [["", *details.columns]]),
        r"\midrule",
        *rows(headline.families, details.families),
        r"\midrule",
        *rows(headline.baselines, details.baselines),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"
