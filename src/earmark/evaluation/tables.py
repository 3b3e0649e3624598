"""Reads a table of segments, as a script or a spreadsheet saves it."""

import csv
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from earmark.errors import EarmarkError
from earmark.evaluation.files import at_line, read_lines, seconds
from earmark.evaluation.said import Said

_HEADINGS = {
    "file": r"(audio ?)?(file ?(name|path)?|path)|audio|recording",
    "start": r"(start|begin)( ?time)?",
    "end": r"(end|stop)( ?time)?",
    "duration": r"dur(ation)?",
    "text": r"text|transcript(ion)?|sentence|words?",
    "speaker": r"speaker",
}
_UNIT = r"( \(?(s|secs?|seconds)\)?)?"
_PLAIN_ORDER = {"file": 0, "start": 1, "end": 2, "text": 3}
_SEPARATORS = "\t;,|"
_MOST_TITLE_ROWS = 10

_Row = tuple[int, list[str]]


def read_table(path: Path) -> list[Said]:
    """With no file column it is of the recording that has its name, and with no times each row is a whole recording."""
    lines = read_lines(path)
    separator, first, headings, columns = _layout(path, lines)
    segments, number = [], 0
    with at_line(path, lambda: number):
        for number, cells in _rows(path, lines, separator):
            if number < first or cells == headings:
                continue
            if headings and any(cells[len(headings) :]) and columns["text"] != len(headings) - 1:
                raise ValueError(f"it has more cells than there are headings; put text with {separator!r} in quotes")
            row = {name: cells[column] if column < len(cells) else "" for name, column in columns.items()}
            if separator != "\t" and columns["text"] == len(headings or columns) - 1:
                row["text"] = separator.join(cells[columns["text"] :])
            segments.append(_segment(row, str(path.absolute().with_suffix(""))))
    return segments


def _segment(row: dict[str, str], namesake: str) -> Said:
    if empty := [name for name in ("file", "start", "end") if row.get(name) == ""]:
        raise ValueError(f"its {empty[0]} is missing")
    start, end = 0.0, math.inf
    if "start" in row:
        start = seconds(row["start"])
        end = seconds(row["end"]) if "end" in row else start + seconds(row["duration"])
    if end < start:
        raise ValueError("it ends before it starts; head a column of lengths 'duration'")
    return Said(row.get("file", namesake), start, end, row["text"], speaker=row.get("speaker", ""))


def _layout(path: Path, lines: list[str]) -> tuple[str, int, list[str], dict[str, int]]:
    """The separator, the first line of segments, the headings if any, and the place of each column."""
    for separator in _SEPARATORS:
        with suppress(EarmarkError):  # the quotes make sense with another separator
            for place, (number, cells) in enumerate(islice(_rows(path, lines, separator), _MOST_TITLE_ROWS + 1)):
                if columns := _columns(cells):
                    return separator, number + 1, cells, columns
                if not place and _is_segment(cells):
                    return separator, number, [], _PLAIN_ORDER
    raise EarmarkError(f"{path}: its columns are not clear; head them file, start, end and text, with times in seconds")


def _columns(cells: list[str]) -> dict[str, int] | None:
    names = [" ".join(re.split(r"[\s_-]+", cell.lower())).strip("# ") for cell in cells]
    columns = {
        heading: column
        for heading, pattern in _HEADINGS.items()
        for column, name in reversed(list(enumerate(names)))
        if re.fullmatch(f"({pattern}){_UNIT}", name)
    }
    if "start" in columns:
        return columns if "text" in columns and columns.keys() & {"end", "duration"} else None
    unread_times = any(re.search(r"start|begin|\bend|offset|time", name) for name in names)
    return columns if columns.keys() >= {"file", "text"} and not unread_times else None


def _is_segment(cells: list[str]) -> bool:
    try:
        return len(cells) >= len(_PLAIN_ORDER) and seconds(cells[1]) <= seconds(cells[2])
    except ValueError:
        return False


def _rows(path: Path, lines: list[str], separator: str) -> Iterator[_Row]:
    reader = csv.reader(
        (line + "\n" for line in lines),
        delimiter=separator,
        # Scripts write a quotation between tabs as it is, even one that never closes.
        quoting=csv.QUOTE_NONE if separator == "\t" else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    try:
        for row in reader:
            if any(cells := [cell.strip().strip('"') for cell in row]) and not cells[0].startswith("# "):
                yield reader.line_num, cells
    except csv.Error as error:
        raise EarmarkError(
            f"{path}:{reader.line_num}: {error}; check its quotes, or part the columns by tabs"
        ) from error
