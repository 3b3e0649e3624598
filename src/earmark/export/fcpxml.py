"""Writes a timeline as FCPXML 1.10, for Final Cut Pro and DaVinci Resolve."""

from earmark.export.text import xml
from earmark.export.timecode import Clock
from earmark.export.timeline import Timeline


def write_fcpxml(timeline: Timeline) -> str:
    """Every time is a whole number of frames, as a fraction of seconds. An asset's clip has both picture and sound."""
    ticks, scale = timeline.clock.rate.denominator, timeline.clock.rate.numerator

    def time(frames: int) -> str:
        return f"{frames * ticks}/{scale}s" if frames else "0s"

    own_size, media = timeline.size, timeline.media
    sizes = dict.fromkeys([own_size, *(one.size for one in media if one.size)])
    formats = {size: f"f{number}" for number, size in enumerate(sizes, 1)}
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', "<!DOCTYPE fcpxml>", '<fcpxml version="1.10">', "<resources>"]
    lines += (
        f'  <format id="{name}" frameDuration="{time(1)}" width="{width}" height="{height}"/>'
        for (width, height), name in formats.items()
    )
    for one in media:
        picture = f' hasVideo="1" videoSources="1" format="{formats[one.size]}"' if one.size else ""
        lines += [
            f'  <asset id="r{one.number}" name="{xml(one.file.stem)}" start="{time(one.first_frame)}"'
            f' duration="{time(one.frames)}"{picture} hasAudio="1" audioSources="{len(one.channels)}"'
            f' audioChannels="{sum(one.channels)}" audioRate="{one.sample_rate}">',
            f'    <media-rep kind="original-media" src="{one.file.as_uri()}"/>',
            "  </asset>",
        ]
    lines += [
        "</resources>",
        '<library><event name="Earmark"><project name="Earmark">',
        f'<sequence format="{formats[own_size]}" duration="{time(timeline.frames)}" tcStart="0s"'
        f' tcFormat="{_counting(timeline.clock)}" audioLayout="stereo" audioRate="48k"><spine>',
    ]
    shared = {
        one: f'ref="r{one.number}" name="{xml(one.file.stem)}" tcFormat="{_counting(one.clock)}" audioRole="dialogue"'
        for one in media
    }
    for at, cut in timeline.placed():
        first = cut.media.first_frame
        lines.append(
            f'  <asset-clip {shared[cut.media]} offset="{time(at)}" start="{time(first + cut.start)}"'
            f' duration="{time(cut.end - cut.start)}">'
        )
        lines += (
            f'    <marker start="{time(first + start)}" duration="{time(end - start)}" value="{xml(name)}"'
            f' note="{xml(note)}"/>'
            for start, end, name, note in cut.markers
        )
        lines.append("  </asset-clip>")
    return "\n".join([*lines, "</spine></sequence>", "</project></event></library>", "</fcpxml>", ""])


def _counting(clock: Clock) -> str:
    return "DF" if clock.drop else "NDF"
