"""Who runs the model while indexing: this machine's threads, or a cluster's, behind one executor."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from earmark.cores import usable_cores
from earmark.indexing.ear import load_ear
from earmark.indexing.options import IndexOptions
from earmark.media.windows import Window
from earmark.streams import Run

_ROLL_CALL_SECONDS = 5


@dataclass(frozen=True)
class Crew:
    executor: Executor
    hear: Callable[[Window], list[Run]]
    """The task to give the executor."""
    pieces: list[str]
    size: Callable[[], int]
    """How many windows it can hear at once, now."""

    def result(self, hearing: Future[list[Run]]) -> list[Run]:
        # A scheduler that dies while it hands over a result leaves its future unset for ever, but fails a count.
        while not wait([hearing], _ROLL_CALL_SECONDS).done:
            self.size()
        return hearing.result()


@contextmanager
def local_crew(options: IndexOptions, code: bytes) -> Iterator[Crew]:
    ear = load_ear(options, code)
    threads = options.workers or max(usable_cores(), ear.encoder.least_threads)
    pool = ThreadPoolExecutor(threads)
    try:
        with threadpool_limits(1):  # the pool already fills the cores
            yield Crew(pool, ear.hear, ear.encoder.pieces, lambda: threads)
    finally:
        pool.shutdown(cancel_futures=True)
