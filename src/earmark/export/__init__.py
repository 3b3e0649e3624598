"""Takes hits and transcripts to other programs: as subtitles, annotations, tables, timelines and clips."""

from earmark.export.formats import documents
from earmark.export.saving import save

__all__ = ["documents", "save"]
