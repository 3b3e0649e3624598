"""Generated video whose frames tell their own numbers, with a flash and a beep together at known frames."""

from dataclasses import dataclass
from fractions import Fraction

import av
import numpy as np

from earmark.records import Hit

NTSC = Fraction(30000, 1001)
AWKWARD = 'Zoë\'s "café", <b> & co'
_QUICK = {"libx264": {"preset": "superfast", "sc_threshold": "0"}, "libvpx": {"deadline": "realtime"}}
_BITS, _BEEP_SECONDS = 10, 0.1


@dataclass(frozen=True)
class Film:
    rate: Fraction = NTSC
    size: tuple[int, int] = (160, 96)
    seconds: float = 12
    timecode: str | None = None
    codecs: tuple[str, str] = ("libx264", "aac")
    sample_rate: int = 48_000
    rotation: int = 0
    sound_from: float = 0

    def flash(self, second):
        """The frame that is white in this second, and at whose start the beep begins."""
        return round((second + Fraction(1, 2)) * self.rate)

    def write(self, path):
        with av.open(f"file:{path}", "w") as container:
            width, height = self.size
            options = {"g": "75", "bf": "2", "b": "2M"} | _QUICK.get(self.codecs[0], {})
            video = container.add_stream(self.codecs[0], self.rate, options, width=width, height=height)
            video.codec_context.pix_fmt = "yuv420p"
            if self.timecode:
                container.metadata["timecode"] = self.timecode
            if self.rotation:
                video.set_display_rotation(self.rotation)
            audio = container.add_stream(self.codecs[1], self.sample_rate, layout="stereo")
            flashes = {self.flash(second) for second in range(int(self.seconds))}
            packets = []
            for number in range(round(self.seconds * self.rate)):
                frame = av.VideoFrame.from_ndarray(self._picture(number, number in flashes), "gray")
                frame.pts = number
                packets += video.encode(frame)
            skipped = round(self.sound_from * self.sample_rate)
            sound = self._sound(flashes)[:, skipped:]
            for at in range(0, sound.shape[1], 960):
                frame = av.AudioFrame.from_ndarray(sound[:, at : at + 960].copy(), "fltp", "stereo")
                frame.sample_rate, frame.pts = self.sample_rate, skipped + at
                packets += audio.encode(frame)
            packets += video.encode(None) + audio.encode(None)
            container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
        return path

    def _picture(self, number, flash):
        """The top half flashes, and the bottom half has the number in stripes."""
        width, height = self.size
        picture = np.full((height, width), 255 * flash, np.uint8)
        picture[height // 2 :] = 255 * (number >> (np.arange(width) * _BITS // width) & 1)
        return picture

    def _sound(self, flashes):
        sound = np.zeros((2, round(self.seconds * self.sample_rate)), np.float32)
        beep = 0.5 * np.cos(2 * np.pi * 1000 * np.arange(round(_BEEP_SECONDS * self.sample_rate)) / self.sample_rate)
        for number in flashes:
            at = round(number / self.rate * self.sample_rate)
            sound[:, at : at + len(beep)] = beep
        return sound


def pictures(path):
    """Each frame's time and its grey levels."""
    with av.open(f"file:{path}") as container:
        origin = container.start_time / av.time_base
        return [(frame.time - origin, frame.to_ndarray(format="gray")) for frame in container.decode(video=0)]


def number_of(picture):
    height, width = picture.shape
    stripes = picture[3 * height // 4, (2 * np.arange(_BITS) + 1) * width // (2 * _BITS)]
    return int(((stripes > 128) << np.arange(_BITS)).sum())


def flashes(path):
    lit = [(time, grey[len(grey) // 3, grey.shape[1] // 2] > 128) for time, grey in pictures(path)]
    return [time for (time, now), (_, before) in zip(lit, [(0, False), *lit], strict=False) if now and not before]


def beeps(path):
    with av.open(f"file:{path}") as container:
        origin, resampler = (container.start_time or 0) / av.time_base, av.AudioResampler("flt", "mono")
        frames = [plain for frame in container.decode(audio=0) for plain in resampler.resample(frame)]
    samples = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    loud = np.flatnonzero(np.abs(samples) > 0.2) / frames[0].sample_rate + frames[0].time - origin
    return loud[np.diff(loud, prepend=-1) > 0.05].tolist()


def hit(file, start, end, query="beep", **fields):
    usual = {"track": 0, "channel": None, "score": 0.93, "accepted": True, "text": "a beep here", "highlight": (2, 6)}
    return Hit(query=query, file=file, start=start, end=end, **usual | fields)
