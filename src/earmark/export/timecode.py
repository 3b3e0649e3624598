"""SMPTE timecode, with and without dropped frames."""

import re
from dataclasses import dataclass
from fractions import Fraction

_TIMECODE = re.compile(r"(\d\d?):(\d\d):(\d\d)([:;.,])(\d{1,3})")


@dataclass(frozen=True, slots=True)
class Clock:
    """Counts frames. With `drop`, each minute but every tenth skips its first numbers, to keep up with real time."""

    rate: Fraction
    drop: bool = False

    @classmethod
    def of(cls, rate: Fraction, timecode: str | None) -> Clock:
        parts = _TIMECODE.fullmatch(timecode or "")
        return cls(rate, bool(parts and parts[4] != ":" and rate.denominator == 1001 and round(rate) % 30 == 0))

    @property
    def base(self) -> int:
        """The frames in a second of timecode."""
        return -(-self.rate.numerator // self.rate.denominator)

    def frame(self, timecode: str | None) -> int:
        """0 if it is no timecode."""
        if not (parts := _TIMECODE.fullmatch(timecode or "")):
            return 0
        minutes = 60 * int(parts[1]) + int(parts[2])
        return (60 * minutes + int(parts[3])) * self.base + int(parts[5]) - self._skipped * (minutes - minutes // 10)

    def timecode(self, frame: int) -> str:
        """It wraps at midnight."""
        base = self.base
        if skipped := self._skipped:
            tens, rest = divmod(frame, 600 * base - 9 * skipped)
            frame += skipped * (9 * tens + max(0, rest - skipped) // (60 * base - skipped))
        seconds, frames = divmod(frame, base)
        return f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{':;'[self.drop]}{frames:02}"

    @property
    def _skipped(self) -> int:
        return self.base // 15 if self.drop else 0
