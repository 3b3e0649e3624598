"""Earmark: grep for speech. Index audio and video once, then find any word, name or phrase."""

from typing import TYPE_CHECKING

from earmark.errors import EarmarkError
from earmark.records import (
    Entry,
    Hit,
    Likeness,
    Notation,
    Progress,
    Ranked,
    Repeat,
    State,
    Status,
    Step,
    Weighting,
    Word,
)

if TYPE_CHECKING:
    from earmark.archive import Archive

__all__ = [
    "Archive",
    "EarmarkError",
    "Entry",
    "Hit",
    "Likeness",
    "Notation",
    "Progress",
    "Ranked",
    "Repeat",
    "State",
    "Status",
    "Step",
    "Weighting",
    "Word",
]


def __getattr__(name: str) -> object:
    # Imported on first use, so that `earmark --help` does not wait for NumPy.
    if name == "Archive":
        from earmark.archive import Archive  # noqa: PLC0415

        return Archive
    raise AttributeError(f"module 'earmark' has no attribute {name!r}")
