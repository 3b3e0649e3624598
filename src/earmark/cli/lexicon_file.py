"""Reads a user's pronunciations for `find --lexicon`."""

import re
from collections.abc import Callable
from pathlib import Path

from earmark.cli.term_file import read_text
from earmark.errors import QueryError

_CELL = r'\s*(?:"((?:[^"]|"")*)"|([^\t;,=]*))\s*(?:[\t;,=]|$)'
_HEADING = re.compile(r"pron\w*|ipa|sounds?( like)?|said( as)?|respelling", re.IGNORECASE)


def read_lexicon(path: Path, check: Callable[[str], object]) -> dict[str, list[str]]:
    """On each line a name, then its pronunciations, parted by tabs, semicolons, commas or equals signs."""
    lexicon: dict[str, list[str]] = {}
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if line.split()[:1] == ["#"]:
            continue
        # Between slashes a pronunciation needs no separator.
        cells = re.findall(_CELL, re.sub(r"^([^\t;,=/]+) (?=/)", r"\1=", line))
        name, *said = [text for quoted, bare in cells if (text := (quoted.replace('""', '"') or bare).strip())] or [""]
        if not name or (not lexicon and said and _HEADING.fullmatch(said[0])):
            continue
        try:
            if not said:
                raise QueryError(f"{name!r} has no pronunciation; write `{name} = /IPA/`, or put '# ' before a title")
            for pronunciation in said:
                check(pronunciation)
        except QueryError as error:
            raise QueryError(f"{path}:{number}: {error}") from error
        lexicon.setdefault(name, []).extend(said)
    if not lexicon:
        raise QueryError(f"{path}: there are no pronunciations in it; write `name = /IPA/`, one a line")
    return lexicon
