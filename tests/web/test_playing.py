import io

import av
import numpy as np
import pytest

from earmark.media.container import open_media
from earmark.media.playable import examine
from earmark.media.preview import write_sound, write_video
from earmark.media.stretch import Stretch
from earmark.media.track import Track
from earmark.records import Source
from tests.sounds import RATE, Coding, cut, greeting, hiss, join, silence, welcome, write
from tests.web.serving import get, id_of

WHOLE = Source(0, None)


def lag(heard, expected):
    """In seconds, at the peak of their correlation."""
    size = len(heard) + len(expected)
    peak = np.fft.irfft(np.fft.rfft(heard, size) * np.fft.rfft(expected, size).conj()).argmax()
    return min(peak, size - peak) / RATE


def test_media_is_served_in_ranges(client, collection):
    response = client.get(f"api/recordings/{id_of(client, 'camera')}/media", headers={"range": "bytes=100-199"})
    assert (response.status_code, response.headers["content-type"]) == (206, "video/mp4")
    assert response.content == (collection / "camera.mp4").read_bytes()[100:200]


def test_an_offline_recording_says_so_and_still_has_its_words(client):
    address = f"recordings/{id_of(client, 'unplugged')}"
    assert get(client, address)["offline"] == "the file is not there"
    assert "connect its drive" in client.get(f"api/{address}/media").json()["detail"]
    assert "radio" in [word["text"] for word in get(client, f"{address}/words", start=2, end=4)]


def test_the_waveform_is_of_the_track_that_is_asked_for(client):
    address = f"recordings/{id_of(client, 'two tracks')}/waveform"
    quiet, spoken = (get(client, address, track=track, seconds=8, peaks=2)["peaks"] for track in (0, 1))
    assert max(quiet) < 0.01
    assert spoken == pytest.approx([np.abs(greeting()).max(), 0], abs=0.01)
    assert "no audio track 2" in client.get(f"api/{address}?track=2").json()["detail"]


@pytest.mark.parametrize(
    ("name", "coding", "media_type"),
    [
        ("a.wav", Coding(), "audio/wav"),
        ("a.opus", Coding("libopus", 48_000), "audio/ogg"),
        ("a.m4a", Coding("aac", 44_100), "audio/mp4"),
        ("a.mp3", Coding("libmp3lame", 44_100), None),
        ("a.aac", Coding("aac", 44_100), None),
        ("a.wma", Coding("wmav2", 44_100), None),
        ("a.mxf", Coding("pcm_s16le", 48_000, "mpeg2video"), None),
        ("a.ts", Coding("mp2", 48_000, "mpeg2video"), None),
    ],
)
def test_a_converted_stretch_is_where_indexing_heard_it(tmp_path, name, coding, media_type):
    file = write(tmp_path / name, join(hiss(5, 0.1), silence(5), greeting(), welcome()), coding=coding)
    assert examine(file, 18).media_type == media_type
    write_sound(Stretch(file, WHOLE, 12, 4), preview := tmp_path / "preview")
    with open_media(file) as container:
        heard = Track(container, 0).read(12 * RATE, 16 * RATE)[0]
    played = Stretch(preview, WHOLE, 0, 4).sound()
    assert np.abs(played).max() > 0.1
    assert lag(played, heard) < 0.06


@pytest.mark.parametrize(("name", "codec"), [("a.ts", "mp2"), ("a.opus", "libopus")])
def test_joined_broadcasts_are_converted_on_one_timeline(tmp_path, name, codec):
    sounds = greeting(), greeting(), welcome()
    parts = [write(tmp_path / name, sound, coding=Coding(codec, 48_000)).read_bytes() for sound in sounds]
    (file := tmp_path / name).write_bytes(b"".join(parts))
    assert examine(file, 12).media_type is None
    assert lag(Stretch(file, WHOLE, 9, 2).sound(), cut(welcome(), 1, 3)) < 0.1


def test_inverted_channels_do_not_cancel(tmp_path):
    file = write(tmp_path / "a.wav", [greeting(), -greeting()])
    assert np.abs(Stretch(file, WHOLE, 0, 4).sound()) == pytest.approx(np.abs(greeting()), abs=0.001)


@pytest.mark.parametrize(("name", "coding"), [("a.ts", ("mp2", "mpeg2video")), ("a.mkv", ("flac", "libx264"))])
def test_a_converted_video_starts_on_the_right_picture(tmp_path, name, coding):
    file = write(tmp_path / name, join(silence(4), greeting()), coding=Coding(coding[0], 48_000, coding[1]))
    write_video(Stretch(file, WHOLE, 5, 2), preview := tmp_path / "preview.mp4")
    with av.open(io.BytesIO(preview.read_bytes())) as container:
        # Each picture's brightness is its number, at 25 a second.
        seen = [(frame.time, frame.to_ndarray(format="rgb24").mean() / 25 - 5) for frame in container.decode(video=0)]
    assert len(seen) >= 49
    assert [shown for _, shown in seen] == pytest.approx([time for time, _ in seen], abs=0.2)
    assert lag(Stretch(preview, WHOLE, 0, 2).sound(), cut(greeting(), 1, 3)) < 0.03
