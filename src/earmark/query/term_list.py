"""Reads a list of terms and their aliases, as a person or a spreadsheet writes it."""

import re
from collections import defaultdict
from collections.abc import Callable

from earmark.errors import QueryError

_HEADING = re.compile(r"(search )?(term|name|keyword|word|phrase|quer(y|ie))s?:?", re.IGNORECASE)
_ALIAS_HEADING = re.compile(
    r"(alias(es)?|a\.?k\.?a\.?|also known as|(other|alt\w*) \w+|variants?|synonyms?)[ _]?\d*", re.IGNORECASE
)
# In quotes, or up to a tab, a semicolon or a comma that is not inside a number.
_CELL = re.compile(r""" *"(?P<quoted>(?:[^"]|"")*)" *(?=[\t;,]|$)|(?:[^\t;,]|(?<=\d),(?=\d{3}\b))+""")
# So many names seldom have one alias. They do have one class, or one country.
_MOST_SHARING = 2
_MOST_TITLE_LINES = 3


def parse_terms(
    text: str, source: str, check: Callable[[str], object], warn: Callable[[str], object]
) -> dict[str, list[str]]:
    """A term a line, with its aliases in further columns. A line that starts with `# ` is a comment."""
    from earmark.query.options import check_batch  # noqa: PLC0415 - `--help` does without NumPy

    check_batch(sum(bool(line.strip()) for line in text.splitlines()), f"{source}: a list")
    terms: dict[str, list[str]] = {}
    owners: dict[str, set[str]] = defaultdict(set)
    for number, line in enumerate(text.splitlines(), 1):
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
            raise QueryError(f"{source}:{number}: {error}") from error
        if not terms and _HEADING.fullmatch(name):
            warn(f"{source}:{number}: searching for {name!r} too; a heading needs '# ' before it")
        terms.setdefault(name, []).extend(aliases)
    if not terms:
        raise QueryError(f"{source}: there are no terms in it; write one a line")
    if len(terms) == 1 and len(*terms.values()) > 1:
        warn(f"{source}: this is {next(iter(terms))!r} and its aliases; a term needs its own line")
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
