"""How many threads to run, and running them."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice


def usable_cores() -> int:
    return os.process_cpu_count() or 1


def on_all_cores[Asked, Answer](
    answer: Callable[[Asked], Answer], asked: Iterable[Asked], ahead: int
) -> Iterator[Answer]:
    """In order, with at most so many answers `ahead` of the reader. A lone question starts no thread."""
    rest = iter(asked)
    if len(first := list(islice(rest, 2))) < 2:
        yield from map(answer, first)
        return
    pool = ThreadPoolExecutor(usable_cores())
    try:
        yield from pool.map(answer, chain(first, rest), buffersize=ahead)
    finally:
        pool.shutdown(cancel_futures=True)
