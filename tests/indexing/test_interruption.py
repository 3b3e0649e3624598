import resource
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import earmark
from earmark import State
from tests.processes import EARMARK, run
from tests.sounds import RATE, greeting, hiss, join, silence, welcome, write

# The real command, but publishing after every window, so that a short recording is published in parts.
EAGER = [
    sys.executable,
    "-c",
    "from earmark.indexing import pipeline; pipeline._PUBLISH_EVERY_SECONDS = 0; pipeline._QUEUED_PER_WORKER = 1\n"
    "from earmark.cli.app import main; main()",
]
TAKES = 12


@pytest.fixture
def long(tmp_path):
    return write(tmp_path / "long.wav", np.tile(join(greeting(), silence(12)), TAKES))


def assert_goes_on(archive, path, encoded):
    (entry,) = archive.status().entries
    assert entry.state is State.PENDING
    assert 0 < len(archive.find("message")) < TAKES
    archive.add(path)
    assert [round(hit.start // 16) for hit in archive.find("message")] == list(range(TAKES))
    assert 0 < len(encoded) < TAKES
    assert archive.status().entries[0].state is State.INDEXED


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_run_leaves_a_valid_index_and_the_next_goes_on(archive, long, encoded, stop, status):
    with subprocess.Popen(
        [*EAGER, "index", long, "--workers", "1"],
        cwd=long.parent,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509 - a background job ignores it
    ) as process:
        while archive.status().seconds < 20 and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(stop)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == status
    assert_goes_on(archive, long, encoded)


@pytest.mark.parametrize("room_bytes", [0, 2000])
def test_a_full_disk_is_reported_and_loses_nothing(archive, tmp_path, room_bytes):
    archive.add(write(tmp_path / "a.wav", greeting()))
    write(tmp_path / "b.wav", welcome())
    done = run(tmp_path, "index", ".", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room_bytes,) * 2))
    assert (done.returncode, "Traceback" in done.stderr, "cannot use the index" in done.stderr) == (2, False, True)
    assert len(archive.find("message")) == 1
    archive.add(tmp_path)
    assert len(archive.find("morning")) == 1


def test_a_segment_that_cannot_be_synced_is_not_published(archive, tmp_path, monkeypatch):
    archive.add(write(tmp_path / "a.wav", greeting()))
    before = set(archive.index.iterdir())

    def full(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", full)
        with pytest.raises(earmark.EarmarkError, match="No space left"):
            archive.add(write(tmp_path / "b.wav", welcome()))
    assert set(archive.index.iterdir()) == before
    assert [entry.state for entry in archive.status().entries] == [State.INDEXED, State.PENDING]


def test_a_resumed_recording_is_the_same_as_one_indexed_at_once(archive, tmp_path):
    samples = 0.7 * np.tile(join(greeting(), welcome()), 5)
    path = write(tmp_path / "a.wav", samples + hiss(len(samples) / RATE, 0.04))

    def stop_early(progress):
        if progress.step is earmark.Step.INDEXING and progress.done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        archive.add(path, progress=stop_early)
    assert 0 < archive.status().seconds < 20
    archive.add(path)
    whole = earmark.Archive(tmp_path / "whole")
    whole.add(path)
    assert archive.transcript() == whole.transcript()


def test_two_runs_at_once_do_the_work_once(archive, tmp_path):
    write(tmp_path / "a.wav", greeting())
    write(tmp_path / "b.wav", welcome())
    runs = [subprocess.Popen([*EARMARK, "index", "."], cwd=tmp_path, stderr=subprocess.PIPE) for _ in range(2)]
    said = b"".join(process.communicate()[1] for process in runs)
    assert ([process.returncode for process in runs], said.count(b"Indexed into")) == ([0, 0], 1)
    assert [len(archive.find(term)) for term in ("message", "morning")] == [1, 1]
