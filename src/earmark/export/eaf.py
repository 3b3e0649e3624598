"""Writes ELAN's annotation format, reads its tiers, and adds tiers to a user's file."""

import mimetypes
import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from datetime import UTC, datetime
from heapq import merge
from itertools import count
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from earmark.errors import EarmarkError
from earmark.export.labels import Label, Tier
from earmark.export.text import folded, unused, xml
from earmark.indexing.discovery import absolute

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_DOCUMENT = """<ANNOTATION_DOCUMENT AUTHOR="" DATE="{date}" FORMAT="3.0" VERSION="3.0"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv3.0.xsd">
    <HEADER MEDIA_FILE="" TIME_UNITS="milliseconds">
        <MEDIA_DESCRIPTOR MEDIA_URL="{url}" MIME_TYPE="{kind}"/>
        <PROPERTY NAME="lastUsedAnnotationId">{last}</PROPERTY>
    </HEADER>
    <TIME_ORDER>
{slots}    </TIME_ORDER>
{tiers}{type}</ANNOTATION_DOCUMENT>
"""
_TYPE = '    <LINGUISTIC_TYPE GRAPHIC_REFERENCES="false" LINGUISTIC_TYPE_ID="{}" TIME_ALIGNABLE="true"/>\n'
_MEDIA_TYPES = {".wav": "audio/x-wav"}
_RELATIVE_LINKS = {"RELATIVE_MEDIA_URL", "RELATIVE_LINK_URL"}


def write_eaf(tiers: Sequence[Tier], recording: Path) -> str:
    kind = _MEDIA_TYPES.get(recording.suffix.lower()) or mimetypes.guess_file_type(recording)[0] or "unknown"
    slots, body = _markup(tiers, "earmark", 0)
    return _DECLARATION + _DOCUMENT.format(
        date=datetime.now(UTC).isoformat(timespec="seconds"),
        url=xml(f"file:///{recording.absolute().as_posix().lstrip('/')}"),  # as ELAN writes it, with nothing escaped
        kind=kind,
        last=sum(len(tier.labels) for tier in tiers),
        slots=slots,
        tiers=body,
        type=_TYPE.format("earmark"),
    )


def _markup(tiers: Sequence[Tier], kind: str, last_id: int) -> tuple[str, str]:
    """The time slots and the tiers, with every id above `last_id`."""
    times, parts, numbers = [], [], count(last_id + 1)
    for tier in tiers:
        parts.append(f'    <TIER LINGUISTIC_TYPE_REF="{xml(kind)}" TIER_ID="{xml(tier.name)}">\n')
        for (start, end, text), number in zip(tier.labels, numbers, strict=False):
            times += [(start, 2 * number - 1), (end, 2 * number)]
            parts.append(
                f'        <ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{number}"'
                f' TIME_SLOT_REF1="ts{2 * number - 1}" TIME_SLOT_REF2="ts{2 * number}">'
                f"<ANNOTATION_VALUE>{xml(text)}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>\n"
            )
        parts.append("    </TIER>\n")
    slots = (f'        <TIME_SLOT TIME_SLOT_ID="ts{slot}" TIME_VALUE="{ms}"/>\n' for ms, slot in sorted(times))
    return "".join(slots), "".join(parts)


class Eaf:
    """A user's file. Its whole tree is kept, so that a copy loses nothing that is not understood here."""

    def __init__(self, path: Path, data: bytes) -> None:
        self._path = path
        parser = ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True, insert_pis=True))
        try:
            self._root = ElementTree.fromstring(data.lstrip(), parser)
        except (ElementTree.ParseError, LookupError, ValueError) as error:
            raise self._error(f"not well-formed XML: {error}") from error
        header, order = self._root.find("HEADER"), self._root.find("TIME_ORDER")
        if self._root.tag != "ANNOTATION_DOCUMENT" or header is None or order is None:
            raise self._error("not an ELAN annotation file")
        if (units := header.get("TIME_UNITS", "milliseconds")) != "milliseconds":
            raise self._error(f"its times are in {units[:40]!r}, not milliseconds")
        # Where a video and its sound are both linked, the sound is the one to search.
        links = sorted(header.iterfind("MEDIA_DESCRIPTOR"), key=lambda link: "audio" not in link.get("MIME_TYPE", ""))
        self.media = {file: self._ms(link, "TIME_ORIGIN") or 0 for link in links for file in self._files(link)}
        """Where its recordings may be, each with its time at the start of the annotations."""
        self.tiers = list(self._tiers({slot.get("TIME_SLOT_ID"): self._ms(slot, "TIME_VALUE") for slot in order}))

    def with_tiers(self, tiers: Sequence[Tier], folder: Path) -> bytes:
        """Relative links are made to hold from `folder`."""
        root = deepcopy(self._root)
        ids = (element.get(name, "") for element in root.iter() for name in ("ANNOTATION_ID", "TIME_SLOT_ID"))
        counters = root.findall("HEADER/PROPERTY[@NAME='lastUsedAnnotationId']")
        used = re.findall(r"\d{1,15}", " ".join([*ids, *(counter.text or "" for counter in counters)]))
        last = max(map(int, used), default=0)
        kind = unused("earmark", folded(one.get("LINGUISTIC_TYPE_ID", "") for one in root.iter("LINGUISTIC_TYPE")))
        slots, body = _markup(tiers, kind, last)
        (order,) = root.findall("TIME_ORDER")[:1]
        # A slot with no time has its meaning from its place, so the user's slots stay in their order.
        order[:] = merge(order, _parsed(slots), key=lambda slot: self._ms(slot, "TIME_VALUE") or -1)
        after = max(place for place, child in enumerate(root) if child.tag in ("TIME_ORDER", "TIER")) + 1
        root[after:after] = _parsed(body + _TYPE.format(kind))
        for counter in counters:
            counter.text = str(last + sum(len(tier.labels) for tier in tiers))
        if (way := _way(folder.resolve(), self._path.parent.resolve())) != ".":
            for link in root.iterfind("HEADER/*"):
                for name in link.attrib.keys() & _RELATIVE_LINKS:
                    moved = posixpath.normpath(f"{way}/{_as_path(link.attrib[name], relative=True)}")
                    link.set(name, moved if moved.startswith("../") else f"./{moved}")
        return f"{_DECLARATION}{ElementTree.tostring(root, encoding='unicode')}\n".encode()

    def _files(self, link: Element) -> Iterator[Path]:
        """A file that came from another machine is often just beside its recordings."""
        relative, whole = (
            _as_path(link.get("RELATIVE_MEDIA_URL", ""), relative=True),
            _as_path(link.get("MEDIA_URL", "")),
        )
        for text in filter(None, (relative, whole, posixpath.basename(whole))):
            for spelling in (text, unquote(text).replace("\0", "")):
                yield absolute(self._path.parent / spelling)

    def _tiers(self, times: dict[str | None, int | None]) -> Iterator[Tier]:
        """An annotation that refers to another has that one's times, unless it is one of several parts of it."""
        spans = {
            one.get("ANNOTATION_ID"): (times.get(one.get("TIME_SLOT_REF1")), times.get(one.get("TIME_SLOT_REF2")))
            for one in self._root.iter("ALIGNABLE_ANNOTATION")
        }
        parents: dict[str | None, str | None] = {}
        for tier in self._root.iterfind("TIER"):
            referring = {one.get("ANNOTATION_ID"): one.get("ANNOTATION_REF") for one in tier.iter("REF_ANNOTATION")}
            shares = Counter(referring.values())
            parents |= {child: parent for child, parent in referring.items() if shares[parent] == 1}
        for tier in self._root.iterfind("TIER"):
            labels = []
            for annotation in tier.iterfind("ANNOTATION/*[@ANNOTATION_ID]"):
                owner, seen = annotation.get("ANNOTATION_ID"), set()
                while owner in parents and owner not in seen:
                    seen.add(owner)
                    owner = parents[owner]
                (start, end), text = spans.get(owner, (None, None)), annotation.findtext("ANNOTATION_VALUE", "")
                if start is not None and end is not None and end > start and text.strip():
                    labels.append(Label(start, end, text))
            yield Tier(tier.get("TIER_ID", ""), sorted(labels))

    def _ms(self, element: Element, name: str) -> int | None:
        if (text := element.get(name)) is not None and not re.fullmatch(r"\s*-?\d{1,12}\s*", text):
            raise self._error(f"the {name} {text[:40]!r} is not whole milliseconds")
        return None if text is None else int(text)

    def _error(self, cause: str) -> EarmarkError:
        return EarmarkError(f"{self._path}: {cause}; check that ELAN opens it")


def _way(start: Path, end: Path) -> str:
    """There is none between two drives of Windows. Links then stay as they are, and ELAN uses the absolute ones."""
    return Path(os.path.relpath(end, start)).as_posix() if start.drive == end.drive else "."


def _parsed(markup: str) -> list[Element]:
    return list(ElementTree.fromstring(f"<all>{markup}</all>"))


def _as_path(url: str, *, relative: bool = False) -> str:
    path = re.sub(r"^file:(//(localhost)?(?=/))?(/(?=[A-Za-z]:))?", "", url.replace("\\", "/"))
    return path.lstrip("/") if relative else path
