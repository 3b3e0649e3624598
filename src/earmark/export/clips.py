"""Cuts hits out of their recordings, as a clip for each or as one reel."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock

from earmark.cores import on_all_cores, usable_cores
from earmark.errors import EarmarkError, MediaError
from earmark.export.reel import Piece, naming, write_reel
from earmark.export.saving import new_file
from earmark.export.spans import Span, check_pad
from earmark.export.text import file_stem
from earmark.media.excerpt import Recording
from earmark.media.pauses import REACH_SECONDS, nearest_pauses
from earmark.media.pool import ContainerPool
from earmark.media.writer import KINDS, Kind
from earmark.records import SAMPLE_RATE, Hit, Word

CLIP_FORMATS = tuple(KINDS)

_LONGEST_SECONDS = 3600


@dataclass(frozen=True, slots=True)
class Cutting:
    """What became of a hit: the `span` that was cut and the `clip` that it is in, or else the `problem`."""

    span: Span
    clip: Path | None
    problem: str | None = None


def cut_clips(
    hits: Iterable[Hit | Word | Span], folder: str | os.PathLike[str], *, form: str | None = None, pad: float = 0
) -> Iterator[Cutting]:
    """As it is iterated, writes a clip for each in order, on all cores. A hit that cannot be cut stops no other.

    `form` is a file's ending: by default mp4 for video and wav for sound. Pauses are sought beyond `pad` seconds.
    """
    if form is not None:
        _kind(form, form)
    spans = _spans(hits, pad)
    recordings, threads = _Recordings(spans, pad), max(1, usable_cores() // max(1, len(spans)))

    def cut(numbered: tuple[int, Span]) -> Cutting:
        number, span = numbered
        try:
            piece = recordings.widened(span)
            ending = form.lower() if form else "mp4" if piece.recording.facts.picture else "wav"
            name = f"{number:0{max(3, len(str(len(spans))))}}-{_describe(span)}.{ending}"
            with new_file(Path(folder, name), renumber=True) as path:
                (piece,) = write_reel([piece], path, KINDS[ending], threads)
        except MediaError as error:
            return Cutting(span, None, str(error))
        return Cutting(piece.span, path)

    def cut_all() -> Iterator[Cutting]:
        with closing(recordings):
            yield from on_all_cores(cut, enumerate(spans, 1), 2 * usable_cores())

    return cut_all()


def join_clips(hits: Iterable[Hit | Word | Span], reel: str | os.PathLike[str], *, pad: float = 0) -> list[Span]:
    """Writes one new file with all of them in order, and returns its spans. Neighbours that overlap become one."""
    kind, spans = _kind(Path(reel).suffix[1:], os.fspath(reel)), _spans(hits, pad)
    if not spans:
        raise EarmarkError(f"{reel}: there are no hits to join")
    with new_file(Path(reel), renumber=False) as path, closing(_Recordings(spans, pad)) as recordings:
        pieces: list[Piece] = []
        for piece in on_all_cores(recordings.widened, spans, 64):
            if pieces and _runs_on(last := pieces[-1].span, piece.span):
                pieces[-1] = replace(piece, span=replace(last, end=max(last.end, piece.span.end)))
            else:
                pieces.append(piece)
        return [piece.span for piece in write_reel(pieces, path, kind, usable_cores())]


def _runs_on(last: Span, span: Span) -> bool:
    same = (last.file, last.track, last.channel) == (span.file, span.track, span.channel)
    return same and last.start <= span.start <= last.end


def _kind(ending: str, subject: str) -> Kind:
    if ending.lower() not in KINDS:
        raise EarmarkError(f"{subject}: a clip is written as one of {', '.join(KINDS)}")
    return KINDS[ending.lower()]


def _spans(hits: Iterable[Hit | Word | Span], pad: float) -> list[Span]:
    check_pad(pad)
    return [Span(hit.file, hit.start, hit.end, hit.track, hit.channel, getattr(hit, "query", "")) for hit in hits]


def _describe(span: Span) -> str:
    """Such as `Kawahara-lecture-1m02s`."""
    minutes, seconds = divmod(int(span.start), 60)
    time = f"{minutes // 60}h{minutes % 60:02}m{seconds:02}s" if minutes >= 60 else f"{minutes}m{seconds:02}s"
    return f"{file_stem(f'{span.query[:40]}-{span.file.stem}')}-{time}"


class _Recordings:
    """Opens each recording once, whichever thread first needs it."""

    def __init__(self, spans: Sequence[Span], pad: float) -> None:
        self._pad, self._pool = pad, ContainerPool()
        self._until = {span.file: span.end + pad + 2 * REACH_SECONDS for span in sorted(spans, key=lambda one: one.end)}
        self._locks = {file: Lock() for file in self._until}
        self._opened: dict[Path, Recording] = {}

    def close(self) -> None:
        self._pool.close()

    def widened(self, span: Span) -> Piece:
        with naming(span.file):
            with self._locks[span.file]:
                if span.file not in self._opened:
                    self._opened[span.file] = Recording(span.file, self._until[span.file], self._pool)
            recording = self._opened[span.file]
            channels = recording.facts.channels
            if span.track >= len(channels) or (span.channel or 0) >= channels[span.track]:
                raise MediaError("it lacks the hit's track or channel; search it again")
            if span.end - span.start > _LONGEST_SECONDS:
                raise MediaError("a clip may last an hour at most; split it")
            start, end = max(0, span.start - self._pad), span.end + self._pad
            first = max(0, start - REACH_SECONDS)
            sound = recording.sound(span.track, first, end + REACH_SECONDS, SAMPLE_RATE)
            if (last := first + sound.shape[1] / SAMPLE_RATE) <= span.start:
                raise MediaError(f"it has no sound at {span.start:g} s; search it again, in case it has changed")
            voice = sound if span.channel is None else sound[[span.channel]]
            start, end = nearest_pauses(voice, start - first, min(end, last) - first)
            return Piece(recording, replace(span, start=first + start, end=first + end))
