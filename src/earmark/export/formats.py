"""Chooses the writer for a format, and names the files that it takes."""

from collections.abc import Callable, Iterator, Sequence
from itertools import batched
from pathlib import Path

from earmark.errors import EarmarkError
from earmark.export.eaf import write_eaf
from earmark.export.edl import MOST_EVENTS, write_edl
from earmark.export.fcpxml import write_fcpxml
from earmark.export.labels import by_file, tiers
from earmark.export.otio import write_otio
from earmark.export.spans import check_pad
from earmark.export.subtitles import write_srt, write_vtt
from earmark.export.tables import write_audacity, write_csv, write_ctm
from earmark.export.text import stems_of
from earmark.export.textgrid import write_textgrid
from earmark.export.timeline import Timeline, timelines
from earmark.export.xmeml import write_xmeml
from earmark.records import Export, Hit, Status, Word

_ENDINGS = {Export.AUDACITY: "txt", Export.TEXTGRID: "TextGrid", Export.XMEML: "xml"}
_TABLES = {Export.CSV: write_csv, Export.CTM: write_ctm}
_EDITORS = {Export.EDL: write_edl, Export.FCPXML: write_fcpxml, Export.XMEML: write_xmeml, Export.OTIO: write_otio}
_ANNOTATIONS: dict[Export, Callable[[list[Hit | Word], Path, float], str]] = {
    Export.SRT: lambda records, _file, _seconds: write_srt(records),
    Export.VTT: lambda records, _file, _seconds: write_vtt(records),
    Export.AUDACITY: lambda records, _file, _seconds: write_audacity(records),
    Export.TEXTGRID: lambda records, _file, seconds: write_textgrid(tiers(records), seconds),
    Export.EAF: lambda records, file, _seconds: write_eaf(tiers(records), file),
}


def documents(
    records: Sequence[Hit] | Sequence[Word], form: Export | str, status: Status, *, pad: float = 2.0
) -> dict[str, bytes]:
    """The content of each file, by a name that is safe and distinct on any system.

    A table is always one file. Subtitles and annotations take one for each recording, and timelines one for each frame
    rate, so no records give none. On a timeline each record has `pad` seconds on either side.
    """
    if form not in list(Export):
        raise EarmarkError(f"{form!r}: the formats are {', '.join(Export)}")
    check_pad(pad)
    form = Export(form)
    if form in _TABLES:
        texts = {"earmark": _TABLES[form](records)}
    elif form in _EDITORS:
        texts = {name: _EDITORS[form](timeline) for name, timeline in _timelines(records, form, status, pad)}
    else:
        seconds = {entry.file: entry.seconds for entry in status.entries}
        files: dict[Path, list[Hit | Word]] = by_file(records)
        texts = {
            stem: _ANNOTATIONS[form](files[file], file, seconds.get(file, 0)) for file, stem in stems_of(files).items()
        }
    return {f"{stem}.{_ENDINGS.get(form, form)}": text.encode() for stem, text in texts.items()}


def _timelines(
    records: Sequence[Hit | Word], form: Export, status: Status, pad: float
) -> Iterator[tuple[str, Timeline]]:
    """An EDL counts all its timecodes in one way, and numbers its events with three digits."""
    is_edl = form is Export.EDL
    found = timelines(records, status, pad, lambda clock: clock if is_edl else clock.rate)
    for timeline in found:
        clock = timeline.clock
        name = f"earmark-{float(clock.rate):.5g}{'df' * (is_edl and clock.drop)}" if len(found) > 1 else "earmark"
        if is_edl and len(timeline.cuts) > MOST_EVENTS:
            for number, cuts in enumerate(batched(timeline.cuts, MOST_EVENTS, strict=False), 1):
                yield f"{name}-part{number:03}", Timeline(timeline.clock, list(cuts))
        else:
            yield name, timeline
