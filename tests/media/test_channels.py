import numpy as np
import pytest

from earmark.media.channels import distinct_voices
from earmark.media.windows import MediaReader
from tests.sounds import RATE, cut, greeting, hiss, join, lecture, silence, voicemail, welcome, write
from training import degrade


def sources(path):
    with MediaReader(path) as reader:
        return [[voice.source for voice in distinct_voices(window)] for window in reader.windows()]


def heard(archive, path, term):
    archive.add(path)
    return [(hit.track, hit.channel) for hit in archive.find(term)]


def ordinary_stereo():
    random, speech = np.random.default_rng(0), 0.3 * lecture()
    tunes = [degrade.music(len(speech), random) for _ in range(2)]
    return {
        "identical": [speech, speech],
        "inverted": [speech, -speech],
        "panned": [speech, 0.7 * speech],
        "spaced microphones": [speech, np.roll(speech, 40)],
        "a room": [0.3 * degrade.reverberate(speech, 0.4, random) for _ in range(2)],
        "own noise": [speech + hiss(len(speech) / RATE, 0.004, seed) for seed in range(2)],
        "a wide music bed": [degrade.mix(speech, tune, 18) for tune in tunes],
    }


@pytest.mark.parametrize("kind", ordinary_stereo())
def test_ordinary_stereo_is_encoded_once(tmp_path, kind):
    path = write(tmp_path / "a.wav", np.stack(ordinary_stereo()[kind]))
    assert sources(path) == [[(0, None)]] * len(sources(path))


def test_silent_and_duplicate_tracks_are_not_encoded(tmp_path):
    speech = greeting()
    tracks = [silence(4), np.stack([speech, speech]), 0.5 * np.roll(speech, 500), hiss(4, 0.001)]
    assert sources(write(tmp_path / "a.mkv", *tracks)) == [[(1, None)]]


def test_an_inverted_channel_does_not_cancel(archive, tmp_path):
    assert heard(archive, write(tmp_path / "a.wav", np.stack([greeting(), -greeting()])), "message") == [(0, None)]


@pytest.mark.parametrize("bleed", [0, 0.1, 0.3])
@pytest.mark.parametrize("at_once", [True, False])
def test_each_speaker_is_found_once_on_their_own_channel(archive, tmp_path, bleed, at_once):
    pause = silence(0 if at_once else 4)
    left, right = 0.6 * join(greeting(), pause), 0.6 * join(pause, welcome())
    path = write(tmp_path / "a.wav", np.stack([left + bleed * right, right + bleed * left]))
    assert (heard(archive, path, "message"), heard(archive, path, "morning")) == ([(0, 0)], [(0, 1)])


def test_one_short_remark_on_the_other_channel_is_found(archive, tmp_path):
    talk = cut(voicemail(), 0, 12)
    remark = join(silence(5), cut(lecture(), 0, 1.2), silence(5.8))
    path = write(tmp_path / "a.wav", np.stack([talk, 0.3 * remark + 0.02 * talk]))
    assert heard(archive, path, "good morning") == [(0, 1)]


def test_every_track_is_indexed(archive, tmp_path):
    path = write(tmp_path / "a.mkv", greeting(), np.stack([welcome()] * 2))
    assert (heard(archive, path, "message"), heard(archive, path, "morning")) == ([(0, None)], [(1, None)])


def test_the_cleaner_of_two_tracks_is_named(archive, tmp_path):
    path = write(tmp_path / "a.mkv", 0.7 * greeting() + hiss(4, 0.04), 0.7 * greeting())
    assert heard(archive, path, "message") == [(1, None)]


@pytest.mark.parametrize(("channels", "used"), [(6, 2), (16, 11)])
def test_speech_on_one_of_many_channels_is_found(archive, tmp_path, channels, used):
    samples = np.zeros((channels, 4 * RATE))
    samples[used] = greeting()
    assert heard(archive, write(tmp_path / "a.wav", samples), "message") == [(0, used)]
