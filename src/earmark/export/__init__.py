"""Takes hits and transcripts to other programs: as subtitles, annotations, tables, timelines and clips."""

from earmark.export.annotations import Annotations, labelled_takes
from earmark.export.clips import CLIP_FORMATS, Cutting, cut_clips, join_clips
from earmark.export.formats import documents
from earmark.export.saving import save
from earmark.export.spans import Span, read_spans

__all__ = [
    "CLIP_FORMATS",
    "Annotations",
    "Cutting",
    "Span",
    "cut_clips",
    "documents",
    "join_clips",
    "labelled_takes",
    "read_spans",
    "save",
]
