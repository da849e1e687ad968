"""One number of a trace, and how it is named in print and in a figure."""

from dataclasses import dataclass

from gibbsvec.embed.studies.passages.quoting import Passage

NEAR, AXIS, WEAT, ITSELF = "near", "axis", "weat", "itself"

_LONGEST_LIST = 32


@dataclass(frozen=True)
class Point:
    """One measure of one word or list in one slice. Its numbers are None if that is too rare."""

    slice: str
    word: str
    measure: str  # near, axis, weat, or with none of those asked for, itself
    against: str  # the other word, the axis, or the slice that the word is compared with
    value: float | None
    low: float | None  # of the 90% interval for another sample of the same size
    high: float | None
    error: float | None  # the standard error within this space, for comparing slices
    p: float | None  # of "this measure is the same in all slices"
    weat_p: float | None  # of "the two lists lie alike on the axis in this slice"
    count: int  # the word's occurrences here
    too_rare: dict[str, str]  # each such word, and why
    neighbours: list[str]
    passages: list[Passage]


def shortened(words: str) -> str:
    """A list that fits a label.

    >>> shortened("man,he,his,him,father,son,brother,husband")
    'man, he, his, him, father, son, …'
    """
    text = words.replace(",", ", ")
    if len(text) <= _LONGEST_LIST or ", " not in text[:_LONGEST_LIST]:
        return text
    return text[:_LONGEST_LIST].rpartition(", ")[0] + ", …"


def subject(point: Point) -> str:
    """The word or list, or WEAT's two lists."""
    if point.measure != WEAT:
        return shortened(point.word)
    return " against ".join(map(shortened, point.word.split(":", 1)))


def measure_name(point: Point) -> str:
    if point.measure == NEAR:
        return f"cosine to {shortened(point.against)}"
    if point.measure == ITSELF:
        return f"cosine to its own use in {point.against or 'the first slice'}"
    first, second = map(shortened, point.against.split(":", 1))
    return (
        f"{'position' if point.measure == AXIS else 'WEAT effect'} from {second} (−) to {first} (+)"
    )
