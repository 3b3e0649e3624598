"""Indexes the paths that the server was started with, while it serves."""

import threading
from collections.abc import Sequence
from pathlib import Path

from earmark.archive import Archive
from earmark.errors import EarmarkError
from earmark.records import Progress, Step

_STOP_SECONDS = 10


class BackgroundIndexing:
    def __init__(self, archive: Archive, paths: Sequence[Path]) -> None:
        self.progress = Progress(Step.SURVEYING) if paths else None
        """None once it has ended."""
        self.problem: str | None = None
        self._archive, self._paths = archive, paths
        self._stopping = False
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """What has been heard is saved. The other steps have nothing to lose, and are not waited for."""
        self._stopping = True
        if (progress := self.progress) and progress.step in (Step.LOADING, Step.INDEXING, Step.POSTING):
            self._thread.join(_STOP_SECONDS)

    def _run(self) -> None:
        try:
            if self._paths:
                self._archive.add(*self._paths, progress=self._note)
        except KeyboardInterrupt:
            pass
        except Exception as error:  # the page must not take a crash for the end of the work
            self.problem = str(error)
            if not isinstance(error, EarmarkError):
                raise
        finally:
            self.progress = None

    def _note(self, progress: Progress) -> None:
        if self._stopping:
            raise KeyboardInterrupt  # as Ctrl-C ends `earmark index`
        self.progress = progress
