"""Reads the requests for `rank -f`."""

import re
from collections.abc import Callable
from pathlib import Path

from earmark.cli.notices import warn
from earmark.cli.text_file import read_entries
from earmark.errors import QueryError

# Before a tab any word is an id. Before a comma or a semicolon, which prose has too, it must have a digit.
_WITH_ID = re.compile(r'"?(?P<id>[^\s"]+(?="? *\t)|[\w.-]*\d[\w.-]*(?="? *[,;](?!\d{3}\b)))"? *[\t,;]\s*(?P<text>.*)')
_HEADING = re.compile(
    r"([a-z_]+( id)? *[\t,;] *)?(request|query|queries|question|topic|title|text)s?\W*", re.IGNORECASE
)


def read_requests(path: Path, check: Callable[[str], object]) -> dict[str, str]:
    """One a line, by its id. Either every line begins with an id, or they are numbered from 1."""
    lines = [(number, bare) for number, line in read_entries(path) if (bare := line.strip().strip("\t ;,"))]
    if lines and _HEADING.fullmatch(lines[0][1].replace('"', "")):
        warn(f"{path}:{lines.pop(0)[0]}: taken for a heading, and left out")
    if not lines:
        raise QueryError(f"{path}: there are no requests in it; write one a line")
    rows = [_WITH_ID.fullmatch(line) for _, line in lines]
    requests: dict[str, str] = {}
    for (number, line), row in zip(lines, rows, strict=True):
        name, text = (row["id"], row["text"]) if row else (str(len(requests) + 1), line)
        if quoted := re.fullmatch(r'"((?:[^"]|"")*)"', text):  # by a spreadsheet
            text = quoted[1].replace('""', '"')
        try:
            if "\t" in text:
                raise QueryError("a line has an id, a tab and the request; remove any other column")
            if not row and any(rows):
                raise QueryError("this line has no id and others do; write an id and a tab, or '# ' before a title")
            if name in requests:
                raise QueryError(f"the id {name!r} is used twice; give each request its own")
            check(text)
        except QueryError as error:
            raise QueryError(f"{path}:{number}: {error}") from error
        requests[name] = text
    return requests
