"""Writes a timeline as a CMX 3600 edit decision list."""

from earmark.export.text import plain
from earmark.export.timeline import Timeline

MOST_EVENTS = 999


def write_edl(timeline: Timeline) -> str:
    """Every reel is AX, which tells an editor to find the clip by its name. A locator has the timeline's timecode."""
    clock = timeline.clock
    hour = clock.frame("01:00:00:00")
    lines = ["TITLE: Earmark", "FCM: DROP FRAME" if clock.drop else "FCM: NON-DROP FRAME", ""]
    for number, (at, cut) in enumerate(timeline.placed(), 1):
        media, shift = cut.media, hour + at - cut.start
        stereo = sum(media.channels) > 1
        tracks = ("AA/V" if stereo else "B") if media.size else ("AA" if stereo else "A")
        frames = (media.first_frame + cut.start, media.first_frame + cut.end, shift + cut.start, shift + cut.end)
        lines += [
            f"{number:03}  AX       {tracks:<5} C        {' '.join(map(clock.timecode, frames))}",
            f"* FROM CLIP NAME: {plain(media.file.name)}",
            *(f"* LOC: {clock.timecode(shift + marker.start)} RED     {marker.name}" for marker in cut.markers),
            "",
        ]
    return "\r\n".join(lines)
