import http.server
import shutil
import threading

import numpy as np
import pytest

from earmark import State
from earmark.media.windows import MediaReader
from tests.films import Film
from tests.sounds import Coding, greeting, join, silence, write
from training.corpus import ROOT

FORMATS = {
    "8k.wav": Coding("pcm_mulaw", 8000),
    "192k.wav": Coding("pcm_s24le", 192_000),
    "rf64.wav": Coding("pcm_f32le", 48_000, options=(("rf64", "always"),)),
    "a.flac": Coding("flac", 96_000),
    "a.mp3": Coding("libmp3lame", 44_100),
    "a.m4a": Coding("aac", 44_100),
    "a.opus": Coding("libopus", 48_000),
    "a.wma": Coding("wmav2", 44_100),
    "a.mp4": Coding("aac", 48_000, "mpeg4"),
    "a.mov": Coding("pcm_s16be", 48_000, "mpeg4"),
    "a.mxf": Coding("pcm_s16le", 48_000, "mpeg2video"),
    "a.mkv": Coding("ac3", 48_000, "mpeg4"),
    "a.webm": Coding("libopus", 48_000, "libvpx"),
    "talk-10:30.ts": Coding("mp2", 48_000, "mpeg2video"),
}


@pytest.fixture
def message_at(archive, tmp_path_factory):
    """When "message" starts in the greeting."""
    path = write(tmp_path_factory.mktemp("plain") / "plain.wav", greeting())
    other = type(archive)(path.parent / "index")
    other.add(path)
    return other.find("message")[0].start


def starts(archive, path):
    archive.add(path)
    return [hit.start for hit in archive.find("message", path)]


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_gives_the_same_time(archive, tmp_path, message_at, name):
    path = write(tmp_path / name, join(silence(2), greeting()), coding=FORMATS[name])
    assert starts(archive, path) == pytest.approx([2 + message_at], abs=0.17)
    assert archive.status().entries[0].problem is None


def test_amr_is_read(archive, message_at):
    assert starts(archive, ROOT / "tests" / "data" / "voicemail.amr") == pytest.approx([message_at], abs=0.17)


def test_an_unknown_video_codec_does_not_matter(archive, tmp_path):
    path = write(tmp_path / "a.mkv", greeting(), coding=FORMATS["a.mkv"])
    assert b"V_MPEG4/ISO/ASP" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"V_MPEG4/ISO/ASP", b"V_NOBODY/KNOWS!"))
    assert len(starts(archive, path)) == 1


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "talk-10:30.ts"])
def test_sound_that_starts_after_the_picture_keeps_its_time(archive, tmp_path, message_at, name):
    path = write(tmp_path / name, greeting(), coding=FORMATS[name], starts=[7])
    assert starts(archive, path) == pytest.approx([7 + message_at], abs=0.17)


def test_a_broadcast_clock_counts_from_the_start_of_the_file(archive, tmp_path, message_at):
    path = write(tmp_path / "a.ts", greeting(), coding=Coding("mp2", 48_000), starts=[36_000])
    assert starts(archive, path) == pytest.approx([message_at], abs=0.17)


@pytest.mark.parametrize(("name", "later"), [("a.mkv", 4.6), ("a.mkv", 9), ("a.ts", 30), ("a.mkv", 90_000)])
def test_a_gap_in_the_timestamps_is_kept(archive, tmp_path, message_at, name, later):
    path = write(tmp_path / name, join(greeting(), silence(0.08)), coding=Coding("mp2", 48_000), starts=[0, later])
    assert starts(archive, path) == pytest.approx([message_at, later + message_at], abs=0.17)


def test_time_runs_on_through_joined_broadcasts_of_different_layouts(archive, tmp_path, message_at):
    mono = write(tmp_path / "1.ts", greeting(), coding=Coding("mp2", 48_000))
    stereo = write(tmp_path / "2.ts", np.stack([greeting()] * 2), coding=Coding("mp2", 32_000))
    (tmp_path / "both.ts").write_bytes(mono.read_bytes() + stereo.read_bytes())
    assert starts(archive, tmp_path / "both.ts") == pytest.approx([message_at, 4 + message_at], abs=0.2)


def test_samples_that_are_not_numbers_spoil_nothing_else(archive, tmp_path):
    samples = join(silence(1), greeting())
    samples[100], samples[200] = np.nan, np.inf
    assert len(starts(archive, write(tmp_path / "a.wav", samples, coding=Coding("pcm_f32le")))) == 1


def test_the_timecode_of_a_matroska_file_is_known(tmp_path):
    Film(seconds=1, timecode="10:00:00:00").write(tmp_path / "a.mkv")
    with MediaReader(tmp_path / "a.mkv") as reader:
        assert reader.timecode == "10:00:00:00"


def test_the_frame_rate_of_a_video_is_known(tmp_path):
    with MediaReader(write(tmp_path / "a.mxf", greeting(), coding=FORMATS["a.mxf"])) as reader:
        assert (reader.frame_rate, reader.timecode) == ("25", "00:00:00:00")


@pytest.mark.parametrize("name", ["192k.wav", "a.flac", "a.mp3", "a.mkv", "a.wma", "a.mxf"])
def test_a_damaged_tail_keeps_what_decodes_with_a_warning(archive, tmp_path, name):
    path = write(tmp_path / name, np.tile(greeting(), 3), coding=FORMATS[name])
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * 0.7)])
    assert len(starts(archive, path)) == 2
    (entry,) = archive.status().entries
    assert entry.state is State.INDEXED
    assert entry.problem


def test_bad_files_are_named_with_their_cause_and_the_run_goes_on(archive, tmp_path):
    write(tmp_path / "z.wav", greeting())
    (tmp_path / "empty.mp3").touch()
    (tmp_path / "junk.mp4").write_text("<html>not found</html>")
    (tmp_path / "gone.wav").symlink_to(tmp_path / "nowhere")
    (tmp_path / "header.wav").write_bytes((tmp_path / "z.wav").read_bytes().partition(b"data")[0] + b"data\0\0\0\0")
    write(tmp_path / "mute.mp4", coding=Coding(video="mpeg4"))
    (tmp_path / "notes.txt").write_text("some notes\n" * 100)
    (tmp_path / "report.pdf").write_bytes(b"%PDF-1.4\n" + bytes(range(256)) * 20)
    (tmp_path / "photo%d.ppm").write_bytes(b"P6 1 1 255\n\0\0\0")
    shutil.copy(tmp_path / "z.wav", tmp_path / "no-extension")
    archive.add(tmp_path)
    entries = {entry.file.name: entry for entry in archive.status().entries}
    assert {name: entry.problem for name, entry in entries.items() if entry.state is State.FAILED} == {
        "empty.mp3": "the file is empty",
        "gone.wav": "cannot be read: No such file or directory",
        "header.wav": "its audio track is empty",
        "junk.mp4": "not a recording that FFmpeg can read",
        "mute.mp4": "has no audio track",
    }
    assert {name for name, entry in entries.items() if entry.state is State.SKIPPED} == {
        "notes.txt",
        "report.pdf",
        "photo%d.ppm",
    }
    assert [hit.file.name for hit in archive.find("message")] == ["no-extension", "z.wav"]


def test_a_playlist_opens_no_address_and_no_other_file(archive, tmp_path):
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    write(tmp_path / ".secret" / "a.ts", greeting(), coding=Coding("mp2", 48_000))
    write(tmp_path / "secret.wav", greeting())
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{}\n#EXT-X-ENDLIST\n"
        texts = {
            "web.m3u8": playlist.format(f"http://127.0.0.1:{server.server_port}/a.ts"),
            "web.mp3": playlist.format(f"http://127.0.0.1:{server.server_port}/a.ts"),
            "local.m3u8": playlist.format(".secret/a.ts"),
            "script.wav": "ffconcat version 1.0\nfile secret.wav\n",
        }
        for name, text in texts.items():
            (tmp_path / name).write_text(text)
        try:
            status = archive.add(*(tmp_path / name for name in texts))
        finally:
            server.shutdown()
    assert (len(status.entries), status.seconds, requests) == (4, 0, [])
