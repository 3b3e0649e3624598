"""Tells which recording a reference means by a name."""

import operator
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path

from earmark.errors import EarmarkError

# As in `talk.en-GB.srt`.
_LANGUAGE = re.compile(r"\.[a-z]{2,3}([-_]\w{2,4})?$")


class Recordings:
    def __init__(self, files: Iterable[Path]) -> None:
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        for file in files:
            for name in {file.name, file.stem}:
                self._by_name[_plain(name)].append(file)

    def named(self, name: str) -> Path | None:
        """A name may have folders, and any ending or none. Of several that fit, folders and then case decide."""
        *folders, last = re.split(r"[\\/]", name)
        tries = (_plain(last), _LANGUAGE.sub("", _plain(last)), os.path.splitext(_plain(last))[0])
        if not (files := next((self._by_name[each] for each in tries if each in self._by_name), None)):
            return None

        def fit(file: Path) -> tuple[int, bool]:
            same = map(operator.eq, reversed(folders), reversed(file.parent.parts), strict=False)
            return sum(takewhile(bool, same)), last in (file.name, file.stem)

        best, *others = sorted(files, key=fit, reverse=True)
        if others and fit(others[0]) == fit(best):
            raise EarmarkError(f"{name}: this may be {best} or {others[0]}; name the recordings to evaluate")
        return best


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
