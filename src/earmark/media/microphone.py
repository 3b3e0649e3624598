"""Records from a microphone. A reader that falls behind loses the oldest sound, and is told how much."""

import threading
from collections import deque
from collections.abc import Iterator
from types import ModuleType
from typing import Any, NamedTuple

from earmark.errors import MediaError
from earmark.extras import needing
from earmark.media.pcm import Pcm, Samples

MOST_BACKLOG_SECONDS = 5
_BLOCK_SECONDS = 0.04
_STALL_SECONDS = 10


class Block(NamedTuple):
    dropped_seconds: float
    """Of the sound just before it."""
    overflowed: bool
    """Whether the driver lost some sound too. It does not say how much."""
    samples: Samples


class Backlog:
    """Sound on its way from the driver's thread to the reader's."""

    def __init__(self, rate: int) -> None:
        self._bytes_a_second, self._pcm = 2 * rate, Pcm(rate)
        self._ready = threading.Condition()
        self._chunks: deque[bytes] = deque()
        self._held = self._dropped = 0
        self._overflowed = False

    def put(self, chunk: bytes, *, overflowed: bool = False) -> None:
        with self._ready:
            # All that waits goes at once, so that there is one gap and the reader is back in the present.
            if self._held + len(chunk) > MOST_BACKLOG_SECONDS * self._bytes_a_second:
                self._chunks.clear()
                self._held, self._dropped = 0, self._dropped + self._held
            self._chunks.append(chunk)
            self._held += len(chunk)
            self._overflowed |= overflowed
            self._ready.notify()

    def take(self) -> Block:
        with self._ready:
            if not self._ready.wait_for(lambda: self._chunks, _STALL_SECONDS):
                raise MediaError(f"the microphone has given no sound for {_STALL_SECONDS} s; check its connection")
            chunk, dropped, overflowed = self._chunks.popleft(), self._dropped, self._overflowed
            self._held, self._dropped, self._overflowed = self._held - len(chunk), 0, False
        return Block(dropped / self._bytes_a_second, overflowed, self._pcm.convert(chunk))


class Microphone:
    def __init__(self, device: str | None = None) -> None:
        """`device` is a number from `list_microphones`, or part of a name."""
        self._library = _library()
        try:
            self._device = self._library.query_devices(
                int(device) if device and device.isdecimal() else device, "input"
            )
        except (ValueError, self._library.PortAudioError) as error:
            subject = "there is no microphone" if device is None else f"{device!r} does not name one microphone"
            raise MediaError(f"{subject}; see `earmark listen --list-devices`, or give a file") from error
        self.name: str = self._device["name"]

    def blocks(self) -> Iterator[Block]:
        backlog = Backlog(rate := int(self._device["default_samplerate"]))

        def receive(data: Any, _frames: int, _time: Any, status: Any) -> None:
            backlog.put(bytes(data), overflowed=status.input_overflow)

        try:
            size, device = round(rate * _BLOCK_SECONDS), self._device["index"]
            with self._library.RawInputStream(rate, size, device, channels=1, dtype="int16", callback=receive):
                while True:
                    yield backlog.take()
        except self._library.PortAudioError as error:
            raise MediaError(f"{self.name}: {error.args[0]}; try another --device") from error


def list_microphones() -> list[dict[str, Any]]:
    library = _library()
    return [
        {"device": device["index"], "name": device["name"], "default": device["index"] == library.default.device[0]}
        for device in library.query_devices()
        if device["max_input_channels"]
    ]


def _library() -> ModuleType:
    try:
        with needing("listen", "a microphone"):
            import sounddevice  # noqa: PLC0415 - an extra
    except OSError as error:
        raise MediaError("a microphone needs PortAudio; on Debian or Ubuntu run: apt install libportaudio2") from error
    return sounddevice  # type: ignore[no-any-return]
