"""Writes a timeline as OpenTimelineIO's JSON."""

import json
from collections.abc import Iterable

from earmark.export.text import plain
from earmark.export.timeline import Media, Timeline


def write_otio(timeline: Timeline) -> str:
    """Pieces of JSON are joined as text, which is several times as quick as encoding a tree for each of many hits."""
    rate = float(timeline.clock.rate)
    time = f'{{"OTIO_SCHEMA": "RationalTime.1", "rate": {rate!r}, "value": '

    def span(start: int, frames: int) -> str:
        return f'{{"OTIO_SCHEMA": "TimeRange.1", "start_time": {time}{start}.0}}, "duration": {time}{frames}.0}}}}'

    def source(media: Media) -> str:
        return (
            f'"name": {json.dumps(plain(media.file.name))}, "active_media_reference_key": "DEFAULT_MEDIA",'
            ' "media_references": {"DEFAULT_MEDIA": {"OTIO_SCHEMA": "ExternalReference.1",'
            f' "target_url": "{media.file.as_uri()}", "available_range": {span(media.first_frame, media.frames)}}}}}'
        )

    sources = {media: source(media) for media in timeline.media}
    video, audio = [], []
    for number, cut in enumerate(timeline.cuts, 1):
        first, frames = cut.media.first_frame, cut.end - cut.start
        markers = ", ".join(
            f'{{"OTIO_SCHEMA": "Marker.2", "name": {json.dumps(name)}, "comment": {json.dumps(note)}, "color": "RED",'
            f' "marked_range": {span(first + start, end - start)}}}'
            for start, end, name, note in cut.markers
        )
        # The format has no links of its own. This is how Resolve writes them.
        clip = (
            f'{{"OTIO_SCHEMA": "Clip.2", {sources[cut.media]}, "source_range": {span(first + cut.start, frames)},'
            f' "metadata": {{"Resolve_OTIO": {{"Link Group ID": {number}}}}}, "markers": '
        )
        if cut.media.size:
            video.append(f"{clip}[{markers}]}}")
            audio.append(f"{clip}[]}}")
        else:
            video.append(f'{{"OTIO_SCHEMA": "Gap.1", "source_range": {span(0, frames)}}}')
            audio.append(f"{clip}[{markers}]}}")
    tracks = [_track("Video", video)] if any(media.size for media in sources) else []
    return (
        f'{{"OTIO_SCHEMA": "Timeline.1", "name": "Earmark", "global_start_time": {time}0.0}},\n'
        f'"tracks": {{"OTIO_SCHEMA": "Stack.1", "children": [\n{",\n".join([*tracks, _track("Audio", audio)])}\n]}}}}\n'
    )


def _track(kind: str, items: Iterable[str]) -> str:
    return f'{{"OTIO_SCHEMA": "Track.1", "name": "{kind}", "kind": "{kind}", "children": [\n{",\n".join(items)}\n]}}'
