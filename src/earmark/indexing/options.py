"""How a run of indexing is set up."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from earmark.records import WEIGHTS, Device, Progress


class Loaded:
    """Keeps what is slow to load from one run to the next. Threads that ask together load it once."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, Any] = {}
        self._lock = threading.RLock()

    def get[Value](self, key: Hashable, load: Callable[[], Value]) -> Value:
        with self._lock:
            if key not in self._kept:
                self._kept[key] = load()
            return cast(Value, self._kept[key])


@dataclass(frozen=True)
class IndexOptions:
    model: Path | None = None
    """A local copy of the model's repository."""
    workers: int | None = None
    """How many windows to encode at once. By default, enough to fill the cores or the GPU."""
    report: Callable[[Progress], None] = field(default=lambda _: None)
    tuning: Path | None = WEIGHTS / "tuning.npz"
    """Benchmarks pass None, for the plain int8 model."""
    phone_head: Path = WEIGHTS / "phones.npz"
    """Training passes one that has not heard the recordings."""
    device: Device = Device.CPU
    cluster: str | None = None
    """The address of a Dask scheduler, whose workers then run the model."""
    loaded: Loaded = field(default_factory=Loaded)
