"""Keeps a few files open between seeks, because opening a long video costs more than reading a clip's sound."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

from av.container import InputContainer

from earmark.media.container import open_media

_MOST_IDLE = 8


class ContainerPool:
    """Threads may share it: a container is lent to one at a time."""

    def __init__(self) -> None:
        self._idle: list[tuple[Hashable, InputContainer]] = []
        self._lock = Lock()

    @contextmanager
    def lend(self, path: Path, stream: Hashable, *, fresh: bool) -> Iterator[InputContainer]:
        """One that has only ever been read for this `stream` or, if `fresh`, not at all."""
        key = (path, stream)
        with self._lock:
            place = next((place for place, idle in enumerate(self._idle) if idle[0] == key and not fresh), None)
            container = None if place is None else self._idle.pop(place)[1]
        container = container or open_media(path)
        try:
            yield container
        except BaseException:
            container.close()
            raise
        with self._lock:
            self._idle.append((key, container))
            if len(self._idle) > _MOST_IDLE:
                self._idle.pop(0)[1].close()

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop()[1].close()
