"""Earmark: grep for speech. Index audio and video once, then find any word, name or phrase."""

from importlib import import_module
from typing import TYPE_CHECKING

from earmark.errors import EarmarkError
from earmark.records import (
    Advice,
    Arrival,
    Clash,
    Damage,
    Entry,
    Event,
    Export,
    Hit,
    Likeness,
    Notation,
    Progress,
    Pruning,
    Ranked,
    Repeat,
    State,
    Status,
    Step,
    Update,
    Verdict,
    Weighting,
    Word,
)

if TYPE_CHECKING:
    from earmark.advisor import Advisor, advise
    from earmark.archive import Archive
    from earmark.listener import Listener

__all__ = [
    "Advice",
    "Advisor",
    "Archive",
    "Arrival",
    "Clash",
    "Damage",
    "EarmarkError",
    "Entry",
    "Event",
    "Export",
    "Hit",
    "Likeness",
    "Listener",
    "Notation",
    "Progress",
    "Pruning",
    "Ranked",
    "Repeat",
    "State",
    "Status",
    "Step",
    "Update",
    "Verdict",
    "Weighting",
    "Word",
    "advise",
]

# Imported on first use, so that `earmark --help` does not wait for NumPy.
_LATE = {"Listener": "listener", "Archive": "archive", "Advisor": "advisor", "advise": "advisor"}


def __getattr__(name: str) -> object:
    if name in _LATE:
        return getattr(import_module(f"earmark.{_LATE[name]}"), name)
    if name == "export":
        return import_module("earmark.export")
    raise AttributeError(f"module 'earmark' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "export"]
