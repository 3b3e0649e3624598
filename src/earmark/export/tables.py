"""The formats with a row for each record: CSV, NIST's CTM and Audacity's labels."""

import csv
import io
import re
from collections.abc import Iterable
from functools import cache
from operator import attrgetter
from pathlib import Path

from earmark.export.labels import Records, by_file, label
from earmark.export.text import plain, stems_of, unused
from earmark.records import Hit, Word

# A spreadsheet runs a cell that begins with one of these, in either width.
_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_NOT_IN_CTM = re.compile(r"[\s;]+|^[#*]")


def write_csv(records: Records) -> str:
    """It begins with a byte order mark, without which Excel misreads accents."""
    columns = [name for name in (type(records[0]) if records else Hit).__match_args__ if name != "highlight"]
    path_cell = cache(lambda path: _text_cell(str(path)))
    out = io.StringIO("\ufeff")
    out.seek(1)
    writer = csv.writer(out, quoting=csv.QUOTE_STRINGS)
    writer.writerow(columns)
    writer.writerows(
        [_text_cell(cell) if type(cell) is str else path_cell(cell) if isinstance(cell, Path) else cell for cell in row]
        for row in map(attrgetter(*columns), records)
    )
    return out.getvalue()


def _text_cell(text: str) -> str:
    text = plain(text)
    return f"'{text}" if _FORMULA.match(text) else text


def write_ctm(records: Records) -> str:
    """By recording, channel and time, as NIST's scorer needs it. Channels count from 1, through all tracks."""
    files = by_file(records)
    names = _ctm_names(files)
    lines = []
    for file in sorted(files, key=names.__getitem__):
        sources = sorted({(record.track, record.channel or 0) for record in files[file]})
        numbers = {source: source[1] + 1 for source in sources if not source[0]}
        for source in sources:
            numbers.setdefault(source, max(numbers.values(), default=0) + 1)
        rows = sorted((numbers[one.track, one.channel or 0], label(one), _confidence(one)) for one in files[file])
        lines += [
            f"{names[file]} {channel} {start / 1000:.3f} {(end - start) / 1000:.3f} {_token(text)} {confidence:.3f}\n"
            for channel, (start, end, text), confidence in rows
        ]
    return "".join(lines)


def _ctm_names(files: Iterable[Path]) -> dict[Path, str]:
    taken: set[str] = set()
    return {file: unused(_token(stem), taken) for file, stem in stems_of(files).items()}


def _confidence(record: Hit | Word) -> float:
    return record.score if isinstance(record, Hit) else record.confidence


def _token(text: str) -> str:
    return _NOT_IN_CTM.sub("_", text) or "_"


def write_audacity(records: Iterable[Hit | Word]) -> str:
    return "".join(
        f"{start / 1000:.3f}\t{end / 1000:.3f}\t{text}\n" for start, end, text in sorted(map(label, records))
    )
