"""Delimited text as people save it: any usual separator or encoding, titles above the header, empty rows."""

import csv
import gzip
import io
import math
import re
import zlib
from array import array
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import charset_normalizer
import numpy as np

from cmdp.arrays import IntArray, ModelError

MAX_BYTES = 256 * 2**20  # after unpacking
_HEADER_WITHIN = 100  # lines
_SEPARATORS = ",;\t| "


@dataclass(frozen=True, eq=False)
class Column:
    """The distinct texts of a column, and for each row the index of its text."""

    texts: list[str]
    codes: IntArray


@dataclass(frozen=True, eq=False)
class Table:
    """The wanted columns of a file, the line that each row came from, and the headings that were passed over."""

    path: Path
    columns: dict[str, Column]
    lines: IntArray
    ignored: list[str]

    def error(self, row: int, problem: str) -> ModelError:
        return ModelError(f"{self.path}, row {self.lines[row]}: {problem}")

    def cell_error(self, name: str, code: int, problem: str) -> ModelError:
        """An error at the first row where this column has the text numbered `code`."""
        column = self.columns[name]
        return self.error(int(np.argmax(column.codes == code)), f"{name} {column.texts[code][:60]!r} {problem}")


def read_table(
    path: Path, headings: Mapping[str, Sequence[str]], required: Sequence[str], may_be_empty: Sequence[str] = ()
) -> Table:
    """Read the columns that `headings` lists, each under any of its names, in any case and order.

    The names in `headings` are in lower case, with only letters and digits. An empty cell is refused, unless its
    column is in `may_be_empty`.
    """
    text = _text(path)
    meanings = {heading: name for name, spellings in headings.items() for heading in spellings}
    separator, header_line, header = _find_header(path, text, meanings, required)
    names = [meanings.get(_plain(cell)) for cell in header]
    for name in headings:
        if names.count(name) > 1:
            both = " and ".join(repr(cell) for cell, meaning in zip(header, names, strict=True) if meaning == name)
            raise ModelError(f"{path}, row {header_line}: the columns {both} both give the {name}; rename one")
    wanted: list[tuple[int, str, dict[str, int], array[int]]] = [
        (place, name, {}, array("q")) for place, name in enumerate(names) if name
    ]
    lines = array("q")
    for line, cells in _rows(path, text, separator, skip=header_line):
        if cells == header or not any(cells) or (cells[0].startswith("#") and not any(cells[1:])):
            continue
        if any(cells[len(header) :]):
            hint = "; a decimal comma needs quotes or another separator" if separator == "," else ""
            raise ModelError(f"{path}, row {line}: {len(cells)} cells under {len(header)} headings{hint}")
        for place, name, seen, codes in wanted:
            cell = cells[place] if place < len(cells) else ""
            if not cell and name not in may_be_empty:
                raise ModelError(f"{path}, row {line}: the {name} is missing")
            codes.append(seen.setdefault(cell, len(seen)))
        lines.append(line)
    if not lines:
        raise ModelError(f"{path}: there are no rows under the header")
    columns = {name: Column(list(seen), np.asarray(codes)) for _, name, seen, codes in wanted}
    ignored = [cell for cell, name in zip(header, names, strict=True) if cell and not name]
    return Table(path, columns, np.asarray(lines), ignored)


def _text(path: Path) -> str:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ModelError(f"{path}: not a readable gzip file ({error})") from None
    if len(data) > MAX_BYTES:
        raise ModelError(f"{path}: larger than the limit of {MAX_BYTES // 2**20} MiB for a table")
    encodings = ["utf_8", "utf_16", "cp1252", "utf_16_le"]
    matches = charset_normalizer.from_bytes(data, cp_isolation=encodings, threshold=math.inf)
    # The library ranks readings by how much they look like prose, which a table does not.
    match = min(matches, key=lambda each: ("\0" in str(each), encodings.index(each.encoding)), default=None)
    if match is None or "\0" in (text := str(match)):
        raise ModelError(f"{path}: not a text table in UTF-8, UTF-16 or Windows-1252; save a spreadsheet as CSV")
    return text.removeprefix("\ufeff")


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def _rows(path: Path, text: str, separator: str, skip: int = 0) -> Iterator[tuple[int, list[str]]]:
    """Each row after the first `skip` lines, with its line number."""
    lines = islice(io.StringIO(text, newline=None), skip, None)
    reader = csv.reader(
        map(str.strip, lines) if separator == " " else lines, delimiter=separator, skipinitialspace=True
    )
    try:
        for cells in reader:
            yield skip + reader.line_num, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise ModelError(f"{path}, row {skip + reader.line_num}: {error}") from None


def _find_header(
    path: Path, text: str, meanings: Mapping[str, str], required: Sequence[str]
) -> tuple[str, int, list[str]]:
    """The separator, line number and cells of the row that names the most columns."""
    start = text[: 2**16]
    candidates = [
        ({meanings[_plain(cell)] for cell in cells if _plain(cell) in meanings}, separator, line, cells)
        for separator in _SEPARATORS
        for line, cells in islice(_rows(path, start, separator), _HEADER_WITHIN)
    ]
    if not candidates:
        raise ModelError(f"{path}: the file is empty")
    found, separator, line, cells = max(candidates, key=lambda row: (row[0].issuperset(required), len(row[0])))
    if missing := [name for name in required if name not in found]:
        seen = f"row {line} has {', '.join(cells)[:200]}" if found else f"none is in the first {_HEADER_WITHIN} rows"
        raise ModelError(f"{path}: the header needs a column for {' and for '.join(missing)}; {seen}")
    return separator, line, cells
