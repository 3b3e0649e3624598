"""Reads NIST's list of keywords, and writes the list of detections that answers it."""

import html
import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from earmark.errors import EarmarkError
from earmark.evaluation.files import Fields, read_xml
from earmark.records import Hit

_NOT_XML = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Kwlist:
    terms: dict[str, str]
    """Each keyword's text, by its id."""
    name: str = ""
    language: str = "english"
    lowercase: bool = True
    """Whether the words are compared in lower case."""
    aliases: dict[str, list[str]] = field(default_factory=dict)
    """Other names for a text. NIST's own lists have none."""

    def with_aliases(self) -> list[str]:
        """Each text with its aliases as alternatives."""
        return ["|".join([text, *self.aliases.get(text, [])]) for text in self.terms.values()]


def read_kwlist(path: Path, data: bytes | str) -> Kwlist:
    terms: dict[str, str] = {}
    settings: dict[str, str] = {}

    def visit(name: str, fields: Fields, text: str) -> None:
        if name == "kwlist":
            settings.update(fields)
        elif name == "kwtext":
            if fields["kwid"] in terms:
                raise ValueError(f"the id {fields['kwid']!r} is used twice; give each keyword its own")
            terms[fields["kwid"]] = " ".join(text.split())
        elif name == "kw" and not terms.get(fields["kwid"]):
            raise ValueError(f"the keyword {fields['kwid']!r} has no <kwtext>")

    read_xml(path, data, "kwlist", visit)
    if not terms:
        raise EarmarkError(f"{path}: there are no keywords in it; give each a <kw> with a <kwtext>")
    lowercase = settings.get("compareNormalize", "").lower() == "lowercase"
    return Kwlist(terms, path.name, settings.get("language", "english"), lowercase)


def write_kwslist(keywords: Kwlist, files: Iterable[Path], answers: Iterable[Sequence[Hit]]) -> Iterator[str]:
    """The lines of the XML. `answers` has the candidates of each distinct text in turn, and `files` were searched."""
    if shared := [stem for stem, count in Counter(file.stem for file in files).items() if count > 1]:
        raise EarmarkError(f"several recordings are named {shared[0]!r}, and a kwslist has only names; search fewer")
    ids: dict[str, list[str]] = {}
    for kwid, text in keywords.terms.items():
        ids.setdefault(text, []).append(kwid)
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield f"<kwslist {_attributes(kwlist_filename=keywords.name, language=keywords.language, system_id='earmark')}>"
    began = time.perf_counter()
    for kwids, hits in zip(ids.values(), answers, strict=True):
        waited = f"{time.perf_counter() - began:.4f}"
        for kwid in kwids:
            yield f"  <detected_kwlist {_attributes(kwid=kwid, search_time=waited, oov_count='0')}>"
            yield from map(_detection, hits)
            yield "  </detected_kwlist>"
        began = time.perf_counter()
    yield "</kwslist>"


def _detection(hit: Hit) -> str:
    place = _attributes(file=hit.file.stem, channel=str((hit.channel or 0) + 1))
    times = _attributes(tbeg=f"{hit.start:.3f}", dur=f"{hit.end - hit.start:.3f}")
    verdict = _attributes(score=f"{hit.score:.6g}", decision="YES" if hit.accepted else "NO")
    return f"    <kw {place} {times} {verdict}/>"


def _attributes(**values: str) -> str:
    return " ".join(f'{name}="{html.escape(_NOT_XML.sub("\ufffd", value))}"' for name, value in values.items())
