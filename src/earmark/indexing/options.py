"""How a run of indexing is set up."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from earmark.records import WEIGHTS, Progress


@dataclass(frozen=True)
class IndexOptions:
    model: Path | None = None
    """A local copy of the model's repository."""
    workers: int | None = None
    """How many windows to encode at once. By default, one for each core that the process may use."""
    report: Callable[[Progress], None] = field(default=lambda _: None)
    tuning: Path | None = WEIGHTS / "tuning.npz"
    """Benchmarks pass None, for the plain int8 model."""
    phone_head: Path = WEIGHTS / "phones.npz"
    """Training passes one that has not heard the recordings."""
