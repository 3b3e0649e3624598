from itertools import pairwise

import numpy as np
import pytest

from earmark.acoustic.graph import MAX_FRAMES
from earmark.media import windows
from earmark.media.channels import distinct_voices
from earmark.media.windows import MediaReader
from tests.sounds import RATE, Coding, cut, greeting, hiss, join, lecture, silence, welcome, write
from training import degrade


def read(path):
    with MediaReader(path) as reader:
        return list(reader.windows())


@pytest.mark.parametrize("noise", [0, 0.05])
def test_windows_cover_the_recording_and_fit_the_model(tmp_path, noise):
    samples = 0.7 * np.tile(lecture(), 3)
    samples += hiss(len(samples) / RATE, noise)
    found = read(write(tmp_path / "a.wav", samples, coding=Coding("pcm_f32le")))
    assert {a.end_frame - b.start_frame for a, b in pairwise(found)} == {2 * windows.CONTEXT_FRAMES if noise else 0}
    assert windows.MAX_WINDOW_FRAMES <= MAX_FRAMES
    rebuilt = np.zeros(found[-1].end_frame * 1280, np.float32)
    for window in found:
        assert window.end_frame - window.start_frame <= windows.MAX_WINDOW_FRAMES
        rebuilt[window.start_frame * 1280 : window.end_frame * 1280] = window.tracks[0][0]
    np.testing.assert_array_equal(rebuilt[: len(samples)], samples)


@pytest.mark.parametrize("level", [0, 0.0001, 0.05])
def test_silence_and_steady_noise_never_reach_the_model(tmp_path, level):
    assert [distinct_voices(window) for window in read(write(tmp_path / "a.wav", hiss(120, level)))].count([]) >= 6
    assert not any(map(distinct_voices, read(tmp_path / "a.wav")))


def test_silence_noise_and_music_give_no_hits(archive, tmp_path):
    write(tmp_path / "silence.wav", silence(30))
    write(tmp_path / "blip.wav", hiss(1, 0.1))
    write(tmp_path / "tone.wav", 0.5 * np.sin(np.arange(RATE * 10) * 0.2))
    for seed in range(3):
        write(tmp_path / f"music{seed}.wav", 0.08 * degrade.music(20 * RATE, np.random.default_rng(seed)))
    assert archive.add(tmp_path).seconds == pytest.approx(101)
    terms = ["the", "a", "i", "oh", "you", "yeah", "uh", "and", "music", "thank you", "kawahara"]
    assert [hit for hits in archive.search(terms) for hit in hits if hit.accepted] == []


@pytest.mark.parametrize(
    "samples",
    [greeting() / 1000, join(welcome(), greeting() / 100, welcome()), join(silence(100), greeting(), silence(100))],
    ids=["at -60 dB", "40 dB below its neighbours", "amid long silence"],
)
def test_quiet_and_lonely_speech_is_found(archive, tmp_path, samples):
    archive.add(write(tmp_path / "a.wav", samples))
    assert len(archive.find("message")) == 1


def test_words_at_the_very_start_and_end_are_found(archive, tmp_path):
    loud = np.flatnonzero(np.abs(greeting()) > 0.02)
    archive.add(write(tmp_path / "a.wav", greeting()[loud[0] : loud[-1]]))
    (first,), (last,) = archive.find("hello"), archive.find("archive")
    assert first.start < 0.2
    assert last.end == pytest.approx(archive.status().seconds, abs=0.2)


def test_a_hit_ends_with_its_word_in_steady_noise(archive, tmp_path):
    loud = np.flatnonzero(np.abs(greeting()) > 0.02)
    speech = join(silence(1), greeting()[: loud[-1]], silence(3))
    archive.add(write(tmp_path / "a.wav", speech + hiss(len(speech) / RATE, greeting().std() / 4)))
    (hit,) = archive.find("archive")
    assert hit.end == pytest.approx(1 + loud[-1] / RATE, abs=0.2)


def test_a_clip_of_a_third_of_a_second_is_found(archive, tmp_path):
    start = np.flatnonzero(np.abs(welcome()) > 0.02)[0] / RATE
    archive.add(
        write(tmp_path / "a.wav", cut(welcome(), start, start + 0.3)), write(tmp_path / "tiny.wav", hiss(0.005, 0.1))
    )
    assert [hit.file.name for hit in archive.find("good")] == ["a.wav"]


@pytest.mark.parametrize("into_word", [2, 4, 6])
def test_a_word_cut_by_a_window_is_found_once(archive, tmp_path, monkeypatch, into_word):
    path = write(tmp_path / "a.wav", lecture())
    archive.add(path)
    (whole,) = archive.find("Cambridge")
    monkeypatch.setattr(
        windows, "_choose_cut", lambda _: (round(whole.start / 0.08) + into_word, windows.CONTEXT_FRAMES)
    )
    archive.add(write(path, 0.9 * lecture()))
    assert [hit.start for hit in archive.find("Cambridge")] == pytest.approx([whole.start], abs=0.25)
    assert len(archive.find("a team in Cambridge showed how")) == 1
