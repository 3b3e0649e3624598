"""Reads a user's pronunciations for `find --lexicon`."""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from earmark.cli.text_file import read_entries
from earmark.errors import QueryError

_SAID = re.compile(r"(pron[ou]+n\w*|ipa|sounds like|said as|respelling)\b.*", re.IGNORECASE)
_NAME = re.compile(r"(name|word|term|keyword|phrase|spelling)s?", re.IGNORECASE)
_PRONUNCIATION = re.compile(r" */[^/]+/ *(?=[\t;,=]|$)|[^\t;,=]+")
_MOST_TITLE_ROWS = 5
# Names that are said differently seldom have a second pronunciation in common. They do have one note, or one country.
_MOST_SHARING = 2

_Row = tuple[int, list[str]]


def read_lexicon(path: Path, check: Callable[[str], object]) -> dict[str, list[str]]:
    """On each line a name, then its pronunciations, parted by tabs, semicolons, commas or equals signs."""
    lexicon: dict[str, list[str]] = {}
    firsts: dict[str, set[str]] = defaultdict(set)
    for number, (name, *cells) in _rows(read_entries(path)):
        said = [one.strip() for cell in cells for one in _PRONUNCIATION.findall(cell) if one.strip()]
        try:
            _check_row(name, said)
            for pronunciation in said:
                check(pronunciation)
            for further in said[1:]:
                firsts[further].add(said[0])
                if len(firsts[further]) > _MOST_SHARING:
                    raise QueryError(f"{further!r} seems to be a note; remove its column, or give it a line of its own")
        except QueryError as error:
            raise QueryError(f"{path}:{number}: {error}") from error
        lexicon.setdefault(name, []).extend(said)
    if not lexicon:
        raise QueryError(f"{path}: there are no pronunciations in it; write `name = /IPA/`, one a line")
    return lexicon


def _check_row(name: str, said: list[str]) -> None:
    if not name:
        raise QueryError("the name is missing")
    if name.startswith("/"):
        raise QueryError(f"{name!r} is no name; put the name first, or head the columns 'name' and 'pronunciation'")
    if not said:
        raise QueryError(f"{name!r} has no pronunciation; write `{name} = /IPA/`, or put '# ' before a title")


def _rows(lines: list[tuple[int, str]]) -> list[_Row]:
    """With the name first. Where a row of headings names the columns, other columns and the rows above are dropped."""
    lines = [(number, line) for number, line in lines if any(_cells(line, _separators(line)))]
    for place, (_, heading_line) in enumerate(lines[: _MOST_TITLE_ROWS + 1]):
        headings = _cells(heading_line, separators := _separators(heading_line))
        said = [column for column, text in enumerate(headings) if _SAID.fullmatch(text)]
        others = [column for column, text in enumerate(headings) if text and column not in said]
        if said and others:
            name = next((column for column in others if _NAME.fullmatch(headings[column])), others[0])
            # A row may run on with more pronunciations than there are headings.
            more = len(headings) if said[-1] == len(headings) - 1 else None
            return [
                (number, [padded[column] for column in (name, *said)] + (padded[more:] if more else []))
                for number, line in lines[place + 1 :]
                for padded in [_cells(line, separators) + [""] * len(headings)]
            ]
    return [(number, list(filter(None, _cells(line, _separators(line))))) for number, line in lines]


def _separators(line: str) -> str:
    """Beside a tab or an equals sign, a comma may be part of a name, as in `Smith, John = smith jon`."""
    bare = re.sub(r'"[^"]*"', "_", line).strip()
    return next((mark for mark in bare if mark in "\t="), ";,")


def _cells(line: str, separators: str) -> list[str]:
    # Between slashes a pronunciation needs no separator.
    line = re.sub(r"^([^\t;,=/]+) (?=/)", rf"\1{separators[0]}", line)
    cells = re.findall(rf'(?!$) *(?:"((?:[^"]|"")*)" *|([^{separators}]*))(?:[{separators}]|$)', line)
    return [(quoted.replace('""', '"') or bare).strip() for quoted, bare in cells]
