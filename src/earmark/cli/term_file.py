"""Reads the list of terms for `find -f`."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from earmark.cli.notices import say
from earmark.errors import QueryError

MAX_BYTES = 4 << 20
_HEADING = re.compile(r"(search )?(term|name|keyword|word|phrase|quer(y|ie))s?:?", re.IGNORECASE)
_ALIAS_HEADING = re.compile(
    r"(alias(es)?|a\.?k\.?a\.?|also known as|(other|alt\w*) \w+|variants?|synonyms?)[ _]?\d*", re.IGNORECASE
)
# In quotes, or up to a tab, a semicolon or a comma that is not inside a number.
_CELL = re.compile(r""" *"(?P<quoted>(?:[^"]|"")*)" *(?=[\t;,]|$)|(?:[^\t;,]|(?<=\d),(?=\d{3}\b))+""")
# So many names seldom have one alias. They do have one class, or one country.
_MOST_SHARING = 2
_MOST_TITLE_LINES = 3


def read_terms(path: Path, check: Callable[[str], object], text: str | None = None) -> dict[str, list[str]]:
    """A term a line, with its aliases in further columns. A line that starts with `# ` is a comment."""
    terms: dict[str, list[str]] = {}
    owners: dict[str, set[str]] = defaultdict(set)
    for number, line in enumerate((read_text(path) if text is None else text).splitlines(), 1):
        try:
            if not (cells := _cells(line)):
                continue
            if len(terms) <= _MOST_TITLE_LINES and not owners and _is_table_heading(cells):
                terms.clear()
                continue
            for cell in cells:
                check(cell)
            name, *aliases = cells
            for alias in aliases:
                owners[alias].add(name)
                if len(owners[alias]) > _MOST_SHARING or alias.isdigit() != name.isdigit():
                    odd = name if name.isdigit() else alias
                    raise QueryError(f"{odd!r} seems to be no alias; remove its column, or write {name}|{alias}")
        except QueryError as error:
            raise QueryError(f"{path}:{number}: {error}") from error
        if not terms and _HEADING.fullmatch(name):
            say(f"earmark: warning: {path}:{number}: searching for {name!r} too; a heading needs '# ' before it")
        terms.setdefault(name, []).extend(aliases)
    if not terms:
        raise QueryError(f"{path}: there are no terms in it; write one a line")
    if len(terms) == 1 and len(*terms.values()) > 1:
        say(f"earmark: warning: {path}: this is {next(iter(terms))!r} and its aliases; a term needs its own line")
    return terms


def _cells(line: str) -> list[str]:
    line = line.strip().strip("\t ;,")
    if line.split()[:1] == ["#"]:
        return []
    if line.count('"') % 2:
        raise QueryError("a double quote is not closed; a term is on one line")
    found = list(_CELL.finditer(line))
    # A spreadsheet writes no space after a comma. A person does, in "Smith, John" as well as between aliases.
    if any(line.endswith(",", 0, cell.start()) and cell[0].startswith(" ") and not cell["quoted"] for cell in found):
        raise QueryError("',' may be part of the term; put the term in quotes, or a tab or ';' before each alias")
    cells = (cell[0] if cell["quoted"] is None else cell["quoted"].replace('""', '"') for cell in found)
    return [" ".join(cell.split()) for cell in cells if cell.strip()]


def _is_table_heading(cells: list[str]) -> bool:
    if len(cells) == 1 or not any(map(_HEADING.fullmatch, cells)):
        return False
    for cell in cells[1:]:
        if not _ALIAS_HEADING.fullmatch(cell):
            raise QueryError(f"the column {cell!r} would be searched for as aliases; keep only the terms and those")
    return True


def read_text(path: Path) -> str:
    try:
        with sys.stdin.buffer if str(path) == "-" else path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise QueryError(f"{path}: a list may be {MAX_BYTES >> 20} MB; split it")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise QueryError(f"{path}: cannot be read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise QueryError(f"{path}: not UTF-8 text; save it as plain text in UTF-8") from error
