"""Reads references: RTTM, CTM, subtitles and tables of segments."""

import html
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from earmark.errors import EarmarkError
from earmark.evaluation.files import at_line, read_lines, seconds
from earmark.evaluation.said import Said
from earmark.evaluation.tables import read_table
from earmark.extras import needing

_SUBTITLES = (".srt", ".vtt", ".ass", ".ssa")
_TABLES = (".tsv", ".csv", ".txt")
# A description of a sound, or a name in capitals before a line that is not.
_UNSPOKEN = re.compile(r"\([^()]*\)|^[- >]*[A-Z][A-Z .]+:(?=.*[a-z])", re.MULTILINE)


def read_reference(path: Path) -> list[Said]:
    """A file's ending tells its format. A folder is searched for all formats but tables, which may hold anything."""
    if path.is_dir():
        files = [
            file
            for file in sorted(path.rglob("*"))
            if file.suffix.lower() in (".rttm", ".ctm", *_SUBTITLES)
            and not any(part.startswith(".") for part in file.relative_to(path).parts)
        ]
        if not files:
            raise EarmarkError(f"{path}: there are no subtitles, RTTM or CTM files in it; name the reference itself")
        return [said for file in files for said in _read_file(file)]
    if not (reference := _read_file(path)):
        raise EarmarkError(f"{path}: there are no timed words in it; check that it is what its name says")
    return reference


def read_rttm(path: Path) -> list[Said]:
    def lexeme(fields: list[str]) -> Said | None:
        if fields[0].upper() != "LEXEME":
            return None
        if len(fields) not in (9, 10):
            raise ValueError(f"a LEXEME has 9 or 10 fields parted by spaces, not {len(fields)}")
        _, file, channel, start, length, text, kind, speaker, *_ = fields
        return Said(file, *span(start, length), text, channel, speaker, kind.lower() in ("fp", "frag"))

    if not (words := list(_records(path, lexeme))):
        raise EarmarkError(f"{path}: there are no LEXEME lines in it; an RTTM reference must list the words")
    return words


def span(start: str, length: str) -> tuple[float, float]:
    return seconds(start), round(seconds(start) + seconds(length), 4)


def _read_file(path: Path) -> list[Said]:
    match path.suffix.lower():
        case ".rttm":
            return read_rttm(path)
        case ".ctm":
            return list(_records(path, _ctm_word))
        case ending if ending in _SUBTITLES:
            return _read_subtitles(path)
        case ending if ending in _TABLES:
            return read_table(path)
    if not path.exists():
        raise EarmarkError(f"{path}: there is no such reference; name a file, or a folder of subtitles")
    endings = " ".join((".rttm", ".ctm", *_SUBTITLES, *_TABLES))
    raise EarmarkError(f"{path}: not a reference; give one first, ending in one of {endings}")


def _ctm_word(fields: list[str]) -> Said:
    if len(fields) < 5:
        raise ValueError("a CTM line has a file, a channel, a start, a duration and a word; put ';;' before a comment")
    file, channel, start, length, text, *_ = fields
    return Said(file, *span(start, length), text, channel, hesitation=text.startswith("%"))


def _records(path: Path, read: Callable[[list[str]], Said | None]) -> Iterator[Said]:
    number = 0
    with at_line(path, lambda: number):
        for number, line in enumerate(read_lines(path), 1):  # noqa: B007 - an error names it
            fields = line.partition(";;")[0].split()
            if fields and not fields[0].startswith("#") and (said := read(fields)):
                yield said


def _read_subtitles(path: Path) -> list[Said]:
    """They are of the recording that has their name."""
    with needing("eval", "reading subtitles"):
        import pysubs2  # noqa: PLC0415 - an extra

    text = "\n".join(read_lines(path))
    if path.suffix.lower() == ".vtt":  # or pysubs2 would add notes and the names of cues to the cue before
        text = "\n\n".join(re.findall(r"^.*-->.*(?:\n.+)*", text, re.MULTILINE))
    try:
        cues = pysubs2.SSAFile.from_string(text, path.suffix[1:].lower())
    except (pysubs2.Pysubs2Error, ValueError, IndexError) as error:
        raise EarmarkError(f"{path}: cannot be read as subtitles: {error}") from error
    file = str(path.absolute().with_suffix(""))
    return [
        Said(file, cue.start / 1000, cue.end / 1000, _UNSPOKEN.sub(" ", html.unescape(cue.plaintext)))
        for cue in cues
        if cue.is_text
    ]
