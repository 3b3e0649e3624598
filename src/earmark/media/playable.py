"""Tells whether a browser can play a file as it is, and at the times that the index has for it."""

from dataclasses import dataclass
from pathlib import Path

import av
from av.format import Flags

from earmark.media.container import open_media
from earmark.media.probe import moving_picture, origin

# For each demuxer: the media type, and its audio and video codecs. Browsers play MP3 and bare AAC too, but they seek in
# those by guessing from the bit rate, and can land seconds away.
_NATIVE = {
    "wav": ("wav", {"pcm_s16le", "pcm_s24le", "pcm_f32le", "pcm_u8"}, set()),
    "flac": ("flac", {"flac"}, set()),
    "ogg": ("ogg", {"opus", "vorbis"}, set()),
    "mov": ("mp4", {"aac"}, {"h264", "hevc", "av1"}),
    "matroska": ("webm", {"opus", "vorbis"}, {"vp8", "vp9", "av1"}),
}
_SAME_ORIGIN_SECONDS = 0.05
_SAME_LENGTH_SECONDS = 2


@dataclass(frozen=True)
class Playable:
    media_type: str | None
    """None if it has to be converted."""
    has_picture: bool


def examine(path: Path, decoded_seconds: float | None) -> Playable:
    """`decoded_seconds` is its true length, if that is known."""
    with open_media(path) as container:
        video, (audio, *other_tracks) = moving_picture(container), container.streams.audio
        # In chained Ogg the clock restarts, and the header tells of one part only.
        steady = (
            decoded_seconds is None
            or not container.format.flags & Flags.ts_discont.value
            or abs((container.duration or 0) / av.time_base - decoded_seconds) <= _SAME_LENGTH_SECONDS
        )
        subtype, sounds, pictures = _NATIVE.get(container.format.name.partition(",")[0], ("", set(), set()))
        native = (
            steady
            and not other_tracks
            and abs(origin(container)) <= _SAME_ORIGIN_SECONDS
            and audio.codec_context is not None
            and audio.codec_context.codec.canonical_name in sounds
            and (video is None or video.codec_context.codec.canonical_name in pictures)
        )
        media_type = f"{'video' if video else 'audio'}/{subtype}" if native else None
        return Playable(media_type, video is not None)
