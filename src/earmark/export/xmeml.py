"""Writes a timeline as Final Cut Pro 7 XML, which is what Premiere imports."""

from earmark.export.text import xml
from earmark.export.timecode import Clock
from earmark.export.timeline import Cut, Media, Timeline


def write_xmeml(timeline: Timeline) -> str:
    """A cut is an item on the video track and one for each channel of its audio track, all linked to each other."""
    rate = _rate(timeline.clock)
    tracks: list[list[str]] = [[] for _ in range(1 + max(len(_channels(cut)) for cut in timeline.cuts))]
    described: set[Media] = set()
    names = {media: xml(media.file.name) for media in timeline.media}
    for number, (at, cut) in enumerate(timeline.placed(), 1):
        media = cut.media
        sources = ({0: 0} if media.size else {}) | dict(enumerate(_channels(cut), 1))
        links = "".join(
            f"<link><linkclipref>clip-{number}-{track}</linkclipref>"
            f"<mediatype>{'audio' if track else 'video'}</mediatype><trackindex>{track or 1}</trackindex>"
            f"<clipindex>{len(tracks[track]) + 1}</clipindex></link>"
            for track in sources
        )
        common = (
            f"<name>{names[media]}</name><enabled>TRUE</enabled><duration>{media.frames}</duration>{rate}"
            f"<start>{at}</start><end>{at + cut.end - cut.start}</end><in>{cut.start}</in><out>{cut.end}</out>"
        )
        markers = "".join(
            f"<marker><name>{xml(name)}</name><comment>{xml(note)}</comment><in>{start}</in><out>{end}</out></marker>"
            for start, end, name, note in cut.markers
        )
        # A file is described where it is first named, and the video track comes first.
        for track, channel in sources.items():
            file = f'<file id="file-{media.number}"/>' if media in described else _file(media)
            described.add(media)
            source = f"<sourcetrack><mediatype>audio</mediatype><trackindex>{channel}</trackindex></sourcetrack>"
            tracks[track].append(
                f'<clipitem id="clip-{number}-{track}">{common}{file}{source if track else ""}{links}{markers}'
                "</clipitem>\n"
            )
            markers = ""
    video, *audio = (["<track>\n", *items, "</track>\n"] for items in tracks)
    return "".join(
        [
            '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE xmeml>\n<xmeml version="4">\n',
            f'<sequence id="sequence-1"><name>Earmark</name><duration>{timeline.frames}</duration>{rate}\n',
            f"{_timecode(timeline.clock, 0)}\n<media>\n<video><format>{_picture(timeline.size, rate)}</format>\n",
            *video,
            f"</video>\n<audio><format>{_sound(48_000)}</format>\n",
            *(part for track in audio for part in track),
            "</audio>\n</media>\n</sequence>\n</xmeml>\n",
        ]
    )


def _channels(cut: Cut) -> range:
    """Those of the hit's audio track, counted from 1 through the whole file."""
    counts = cut.media.channels
    track = min(cut.track, len(counts) - 1)
    return range(sum(counts[:track]) + 1, sum(counts[: track + 1]) + 1)


def _file(media: Media) -> str:
    rate = _rate(media.clock)
    video = f"<video>{_picture(media.size, rate)}</video>" if media.size else ""
    audio = "".join(
        f"<audio>{_sound(media.sample_rate)}<channelcount>{count}</channelcount></audio>" for count in media.channels
    )
    url = media.file.as_uri().replace("file:///", "file://localhost/", 1)
    return (
        f'<file id="file-{media.number}"><name>{xml(media.file.name)}</name><pathurl>{url}</pathurl>{rate}'
        f"<duration>{media.frames}</duration>{_timecode(media.clock, media.first_frame)}"
        f"<media>{video}{audio}</media></file>"
    )


def _rate(clock: Clock) -> str:
    return (
        f"<rate><timebase>{clock.base}</timebase><ntsc>{'FALSE' if clock.rate.is_integer() else 'TRUE'}</ntsc></rate>"
    )


def _timecode(clock: Clock, frame: int) -> str:
    return (
        f"<timecode>{_rate(clock)}<string>{clock.timecode(frame)}</string><frame>{frame}</frame>"
        f"<displayformat>{'DF' if clock.drop else 'NDF'}</displayformat></timecode>"
    )


def _picture(size: tuple[int, int], rate: str) -> str:
    return f"<samplecharacteristics>{rate}<width>{size[0]}</width><height>{size[1]}</height></samplecharacteristics>"


def _sound(sample_rate: int) -> str:
    return f"<samplecharacteristics><depth>16</depth><samplerate>{sample_rate}</samplerate></samplecharacteristics>"
