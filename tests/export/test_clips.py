"""Clips and reels, measured on video whose flashes and beeps coincide."""

from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest

from earmark import EarmarkError
from earmark.export import CLIP_FORMATS, Span, cut_clips, join_clips, read_spans
from tests.films import AWKWARD, NTSC, Film, beeps, flashes, hit, number_of, pictures
from tests.sounds import EXAMPLES, RATE, Coding, hiss, join, lecture, silence, write
from training.corpus import read_audio

SOURCES = {
    "drop-frame.mov": Film(timecode="00:59:55;00"),
    "film.mp4": Film(Fraction(24000, 1001), sample_rate=44_100),
    "late sound.mkv": Film(Fraction(50), (320, 240), codecs=("libx264", "flac"), sound_from=1.25),
    "broadcast.ts": Film(Fraction(25), codecs=("mpeg2video", "mp2")),
    "web.webm": Film(Fraction(30), codecs=("libvpx", "libopus")),
    "master.mxf": Film(Fraction(25), codecs=("mpeg2video", "pcm_s16le")),
}


@pytest.fixture(scope="module")
def films(tmp_path_factory):
    folder = tmp_path_factory.mktemp("films")
    return {name: film.write(folder / name) for name, film in SOURCES.items()}


def around(path, first, last):
    """A hit from the beep of one second to that of another."""
    return hit(path, first + 0.5, last + 0.62)


@pytest.mark.parametrize("name", SOURCES)
def test_a_clip_has_the_right_frames_in_step_with_its_sound(films, name, tmp_path):
    film, source = SOURCES[name], films[name]
    (cutting,) = cut_clips([around(source, 6, 8)], tmp_path)
    numbers = [number_of(grey) for _, grey in pictures(cutting.clip)]
    assert numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    assert 4 < film.flash(6) - numbers[0] < 0.3 * film.rate and 4 < numbers[-1] - film.flash(8) < 0.4 * film.rate
    # MPEG's audio encoder delays the sound, and the source does not say so.
    lag = beeps(source)[-1] - flashes(source)[-1]
    assert np.subtract(beeps(cutting.clip), flashes(cutting.clip)) == pytest.approx([lag] * 3, abs=0.002)
    assert cutting.span.start + flashes(cutting.clip)[0] == pytest.approx(flashes(source)[6], abs=0.002)
    with av.open(cutting.clip) as container:
        assert container.streams.video[0].average_rate == film.rate


def test_a_long_reel_does_not_drift(films, tmp_path):
    hits = [around(films["drop-frame.mov"], second, second) for second in [9, 7, 5, 3, 1] * 8]
    assert len(join_clips(hits, tmp_path / "reel.mp4")) == 40
    assert np.subtract(beeps(tmp_path / "reel.mp4"), flashes(tmp_path / "reel.mp4")) == pytest.approx(
        [0] * 40, abs=0.001
    )


def test_a_reel_of_unlike_sources_has_one_size_and_rate_and_stays_in_step(films, tmp_path):
    radio = write(tmp_path / "radio.wav", join(silence(1), hiss(0.5, 0.02), silence(1)))
    others = [around(films[name], 4, 4) for name in ("film.mp4", "web.webm", "master.mxf")]
    small = Film(Fraction(25), (64, 64), 3).write(tmp_path / "small.mp4")
    hits = [around(small, 1, 1), hit(radio, 1, 1.5), *others, around(films["drop-frame.mov"], 2, 5)]
    spans = join_clips(hits, reel := tmp_path / "reel.mov")
    with av.open(reel) as container:
        video, audio = container.streams.video[0], container.streams.audio[0]
        assert (video.codec_context.width, video.codec_context.height, video.average_rate) == (160, 96, NTSC)
        for stream in (video, audio):
            seconds = float(stream.duration * stream.time_base)
            assert seconds == pytest.approx(sum(span.end - span.start for span in spans), abs=0.002)
    assert np.subtract(beeps(reel), flashes(reel)) == pytest.approx([0] * 8, abs=0.5 / NTSC + 0.002)
    square = next(grey for time, grey in pictures(reel) if time == flashes(reel)[0])
    assert (square[10] > 128).sum() == pytest.approx(96, abs=2)


def test_a_broadcast_whose_clock_is_reset_is_cut_by_running_time(films, tmp_path):
    (joined := tmp_path / "joined.ts").write_bytes(films["broadcast.ts"].read_bytes() * 2)
    for cutting, second in zip(
        cut_clips([around(joined, 12, 13), around(joined, 20, 21)], tmp_path), (0, 8), strict=True
    ):
        assert Film(Fraction(25)).flash(second) in [number_of(grey) for _, grey in pictures(cutting.clip)][:10]
        assert np.subtract(beeps(cutting.clip), flashes(cutting.clip)) == pytest.approx([0, 0], abs=0.012)


@pytest.mark.parametrize("rotation", [90, 180, -90])
def test_a_phone_s_picture_is_turned_upright(tmp_path, rotation):
    source = Film(seconds=2, rotation=rotation).write(tmp_path / "phone.mp4")
    (cutting,) = cut_clips([around(source, 1, 1)], tmp_path)
    turned_back = [np.rot90(grey, -rotation // 90) for _, grey in pictures(cutting.clip)]
    assert turned_back[0].shape == (96, 160) and Film().flash(1) in map(number_of, turned_back)


@pytest.mark.parametrize("form", CLIP_FORMATS)
def test_each_format_has_the_sound_at_its_time(films, form, tmp_path):
    (cutting,) = cut_clips([around(films["film.mp4"], 3, 4)], tmp_path, form=form)
    assert np.add(beeps(cutting.clip), cutting.span.start) == pytest.approx(beeps(films["film.mp4"])[3:5], abs=0.008)
    with av.open(cutting.clip) as container:
        assert len(container.streams.video) == (form in ("mp4", "mov", "mkv"))


@pytest.mark.parametrize(("name", "codec"), [("a.mp3", "libmp3lame"), ("a.opus", "libopus"), ("a.m4a", "aac")])
def test_a_seek_gives_the_samples_that_indexing_heard(tmp_path, name, codec):
    source = write(tmp_path / name, lecture(), coding=Coding(codec, 48_000))
    (cutting,) = cut_clips([hit(source, 13.5, 14.1)], tmp_path)
    clip, first = read_audio(cutting.clip), round(cutting.span.start * RATE)
    assert np.corrcoef(clip, read_audio(source)[first : first + len(clip)])[0, 1] > 0.99


def test_chained_ogg_is_cut_by_running_time(tmp_path):
    parts = [
        write(tmp_path / "part.opus", part, coding=Coding("libopus", 48_000)).read_bytes()
        for part in (hiss(9, 0.1), lecture())
    ]
    (source := tmp_path / "radio.opus").write_bytes(b"".join(parts))
    (cutting,) = cut_clips([hit(source, 9 + 13.5, 9 + 14.1)], tmp_path)
    (alone,) = cut_clips([hit(tmp_path / "part.opus", 13.5, 14.1)], tmp_path)
    assert (cutting.span.start - 9, cutting.span.end - 9) == pytest.approx((alone.span.start, alone.span.end), abs=0.06)


@pytest.mark.parametrize("noise", [0, 0.004])
def test_clips_of_speech_begin_and_end_between_words(talks, tmp_path, noise):
    words = talks.transcript(talks.index.parent / "lecture.opus")
    source = write(tmp_path / "talk.wav", lecture() + hiss(len(lecture()) / RATE, noise))
    hits = [hit(source, word.start, word.end) for word in words[::5]]
    for one, cutting in zip(hits, cut_clips(hits, tmp_path), strict=True):
        start, end = cutting.span.start, cutting.span.end
        assert one.start - 5 <= start <= one.start and one.end <= end + 0.05 <= one.end + 5
        assert not [word for word in words for cut in (start, end) if word.start + 0.1 < cut < word.end - 0.1]


def test_the_nearest_pause_is_taken_and_a_pad_reaches_past_it(tmp_path):
    phrase = join(hiss(0.9, 0.1), silence(0.1), hiss(1, 0.1), silence(1))
    source = write(tmp_path / "talk.wav", np.tile(phrase, 5))
    spans = [next(cut_clips([hit(source, 7.2, 7.6)], tmp_path, pad=pad)).span for pad in (0, 2.5)]
    assert [(span.start, span.end) for span in spans] == [pytest.approx(s, abs=0.04) for s in [(5.8, 8.2), (2.8, 11.2)]]


def test_a_clip_has_the_hit_s_own_track_and_channel(tmp_path):
    voice = join(silence(1), hiss(0.5, 0.1), silence(1))
    source = write(tmp_path / "tracks.mkv", silence(2.5), np.outer([0, 0, 0, 1, 0, 0], voice))
    for cutting in cut_clips([hit(source, 1, 1.5, track=1, channel=channel) for channel in (3, None)], tmp_path):
        assert np.std(read_audio(cutting.clip)) == pytest.approx(0.1 * (0.5 / 0.9) ** 0.5, rel=0.1)


def test_neighbours_are_heard_once_in_a_reel(films, tmp_path):
    hits = [around(films["film.mp4"], 2, 4), around(films["film.mp4"], 3, 5)]
    assert len(join_clips(hits, tmp_path / "reel.wav")) == 1 and len(beeps(tmp_path / "reel.wav")) == 4


def test_a_bad_hit_costs_one_clip_but_a_whole_reel(tmp_path):
    source = EXAMPLES / "lecture.opus"
    hits = [hit(tmp_path / "gone.mp4", 1, 2), hit(source, 900, 901), hit(source, 1, 2, track=1)]
    *bad, good = cut_clips([*hits, hit(source, 1, 2, f"../{AWKWARD}")], tmp_path / "clips")
    for cutting, cause in zip(bad, ["No such file", "no sound at 900 s", "lacks the hit's track"], strict=True):
        assert cause in cutting.problem
    assert list((tmp_path / "clips").iterdir()) == [good.clip]
    with pytest.raises(EarmarkError, match="no sound at 900 s"):
        join_clips([hit(source, 1, 2), hits[1]], tmp_path / "reel.wav")
    assert not (tmp_path / "reel.wav").exists()


def test_a_reel_never_replaces_a_file(tmp_path):
    before = (source := write(tmp_path / "talk.wav", hiss(2, 0.1))).read_bytes()
    with pytest.raises(EarmarkError, match="never replaced"):
        join_clips([hit(source, 0, 1)], source)
    assert source.read_bytes() == before


ROW = '{"file": "é.wav", "start": 1, "end": 2.5}'


@pytest.mark.parametrize(
    "data",
    [
        f"{ROW}\n{ROW}".replace("}", ', "track": 0.0, "channel": null}').encode(),
        f"\ufeff{ROW}\r\n\r\n\ufeff{ROW}\r\n".encode(),
        f"{ROW}\r\n{ROW}\r\n".encode("utf-16"),
        f"[{ROW},\n{ROW}]".replace(", ", ",\n").encode(),
    ],
)
def test_hits_are_read_as_tools_save_them(data):
    assert read_spans(data, "hits") == [Span(Path("é.wav"), 1, 2.5)] * 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("talk.wav", "not JSON"),
        ('{"file": "a"}', "it has no 'start'"),
        (ROW.replace("2.5", "NaN"), "its 'end' is not a number"),
        (ROW.replace("2.5", "0.5"), "it ends before it starts"),
        (ROW.replace("}", ', "track": -1}'), "its 'track'"),
    ],
)
def test_a_bad_row_is_named_by_its_line(line, cause):
    with pytest.raises(EarmarkError, match=f"^hits:3: {cause}"):
        read_spans(f"{ROW}\n\n{line}\n".encode(), "hits")
