"""Turns records into one file for a browser to save."""

import io
import json
import zipfile
from collections.abc import Sequence
from dataclasses import asdict
from typing import Literal
from urllib.parse import quote

from fastapi import Response

from earmark.errors import QueryError
from earmark.export import documents
from earmark.records import Export, Hit, Status, Word
from earmark.web.holdings import as_text

Format = Export | Literal["jsonl"]
FORMATS = [*Export, "jsonl"]


def download(records: Sequence[Hit] | Sequence[Word], form: Format, status: Status) -> Response:
    if not records:
        raise QueryError("there is nothing to export; keep some hits, or lower the threshold")
    if form == "jsonl":
        lines = (json.dumps(asdict(record), default=str) + "\n" for record in records)
        files = {"earmark.jsonl": "".join(lines).encode()}
    else:
        files = documents(records, form, status)
    name, content = next(iter(files.items())) if len(files) == 1 else (f"earmark-{form}.zip", _zipped(files))
    headers = {"content-disposition": f"attachment; filename*=utf-8''{quote(as_text(name), safe='')}"}
    return Response(content, media_type="application/octet-stream", headers=headers)


def _zipped(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as bundle:
        for name, content in files.items():
            bundle.writestr(as_text(name), content)
    return buffer.getvalue()
