"""An empty Matplotlib figure that can be saved where the user asks."""

from pathlib import Path
from typing import TYPE_CHECKING

from earmark.errors import EarmarkError
from earmark.extras import needing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ENDINGS = (".png", ".svg", ".pdf")


def new_figure(path: Path) -> Figure:
    """Also tells early whether a plot can be made there."""
    if path.suffix.lower() not in _ENDINGS:
        raise EarmarkError(f"{path}: a plot's name must end in one of {' '.join(_ENDINGS)}")
    if not path.parent.is_dir():
        raise EarmarkError(f"{path}: there is no such folder; create it first")
    with needing("plot", "a plot"):
        from matplotlib.figure import Figure  # noqa: PLC0415 - an extra

    return Figure(figsize=(11, 9), layout="constrained")
