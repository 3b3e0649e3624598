"""Says how to install what only one command needs."""

from collections.abc import Iterator
from contextlib import contextmanager

from earmark.errors import EarmarkError


@contextmanager
def needing(extra: str, purpose: str) -> Iterator[None]:
    """Around the imports of an extra's packages."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise EarmarkError(
            f"{purpose} needs {error.name}; in Earmark's folder, run: pip install '.[{extra}]'"
        ) from error
