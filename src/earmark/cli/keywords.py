"""The terms of `find` and `eval` as NIST's keywords, each with an id."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from earmark.cli.notices import warn
from earmark.cli.text_file import read_text
from earmark.errors import QueryError
from earmark.evaluation.kwlist import Kwlist, read_kwlist
from earmark.query.term_list import parse_terms


def gather_keywords(terms: Sequence[str], files: Sequence[Path], check: Callable[[str], object]) -> Kwlist:
    """A term that is not from a kwlist is its own id."""
    lists = [_read(file, check) for file in files]
    merged = {term: term for term in terms}
    aliases: dict[str, list[str]] = {}
    for file, keywords in zip(files, lists, strict=True):
        for kwid, text in keywords.terms.items():
            if merged.setdefault(kwid, text) != text:
                raise QueryError(
                    f"{file}: the id {kwid!r} is already that of {merged[kwid]!r}; give one list at a time"
                )
        for term, more in keywords.aliases.items():
            aliases.setdefault(term, []).extend(more)
    return replace(lists[0], terms=merged, aliases=aliases) if lists else Kwlist(merged)


def _read(path: Path, check: Callable[[str], object]) -> Kwlist:
    text = read_text(path)
    if not text.lstrip().startswith(("<?", "<!", "<kw", "<ecf")):
        aliases = parse_terms(text, str(path), check, warn)
        return Kwlist({term: term for term in aliases}, path.name, aliases=aliases)
    from earmark.query.options import check_batch  # noqa: PLC0415 - `--help` does without NumPy

    keywords = read_kwlist(path, text)
    check_batch(len(keywords.terms), f"{path}: a list")
    for kwid, term in keywords.terms.items():
        try:
            check(term)
        except QueryError as error:
            raise QueryError(f"{path}: keyword {kwid}: {error}") from error
    return keywords
