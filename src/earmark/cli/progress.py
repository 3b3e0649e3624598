"""Shows the steps of indexing on standard error: a bar on a terminal, and an occasional line in a log."""

import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from earmark.cli.notices import duration, say
from earmark.cli.output import shown
from earmark.records import Progress, Step

if TYPE_CHECKING:
    import rich.progress

_LOG_EVERY_SECONDS = 30
_BRIEF = (Step.SURVEYING, Step.LOADING)


class ProgressDisplay(ExitStack):
    def __init__(self, index: Path) -> None:
        super().__init__()
        self._index = index
        self._step: Step | None = None
        self._bar: rich.progress.Progress | None = None
        self._began = self._logged = 0.0

    def show(self, progress: Progress) -> None:
        now = time.monotonic()
        title = f"{progress.step} into {shown(self._index)}" if progress.step is Step.INDEXING else progress.step.value
        if progress.step is not self._step:
            self.close()
            self._step, self._began, self._logged = progress.step, now, now
            # The hub's client draws its own bar for the download.
            self._bar = (
                self._start_bar(title) if sys.stderr.isatty() and progress.step is not Step.DOWNLOADING else None
            )
            if not self._bar and progress.step not in _BRIEF:
                say(f"{title}...")
        left = ""
        if progress.total and progress.done and now - self._began > 1:
            left = f"{duration((now - self._began) * (progress.total / progress.done - 1))} left"
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=progress.done, total=progress.total, left=left)
        elif progress.total and now - self._logged > _LOG_EVERY_SECONDS:
            self._logged = now
            say(f"{progress.step}: {progress.done / progress.total:.0%}, {left}")

    def _start_bar(self, title: str) -> rich.progress.Progress:
        from rich import console, progress  # noqa: PLC0415 - a search that indexes nothing should not pay for it

        columns = (progress.TextColumn("{task.description}", markup=False), progress.BarColumn())
        bar = progress.Progress(
            *columns,
            progress.TaskProgressColumn(),
            progress.TextColumn("{task.fields[left]}"),
            console=console.Console(stderr=True),
            transient=True,
            refresh_per_second=3,
        )
        bar.add_task(title, total=None, left="")
        return self.enter_context(bar)
