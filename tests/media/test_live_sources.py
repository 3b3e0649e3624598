import numpy as np
import pytest

from earmark.errors import MediaError
from earmark.media.microphone import MOST_BACKLOG_SECONDS, Backlog
from earmark.media.pcm import Pcm, read_blocks
from tests.commands import as_pcm
from tests.sounds import RATE, greeting, write


@pytest.mark.parametrize(("rate", "channels"), [(16_000, 1), (44_100, 2), (8000, 1)])
def test_pcm_keeps_its_pitch_however_the_bytes_are_cut(rate, channels):
    data = as_pcm((0.5 * np.sin(2 * np.pi * 440 * np.arange(rate) / rate)).repeat(channels))
    whole, pcm = Pcm(rate, channels).convert(data), Pcm(rate, channels)
    assert np.array_equal(whole, np.concatenate([pcm.convert(data[n : n + 333]) for n in range(0, len(data), 333)]))
    assert np.abs(np.fft.rfft(whole, RATE)).argmax() == 440
    assert whole[100:].max() == pytest.approx(0.5, abs=0.01)


def test_an_impossible_format_is_refused():
    with pytest.raises(MediaError, match="4 to 384 kHz"):
        Pcm(rate=1)


def test_a_gap_in_a_file_is_counted_and_not_read(tmp_path):
    blocks = list(read_blocks(write(tmp_path / "gap.mkv", greeting(), starts=(0, 3600)), print))
    assert sum(len(block) for _, block in blocks) < 10 * RATE
    assert sum(missing + len(block) for missing, block in blocks) / RATE == pytest.approx(3604, abs=0.1)


def test_a_reader_that_falls_behind_loses_the_oldest_sound_and_is_told():
    backlog = Backlog(RATE)
    for second in range(MOST_BACKLOG_SECONDS + 2):
        backlog.put(as_pcm(np.full(RATE, second / 10)), overflowed=second == 1)
    taken = [(dropped, lost, round(samples[0] * 10)) for dropped, lost, samples in (backlog.take(), backlog.take())]
    assert taken == [(MOST_BACKLOG_SECONDS, True, MOST_BACKLOG_SECONDS), (0, False, MOST_BACKLOG_SECONDS + 1)]
