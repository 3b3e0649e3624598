"""Opens a file with FFmpeg in such a way that it can reach no other file and no network address."""

import mimetypes
from functools import cache
from pathlib import Path

import av
from av.container import InputContainer

from earmark.errors import MediaError, NotMediaError

# These demuxers open whatever their text names. FFmpeg picks them by content, so the file's name is no guard.
_FOLLOW_LINKS = {"concat", "dash", "hls", "image2", "imf", "rtp", "rtsp", "sap", "sdp", "vobsub", "webm_dash_manifest"}
# This one synthesises endless tones from a text file.
_SYNTHESISE = {"sbg"}
_PLAYLISTS = {".m3u", ".m3u8", ".pls", ".ram", ".asx", ".wax", ".wvx"}
# Python's table of media types depends on the machine; these are recordings whatever it says.
_RECORDINGS = {
    ".aac", ".ac3", ".aif", ".aiff", ".amr", ".ape", ".awb", ".bwf", ".caf", ".ds2", ".dss", ".flac", ".m4a", ".m4b",
    ".mka", ".mp3", ".oga", ".ogg", ".opus", ".rf64", ".w64", ".wav", ".wma", ".3gp", ".asf", ".avi", ".flv", ".m2ts",
    ".m4v", ".mkv", ".mov", ".mp4", ".mpg", ".mts", ".mxf", ".ts", ".vob", ".webm", ".wmv",
}  # fmt: skip


def open_media(path: Path) -> InputContainer:
    """A container with at least one audio track.

    Content decides what is a recording. The name only decides whether a file without sound is worth reporting.
    """
    failure = MediaError if _named_as_recording(path) else NotMediaError
    try:
        with path.open("rb") as file:
            if not file.read(1):
                raise failure("the file is empty")
        options = {"protocol_whitelist": "file", "format_whitelist": _allowed_formats()}
        container = av.open(f"file:{path.absolute()}", "r", container_options=options)
    except av.FFmpegError as error:
        raise failure("not a recording that FFmpeg can read") from error
    except OSError as error:
        raise failure(f"cannot be read: {error.strerror}") from error
    if not container.streams.audio:
        container.close()
        raise failure("has no audio track")
    return container


def _named_as_recording(path: Path) -> bool:
    suffix = path.suffix.lower()
    kind = mimetypes.guess_type(f"name{suffix}")[0] or ""
    return suffix in _RECORDINGS or (kind.startswith(("audio/", "video/")) and suffix not in _PLAYLISTS)


@cache
def _allowed_formats() -> str:
    return ",".join(sorted(av.formats_available - _FOLLOW_LINKS - _SYNTHESISE))
