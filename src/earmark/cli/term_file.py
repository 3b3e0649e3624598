"""Reads the list of terms for `find -f`."""

import re
import sys
from collections.abc import Callable
from pathlib import Path

from earmark.cli.notices import say
from earmark.errors import QueryError

MAX_BYTES = 4 << 20
_HEADING = re.compile(r"(search )?(term|name|keyword|word|phrase|quer(y|ie))s?:?", re.IGNORECASE)
# A comma inside a number separates nothing.
_SEPARATOR = re.compile(r"[\t;]|(?<!\d),|,(?!\d{3}\b)")


def read_terms(path: Path, check: Callable[[str], object], text: str | None = None) -> list[str]:
    """One term a line, as an editor or a one-column spreadsheet saves it. A line that starts with `# ` is a comment."""
    terms: list[str] = []
    for number, line in enumerate((read_text(path) if text is None else text).splitlines(), 1):
        term = line.strip().strip("\t ;,")
        if not term or term.split()[0] == "#":
            continue
        if quoted := re.fullmatch(r'"((?:[^"]|"")*)"', term):
            term = quoted[1].replace('""', '"').strip()
        elif separator := _SEPARATOR.search(term):
            raise QueryError(
                f"{path}:{number}: {separator[0]!r} may separate terms; give one a line, or put this one in quotes"
            )
        if not term:
            continue
        try:
            check(term)
        except QueryError as error:
            raise QueryError(f"{path}:{number}: {error}") from error
        if not terms and _HEADING.fullmatch(term):
            say(f"earmark: warning: {path}:{number}: searching for {term!r} too; a heading needs '# ' before it")
        terms.append(term)
    if not terms:
        raise QueryError(f"{path}: there are no terms in it; write one a line")
    return terms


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
