"""SubRip and WebVTT: a cue for each hit, or for each line of a transcript."""

import re
from collections.abc import Iterable, Iterator
from html import escape

from earmark.export.labels import label, phrases
from earmark.records import Hit, Word

_ROW_LETTERS = 42
# SubRip has no escapes. An invisible word joiner after these keeps a player from seeing a tag or a time.
_SUBRIP_MARKUP = re.compile(r"[<{\\]|--(?=>)|\d:(?=\d\d:\d\d[.,]\d)")


def write_srt(records: Iterable[Hit | Word]) -> str:
    return "".join(
        f"{number}\n{times.replace('.', ',')}\n{_SUBRIP_MARKUP.sub('\\g<0>\u2060', text)}\n\n"
        for number, (times, text) in enumerate(_cues(records), 1)
    )


def write_vtt(records: Iterable[Hit | Word]) -> str:
    return "WEBVTT\n\n" + "".join(f"{times}\n{escape(text, quote=False)}\n\n" for times, text in _cues(records))


def _cues(records: Iterable[Hit | Word]) -> Iterator[tuple[str, str]]:
    for start, end, text in sorted(map(label, phrases(records))):
        yield f"{_clock(start)} --> {_clock(end)}", _in_rows(text.strip() or "...")


def _clock(ms: int) -> str:
    return f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}.{ms % 1000:03}"


def _in_rows(text: str) -> str:
    """A long text is broken at the space nearest its middle."""
    if len(text) <= _ROW_LETTERS or " " not in text:
        return text
    middle = min((space.start() for space in re.finditer(" ", text)), key=lambda at: abs(2 * at - len(text)))
    return f"{text[:middle].rstrip()}\n{text[middle:].lstrip()}"
