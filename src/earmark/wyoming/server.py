"""Serves wake words and speech-to-text, one stream of sound at a time on each connection."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import closing, suppress
from typing import cast

import numpy as np
from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.error import Error
from wyoming.event import Event, async_read_event, async_write_event
from wyoming.info import Describe
from wyoming.ping import Ping, Pong
from wyoming.wake import Detect, Detection, NotDetected

from earmark import records
from earmark.errors import EarmarkError
from earmark.listener import LONGEST_UTTERANCE_SECONDS, Listener
from earmark.media.pcm import Pcm, Samples
from earmark.wyoming.service import Service

MOST_CONNECTIONS = 32
MOST_EVENT_BYTES = 4 << 20


class _Bounded:
    """A reader for the protocol's own parser, which would wait for as many bytes as a header claims."""

    def __init__(self, reader: asyncio.StreamReader) -> None:
        self.readline, self._reader = reader.readline, reader

    async def readexactly(self, size: int) -> bytes:
        if size > MOST_EVENT_BYTES:
            raise EarmarkError(f"an event may have {MOST_EVENT_BYTES >> 20} MB; send the sound in smaller chunks")
        return await self._reader.readexactly(size)


class _Connection:
    """The model runs in a thread, so that one stream does not hold up the others."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._listener: Listener | None = None
        """While wake words are wanted. Otherwise the sound is an utterance to transcribe."""
        if service.listener.phrases and not service.transcribes:
            self._listener = service.listener.fork(commands=False)
        self._start()

    def _start(self) -> None:
        self._format: tuple[int, int, int] | None = None
        self._utterance: list[Samples] = []
        self._length = 0
        self._origin_ms: int | None = None
        self._detected = False

    async def answer(self, event: Event) -> list[Event]:
        if Describe.is_type(event.type):
            return [self._service.describe().event()]
        if Ping.is_type(event.type):
            return [Pong(Ping.from_event(event).text).event()]
        if AudioChunk.is_type(event.type):
            return await self._hear(AudioChunk.from_event(event))
        if AudioStop.is_type(event.type):
            return await self._stop()
        if Detect.is_type(event.type):
            self._listener = self._service.listener.fork(Detect.from_event(event).names or None, commands=False)
            if not self._listener.phrases:
                known = ", ".join(self._service.listener.phrases) or "none; start it with --word"
                raise EarmarkError(f"no such wake word; this service has {known}")
        elif Transcribe.is_type(event.type):
            if not self._service.transcribes:
                raise EarmarkError("this service has no speech-to-text; start it with --grammar or --transcribe")
            self._listener = None
        elif not AudioStart.is_type(event.type):
            return []
        self._listener = self._listener and self._listener.fork(commands=False)
        self._start()
        return []

    async def _hear(self, chunk: AudioChunk) -> list[Event]:
        if (given := (chunk.rate, chunk.channels, chunk.width)) != self._format:
            self._format, self._pcm = given, Pcm(*given)
        if self._origin_ms is None:
            self._origin_ms = int(chunk.timestamp or 0)
        samples = self._pcm.convert(chunk.audio)
        if self._listener:
            return self._detections(await asyncio.to_thread(self._listener.feed, samples))
        self._utterance += [samples] * bool(len(samples))
        self._length += len(samples)
        if self._length > LONGEST_UTTERANCE_SECONDS * records.SAMPLE_RATE:
            raise EarmarkError(
                f"an utterance may last {LONGEST_UTTERANCE_SECONDS} s; for wake words send `detect` first"
            )
        return []

    async def _stop(self) -> list[Event]:
        if self._listener:
            replies = self._detections(await asyncio.to_thread(self._listener.finish))
            replies += [NotDetected().event()] * (not self._detected)
        else:
            samples = np.concatenate([np.zeros(0, np.float32), *self._utterance])
            replies = [Transcript(await asyncio.to_thread(self._service.transcribe, samples), language="en").event()]
        self._start()
        return replies

    def _detections(self, events: list[records.Event]) -> list[Event]:
        for event in events:
            self._detected |= event.accepted
            if not event.accepted:
                self._service.say(f"Rejected {event.text!r}: {event.reason}")
        origin = self._origin_ms or 0
        return [Detection(event.intent, origin + round(1000 * event.end)).event() for event in events if event.accepted]


async def serve(service: Service, host: str, port: int, ready: Callable[[int], None]) -> None:
    """Until it is cancelled. `ready` is given the port, which the system chooses if `port` is 0."""
    places = asyncio.Semaphore(MOST_CONNECTIONS)

    async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
            try:
                if places.locked():
                    raise EarmarkError(f"{MOST_CONNECTIONS} connections are open already; close one")
                async with places:
                    connection = _Connection(service)
                    while event := await async_read_event(cast(asyncio.StreamReader, _Bounded(reader))):
                        for reply in await connection.answer(event):
                            await async_write_event(reply, writer)
            # The protocol's parser lets these through for an event that lacks a field, or has one of the wrong type.
            except (EarmarkError, KeyError, TypeError, AttributeError, ValueError, RecursionError) as error:
                cause = str(error) if isinstance(error, EarmarkError) else f"a malformed event ({error!r})"
                service.say(f"earmark: warning: closed a connection: {cause}")
                await async_write_event(Error(cause).event(), writer)

    try:
        server = await asyncio.start_server(converse, host, port)
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or "not an address"
        raise EarmarkError(f"cannot listen on {host}, port {port}: {cause}; give another --host or --port") from error
    try:
        # A client that vanishes, as in a power cut, must not hold its place for ever.
        for listening in server.sockets:
            listening.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        ready(server.sockets[0].getsockname()[1])
        await asyncio.Future()
    finally:
        # A microphone's connection never ends by itself, so none is waited for.
        server.close()
        server.abort_clients()
