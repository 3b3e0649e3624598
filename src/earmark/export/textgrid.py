"""Writes Praat's TextGrid, reads one in any of its text forms, and adds tiers to one."""

import codecs
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from earmark.errors import EarmarkError
from earmark.export.labels import Label, Tier

# To Praat a file is its free-standing numbers, texts and flags. All else is comment, so one reader serves each form.
_TOKEN = re.compile(r'"(?:[^"]|"")*+"|![^\r\n]*|[^\s"=]+|"')
_HEAD = (
    'File type = "ooTextFile"\nObject class = "TextGrid"\n\nxmin = 0\nxmax = {}\ntiers? <exists>\nsize = {}\nitem []:\n'
)
_NAMES = re.compile(r"^ *(?:\w+ \[\d+\]:\n|(?:\w+: )?\w+ = )", re.MULTILINE)


def write_textgrid(tiers: Sequence[Tier], seconds: float) -> str:
    end = max(seconds, *(tier.labels[-1].end_ms / 1000 for tier in tiers))
    return _HEAD.format(end, len(tiers)) + _items(tiers, 1, 0, end)


def _items(tiers: Sequence[Tier], first: int, start: float, end: float) -> str:
    """Intervals must cover a tier, so the gaps between labels are empty ones."""
    parts = []
    for number, tier in enumerate(tiers, first):
        intervals, reached = [], start
        for label in tier.labels:
            begins, ends = max(start, label.start_ms / 1000), min(end, label.end_ms / 1000)
            if begins > reached:
                intervals.append((reached, begins, ""))
            intervals.append((begins, ends, label.text))
            reached = ends
        if reached < end:
            intervals.append((reached, end, ""))
        parts.append(
            f'    item [{number}]:\n        class = "IntervalTier"\n        name = {_quoted(tier.name)}\n'
            f"        xmin = {start}\n        xmax = {end}\n        intervals: size = {len(intervals)}\n"
        )
        parts += (
            f"        intervals [{place}]:\n            xmin = {begins}\n            xmax = {ends}\n"
            f"            text = {_quoted(text)}\n"
            for place, (begins, ends, text) in enumerate(intervals, 1)
        )
    return "".join(parts)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


class TextGrid:
    """A user's file. Its text is kept, so that a copy differs only by what is added."""

    def __init__(self, path: Path, data: bytes) -> None:
        self._path = path
        self.media: dict[Path, int] = {}
        if data.startswith(b"ooBinaryFile"):
            raise EarmarkError(f"{path}: a binary TextGrid is not read; in Praat, choose Save as text file")
        self._text, self._encoding = _decode(data)
        self._tokens = (token for token in _TOKEN.finditer(self._text) if token[0][0] in '"<+-.0123456789')
        self._read_to = 0
        if not re.match(r'\W*(File type\s*=\s*)?"ooTextFile[^"]*"[^"]*"TextGrid"', self._text):
            raise EarmarkError(f"{path}: not a TextGrid; in Praat, select one and choose Save as text file")
        _, _, self._start, self._end = self._string(), self._string(), self._number(), self._number()
        if self._next()[0] != "<exists>":
            raise self._error("it has no tiers")
        self._count = self._next()
        self.tiers = [self._tier() for _ in range(self._whole(self._count))]
        if next(self._tokens, None):
            raise self._error("more follows than its sizes say")

    def with_tiers(self, tiers: Sequence[Tier], _folder: Path) -> bytes:
        """A TextGrid names no recording, so its copy is the same in any folder."""
        for tier in tiers:
            if tier.labels[-1].start_ms / 1000 >= self._end or tier.labels[0].end_ms / 1000 <= self._start:
                raise EarmarkError(
                    f"{self._path}: it covers {self._start:g} to {self._end:g} s, and there are hits outside that;"
                    " check that it is of the whole recording"
                )
        items = _items(tiers, len(self.tiers) + 1, self._start, self._end)
        if not re.search(r"size\s*=\s*$", self._text[: self._count.start()]):
            items = _NAMES.sub("", items)
        newline = next((ending for ending in ("\r\n", "\r") if ending in self._text[:100]), "\n")
        before, after = self._text[: self._count.start()], self._text[self._count.end() :]
        after += newline * (not after.endswith(("\n", "\r")))
        text = f"{before}{len(self.tiers) + len(tiers)}{after}{items.replace('\n', newline)}"
        return text.encode(self._encoding)

    def _tier(self) -> Tier:
        kind, name, _, _ = self._string(), self._string(), self._number(), self._number()
        if kind not in ("IntervalTier", "TextTier"):
            raise self._error(f"{kind[:40]!r} is no kind of tier")
        return Tier(name, list(self._labels(self._whole(self._next()), points=kind == "TextTier")))

    def _labels(self, count: int, *, points: bool) -> Iterator[Label]:
        """A point has no length, so it is no example."""
        for _ in range(count):
            start = self._number()
            end = start if points else self._number()
            if (text := self._string()).strip() and end > start:
                yield Label(round(start * 1000), round(end * 1000), text)

    def _next(self) -> re.Match[str]:
        if (token := next(self._tokens, None)) is None:
            raise self._error("it ends too soon")
        self._read_to = token.start()
        return token

    def _string(self) -> str:
        token = self._next()[0]
        if token[0] != '"' or len(token) < 2:
            raise self._error(f"text in quotes was expected, not {token[:40]!r}")
        return token[1:-1].replace('""', '"')

    def _number(self) -> float:
        token = self._next()[0]
        if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?", token) or abs(float(token)) > 1e9:
            raise self._error(f"a time such as 1.25 was expected, not {token[:40]!r}")
        return float(token)

    def _whole(self, token: re.Match[str]) -> int:
        if not re.fullmatch(r"\d{1,9}", token[0]):
            raise self._error(f"a size was expected, not {token[0][:40]!r}")
        return int(token[0])

    def _error(self, cause: str) -> EarmarkError:
        line = len(self._text[: self._read_to + 1].splitlines())
        return EarmarkError(f"{self._path}:{line}: {cause}; check that Praat opens it")


def _decode(data: bytes) -> tuple[str, str]:
    """The text with any byte order mark, and the encoding for a copy. Praat writes UTF-16, UTF-8 or Latin-1."""
    encoding = {codecs.BOM_UTF16_BE: "utf-16-be", codecs.BOM_UTF16_LE: "utf-16-le"}.get(data[:2], "utf-8")
    try:
        return data.decode(encoding), encoding
    except UnicodeDecodeError:
        return data.decode("latin-1"), "utf-8"
