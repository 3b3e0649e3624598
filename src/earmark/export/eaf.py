"""Writes ELAN's annotation format, reads its tiers, and adds tiers to a user's file."""

import mimetypes
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from earmark.export.labels import Tier
from earmark.export.text import xml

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
_AUDIO_TYPES = {".wav": "audio/x-wav"}


def write_eaf(tiers: Sequence[Tier], recording: Path) -> str:
    kind = _AUDIO_TYPES.get(recording.suffix.lower()) or mimetypes.guess_file_type(recording)[0] or "unknown"
    slots, body = _markup(tiers, "earmark", 0, 0)
    return _DECLARATION + _DOCUMENT.format(
        date=datetime.now(UTC).isoformat(timespec="seconds"),
        url=xml(_url(recording.absolute().as_posix(), "file://")),
        kind=kind,
        last=sum(len(tier.labels) for tier in tiers),
        slots=slots,
        tiers=body,
        type=_TYPE.format("earmark"),
    )


def _url(path: str, scheme: str = "") -> str:
    """ELAN takes what follows the scheme as a path, with nothing escaped."""
    return scheme + "/" * bool(scheme and not path.startswith("/")) + path


def _markup(tiers: Sequence[Tier], kind: str, last_id: int, shift_ms: int) -> tuple[str, str]:
    """The time slots and the tiers, with every id above `last_id`."""
    times, parts, numbers = [], [], count(last_id + 1)
    for tier in tiers:
        parts.append(f'    <TIER LINGUISTIC_TYPE_REF="{xml(kind)}" TIER_ID="{xml(tier.name)}">\n')
        for (start, end, text), number in zip(tier.labels, numbers, strict=False):
            times += [(max(0, start - shift_ms), 2 * number - 1), (end - shift_ms, 2 * number)]
            parts.append(
                f'        <ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{number}"'
                f' TIME_SLOT_REF1="ts{2 * number - 1}" TIME_SLOT_REF2="ts{2 * number}">'
                f"<ANNOTATION_VALUE>{xml(text)}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>\n"
            )
        parts.append("    </TIER>\n")
    slots = (f'        <TIME_SLOT TIME_SLOT_ID="ts{slot}" TIME_VALUE="{ms}"/>\n' for ms, slot in sorted(times))
    return "".join(slots), "".join(parts)
