"""Makes one query of all the takes that share a label."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from earmark.errors import QueryError
from earmark.query.clip import Clip
from earmark.search.examples import Example


def pool_by_label(
    takes: Mapping[str, Sequence[Clip]], cut: Callable[[Clip], Example]
) -> tuple[list[list[Example]], list[str]]:
    """The queries, and why each take was left out that is too short, too long or silent, as some on any tier are."""
    queries, left_out = [], []
    for label, clips in takes.items():
        usable = []
        for clip in clips:
            try:
                usable.append(replace(cut(clip), name=label))
            except QueryError as error:
                left_out.append(f"{label}: {error}")
        queries += [usable] * bool(usable)
    if left_out and not queries:
        raise QueryError(f"no example can be used; {left_out[0]}")
    return queries, left_out
