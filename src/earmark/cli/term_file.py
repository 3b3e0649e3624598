"""Reads the list of terms for `find -f`."""

import sys
from collections.abc import Callable
from pathlib import Path

from earmark.cli.notices import say
from earmark.errors import QueryError
from earmark.query.term_list import parse_terms

MAX_BYTES = 4 << 20


def read_terms(path: Path, check: Callable[[str], object], text: str | None = None) -> dict[str, list[str]]:
    text = read_text(path) if text is None else text
    return parse_terms(text, str(path), check, lambda warning: say(f"earmark: warning: {warning}"))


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
