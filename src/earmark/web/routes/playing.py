"""One recording: its media, waveform and transcript."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import av
from fastapi import APIRouter, HTTPException, Query
from pydantic import Field
from starlette.responses import FileResponse

from earmark.errors import MediaError
from earmark.media.playable import Playable, examine
from earmark.media.stretch import Stretch
from earmark.records import Entry, Source, State
from earmark.web import limits
from earmark.web.holdings import as_text
from earmark.web.schema import Count, Model, Playback, Time, TimedWord, Waveform
from earmark.web.site import TheSite

router = APIRouter(prefix="/recordings/{recording}", tags=["play"])


class Part(Model):
    start: Time = 0
    seconds: float = Field(20, ge=0.1, le=limits.STRETCH_SECONDS)
    track: Count = 0
    channel: Count | None = None
    """The default is a mix of all."""

    def of(self, entry: Entry) -> Stretch:
        return Stretch(entry.file, Source(self.track, self.channel), self.start, self.seconds)


class Converted(Part):
    picture: bool = False


class Drawn(Part):
    peaks: int = Field(400, ge=1, le=1600)


@router.get("")
def describe_recording(site: TheSite, recording: str) -> Playback:
    """Whether it can be played, and how."""
    holdings = site.holdings()
    entry = holdings.entry(recording)
    playback = Playback(recording=holdings.described(entry), file=as_text(entry.file), offline=None)
    try:
        playable = _examined(entry)
        playback.media_type, playback.has_picture = playable.media_type, playable.has_picture
    except MediaError as error:
        playback.offline = str(error)
    return playback


@router.get("/media", response_class=FileResponse)
def read_media(site: TheSite, recording: str) -> FileResponse:
    """The file as it is, with ranges."""
    with _online(site.holdings().entry(recording)) as entry:
        return FileResponse(entry.file, media_type=_examined(entry).media_type or "application/octet-stream")


@router.get("/preview", response_class=FileResponse)
def read_preview(site: TheSite, recording: str, asked: Annotated[Converted, Query()]) -> FileResponse:
    """A stretch as WAV or, with `picture`, as MP4, with ranges. Its time 0 is `start`."""
    with _online(site.holdings().entry(recording)) as entry:
        path = site.previews.file(asked.of(entry), picture=asked.picture)
    return FileResponse(path, media_type="video/mp4" if asked.picture else "audio/wav")


@router.get("/waveform")
def read_waveform(site: TheSite, recording: str, asked: Annotated[Drawn, Query()]) -> Waveform:
    with _online(site.holdings().entry(recording)) as entry:
        return Waveform(peaks=[round(min(peak, 1), 5) for peak in asked.of(entry).peaks(asked.peaks).tolist()])


@router.get("/words")
def read_words(site: TheSite, recording: str, start: Time = 0, end: Time = limits.LATEST_SECOND) -> list[TimedWord]:
    """The model's best guess. It comes from the index, so the file may be offline."""
    words = (word for word in site.transcript(recording) if word.end > start and word.start < end)
    return [TimedWord.model_validate(word, from_attributes=True) for word in words]


def _examined(entry: Entry) -> Playable:
    """Also the check that what has the recording's name now is still a recording."""
    _check_is_there(entry)
    return examine(entry.file, entry.seconds if entry.state is State.INDEXED else None)


def _check_is_there(entry: Entry) -> None:
    if not os.path.isfile(entry.file):
        raise MediaError("the file is not there")


@contextmanager
def _online(entry: Entry) -> Iterator[Entry]:
    try:
        _check_is_there(entry)
        yield entry
    except (MediaError, av.FFmpegError, OSError) as error:
        there = os.path.isfile(entry.file)
        next_step = "if it has changed, index it again" if there else "connect its drive, or index it where it is now"
        raise HTTPException(404, f"{entry.file}: {getattr(error, 'strerror', error)}; {next_step}") from error
