"""Reads a user's pronunciations for `find --lexicon`."""

import re
from collections.abc import Callable
from pathlib import Path

from earmark.cli.text_file import read_entries
from earmark.errors import QueryError

_CELL = r'(?!$) *(?:"((?:[^"]|"")*)" *|([^\t;,=]*))(?:[\t;,=]|$)'
_SAID = re.compile(r"(pron[ou]+n\w*|ipa|sounds like|said as|respelling)\b.*", re.IGNORECASE)
_NAME = re.compile(r"(name|word|term|keyword|phrase|spelling)s?", re.IGNORECASE)
_MOST_TITLE_ROWS = 5

_Row = tuple[int, list[str]]


def read_lexicon(path: Path, check: Callable[[str], object]) -> dict[str, list[str]]:
    """On each line a name, then its pronunciations, parted by tabs, semicolons, commas or equals signs."""
    rows = [(number, cells) for number, line in read_entries(path) if any(cells := _cells(line))]
    lexicon: dict[str, list[str]] = {}
    for number, (name, *said) in _by_headings(rows):
        try:
            if not name:
                raise QueryError("the name is missing")
            if not any(said):
                raise QueryError(f"{name!r} has no pronunciation; write `{name} = /IPA/`, or put '# ' before a title")
            for pronunciation in filter(None, said):
                check(pronunciation)
                lexicon.setdefault(name, []).append(pronunciation)
        except QueryError as error:
            raise QueryError(f"{path}:{number}: {error}") from error
    if not lexicon:
        raise QueryError(f"{path}: there are no pronunciations in it; write `name = /IPA/`, one a line")
    return lexicon


def _cells(line: str) -> list[str]:
    # Between slashes a pronunciation needs no separator.
    cells = re.findall(_CELL, re.sub(r"^([^\t;,=/]+) (?=/)", r"\1=", line))
    return [(quoted.replace('""', '"') or bare).strip() for quoted, bare in cells]


def _by_headings(rows: list[_Row]) -> list[_Row]:
    """With the name first. Where a row of headings names the columns, other columns and the rows above are dropped."""
    for place, (_, headings) in enumerate(rows[: _MOST_TITLE_ROWS + 1]):
        said = [column for column, text in enumerate(headings) if _SAID.fullmatch(text)]
        others = [column for column, text in enumerate(headings) if text and column not in said]
        if said and others:
            name = next((column for column in others if _NAME.fullmatch(headings[column])), others[0])
            # A row may run on with more pronunciations than there are headings.
            more = len(headings) if said[-1] == len(headings) - 1 else None
            return [
                (number, [padded[column] for column in (name, *said)] + (cells[more:] if more else []))
                for number, cells in rows[place + 1 :]
                for padded in [cells + [""] * len(headings)]
            ]
    return [(number, list(filter(None, cells))) for number, cells in rows]
