"""Keeps the latest converted stretches in a private folder, since a player asks for each in several ranges."""

import tempfile
import threading
import uuid
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from earmark.media.preview import write_sound, write_video
from earmark.media.stretch import Stretch

_KEPT = 64
_AT_ONCE = 4


class Previews:
    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="earmark-", ignore_cleanup_errors=True)
        self._pool = ThreadPoolExecutor(_AT_ONCE)
        self._lock = threading.Lock()
        self._kept: dict[object, tuple[Path, Future[None]]] = {}
        """The one that was used last comes last."""

    def file(self, stretch: Stretch, *, picture: bool) -> Path:
        key = stretch, picture, stretch.file.stat().st_mtime_ns
        with self._lock:
            if not (job := self._kept.pop(key, None)):
                path = Path(self._folder.name, uuid.uuid4().hex)
                job = path, self._pool.submit(write_video if picture else write_sound, stretch, path)
            self._kept[key] = job
            for old in list(self._kept)[:-_KEPT]:
                if self._kept[old][1].done():
                    self._kept.pop(old)[0].unlink(missing_ok=True)
        if error := job[1].exception():
            with self._lock:
                self._kept.pop(key, None)
            raise error
        return job[0]

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        self._folder.cleanup()
