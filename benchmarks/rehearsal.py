"""What the trials of durability share: small recordings, an archive that indexes them at once, and forked children.

The real model hears each distinct window once, and its answer is remembered. A trial's time, and so its kills, then
fall on the code that writes the index.
"""

import hashlib
import os
import pickle
import signal
import tempfile
import time
import traceback
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

import earmark
from earmark.indexing import ear, pipeline
from tests.sounds import Coding, cut, join, lecture, silence, voicemail, write

TERMS = ("message", "morning", "radio archive", "lecture", "Cambridge", "NASA")
SPEECHES = 5
_HANG_SECONDS = 600


def remember_the_model() -> None:
    """For this process and its children. Work is also published after every window, and not every five seconds."""
    heard, hear = {}, ear.Ear.hear

    def remembered(self, window):
        if (key := hashlib.sha256(window.tracks[0].tobytes()).digest()) not in heard:
            heard[key] = hear(self, window)
        return [replace(run, start_frame=window.start_frame) for run in heard[key]]

    ear.Ear.hear, ear.Encoder = remembered, cache(ear.Encoder)
    pipeline._PUBLISH_EVERY_SECONDS, pipeline._QUEUED_PER_WORKER = 0, 1


@cache
def _speeches() -> list[np.ndarray]:
    short = [cut(voicemail(), 0, 4), cut(lecture(), 0, 4), cut(lecture(), 6, 10), cut(voicemail(), 4, 8)]
    return [*short, join(*(part for one in short for part in (one, silence(12))))]


def record(path: Path, speech: int) -> Path:
    """The last speech has several windows. Each name gives a recording of its own, by a tag after the sound."""
    write(path, _speeches()[speech % SPEECHES], coding=Coding())
    with path.open("r+b") as file:
        tag = hashlib.sha256(path.name.encode()).digest()
        size = file.seek(0, os.SEEK_END) + file.write(b"note" + len(tag).to_bytes(4, "little") + tag)
        file.seek(4)
        file.write((size - 8).to_bytes(4, "little"))
    return path


def add(archive: earmark.Archive, *paths: Path) -> earmark.Update:
    return archive.add(*paths, workers=1, device="cpu")


class Child:
    """Runs a function in a fork of this process."""

    def __init__(self, work: Callable[[], object]) -> None:
        self._result = tempfile.TemporaryFile()  # noqa: SIM115 - `finish` closes it
        self._pid = os.fork()
        if not self._pid:
            try:
                try:
                    outcome = "returned", work()
                except earmark.EarmarkError as error:
                    outcome = "refused", str(error)
                except BaseException:
                    outcome = "raised", traceback.format_exc()
                pickle.dump(outcome, self._result)
                self._result.flush()
            finally:
                os._exit(0)

    def finish(self, kill: Callable[[], bool] = lambda: False) -> tuple[str, object]:
        """How it ended: returned, refused, raised, crashed, or killed, for hanging or as soon as `kill` said so."""
        deadline, killed = time.monotonic() + _HANG_SECONDS, False
        while not (ended := os.waitpid(self._pid, 0 if killed else os.WNOHANG))[0]:
            if killed := kill() or time.monotonic() >= deadline:
                os.kill(self._pid, signal.SIGKILL)
            time.sleep(0.0005)
        with self._result as result:
            if code := os.waitstatus_to_exitcode(ended[1]):
                return "killed" if killed and code == -signal.SIGKILL else "crashed", code
            result.seek(0)
            return pickle.load(result)
