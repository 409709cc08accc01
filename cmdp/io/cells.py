"""The cells of a table as numbers and as labels."""

import math
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from cmdp.arrays import FloatArray, IntArray
from cmdp.io.table import Table

_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,]\d{3})+")
_NUMBER = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(?:(%)|/([1-9]\d{0,17}))?", re.ASCII)
_WHOLE = re.compile(r"([-+]?\d{1,30})(?:[.,]0{1,2})?", re.ASCII)
_GROUP_GAP = re.compile(r"(?<=\d)[\s'\u2019](?=\d{3}(?!\d))|\s(?=%)")


def read_numbers(table: Table, names: Sequence[str]) -> dict[str, FloatArray]:
    """Those of these columns that the table has, as floats. They share one decimal mark."""
    present = [name for name in names if name in table.columns]
    texts = {
        name: [_GROUP_GAP.sub("", t).replace("\u2212", "-") for t in table.columns[name].texts] for name in present
    }
    marks = {_decimal_mark(text) for name in present for text in texts[name]} - {None}
    columns = {}
    for name in present:
        values = np.empty(len(texts[name]))
        for code, text in enumerate(texts[name]):
            mark = _decimal_mark(text)
            if mark is None and _MAYBE_THOUSANDS.fullmatch(text):
                # 1,234 or 1.234: only the other numbers can tell. A point is decimal in a file with no decimal comma.
                if marks == {","} and "," in text:
                    mark = ","
                elif "," in marks or ("," in text and not marks):
                    raise table.cell_error(name, code, "may be a decimal or thousands; write it without grouping")
            values[code] = _number(text, mark or ".")
            if not math.isfinite(values[code]):
                raise table.cell_error(name, code, "is not a finite number")
        columns[name] = values[table.columns[name].codes]
    return columns


def _decimal_mark(text: str) -> str | None:
    """The decimal mark that this text proves, if any."""
    place = max(text.rfind("."), text.rfind(","))
    if place < 0:
        return None
    if _MAYBE_THOUSANDS.fullmatch(text) and not ("." in text and "," in text):
        return None if text.count(text[place]) == 1 else ".,".replace(text[place], "")
    return text[place]


def _number(text: str, mark: str) -> float:
    """The number that a cell spells, a percentage or a ratio included; NaN if it spells none."""
    whole, point, rest = text.partition(mark)
    if _MAYBE_THOUSANDS.fullmatch(whole):
        whole = re.sub("[.,]", "", whole)
    match = _NUMBER.fullmatch(whole + "." * bool(point) + rest)
    return float(match[1]) / (100 if match[2] else int(match[3] or 1)) if match else math.nan


def label_key(text: str) -> tuple[int, int, str]:
    """What identifies a label, and sorts it: 7, 07 and 7.0 are one id, and letter case does not matter.

    Nor does it matter whether an accent is stored with its letter or after it.
    """
    match = _WHOLE.fullmatch(text)
    return (0, int(match[1]), "") if match else (1, 0, " ".join(unicodedata.normalize("NFC", text.casefold()).split()))


def read_labels(table: Table, *names: str) -> tuple[list[str], list[IntArray]]:
    """The sorted labels that these columns share, and each column as indices into them.

    A column that the table lacks has the one label 0.
    """
    if names[0] not in table.columns:
        return ["0"], [np.zeros(len(table.lines), dtype=np.int64)]
    columns = [table.columns[name] for name in names]
    spelling: dict[tuple[int, int, str], str] = {}
    for column in columns:
        for text in column.texts:
            key = label_key(text)
            spelling.setdefault(key, text if key[0] else str(key[1]))
    index = {key: place for place, key in enumerate(sorted(spelling))}
    indices = [np.array([index[label_key(text)] for text in column.texts])[column.codes] for column in columns]
    return [spelling[key] for key in index], indices
