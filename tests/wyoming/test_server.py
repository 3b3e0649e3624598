import asyncio
import re
import socket
import subprocess

import pytest
from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.client import AsyncTcpClient
from wyoming.event import Event
from wyoming.info import Describe, Info
from wyoming.wake import Detect, Detection

import earmark
from earmark.wyoming.server import MOST_EVENT_BYTES, serve
from earmark.wyoming.service import Service
from tests.commands import as_pcm, in_a_room, said, write_grammar
from tests.processes import EARMARK
from tests.sounds import RATE, silence

pytestmark = pytest.mark.usefixtures("archive")


def sound(samples):
    chunks = (as_pcm(samples[start : start + 1024]) for start in range(0, len(samples), 1024))
    return [AudioStart(RATE, 2, 1), *(AudioChunk(RATE, 2, 1, chunk) for chunk in chunks)]


def ask(service, *messages):
    """The first answer of a real server on loopback."""

    async def converse():
        port = asyncio.get_running_loop().create_future()
        server = asyncio.create_task(serve(service, "127.0.0.1", 0, port.set_result))
        async with AsyncTcpClient("127.0.0.1", await port) as client:
            for message in messages:
                if isinstance(message, bytes):
                    client._writer.write(message)
                else:
                    await client.write_event(message if isinstance(message, Event) else message.event())
            answer = await asyncio.wait_for(client.read_event(), 120)
        server.cancel()
        return answer

    return asyncio.run(converse())


def transcribe(service, name):
    return Transcript.from_event(ask(service, Transcribe(language="en"), *sound(said(name)), AudioStop())).text


@pytest.fixture
def home(tmp_path):
    def start(*, free=False):
        grammar = write_grammar(tmp_path, "set [a] timer for {1..100:n} minutes")
        return Service(earmark.Listener(["operator", "Yellow submarine"], grammar=grammar), grammar, print, free=free)

    return start


def test_wake_words_are_advertised_and_detected_by_name(home):
    service = home()
    info = Info.from_event(ask(service, Describe()))
    assert [model.name for model in info.wake[0].models] == ["operator", "Yellow submarine"]
    assert info.asr[0].models[0].languages == ["en"]
    stream = sound(in_a_room(said("half"), said("play"), 1))
    detection = Detection.from_event(ask(service, Detect(["Yellow submarine"]), *stream))
    assert (detection.name, detection.timestamp) == ("Yellow submarine", pytest.approx(4200, abs=300))
    assert ask(service, Detect(), *sound(said("ninety")), AudioStop()).type == "not-detected"


def test_other_speech_gives_nothing_unless_the_free_transcript_is_wanted(home):
    service = home()
    assert (transcribe(service, "ninety"), transcribe(service, "play")) == ("set a timer for 90 minutes", "")
    assert transcribe(home(free=True), "don't") == "i don't want a coffee"


def test_a_changed_grammar_is_read_again_and_a_broken_one_is_not(home, tmp_path, capsys):
    service = home()
    write_grammar(tmp_path, "play Yellow Submarine")
    assert transcribe(service, "play") == "play Yellow Submarine"
    write_grammar(tmp_path, "play (it")
    assert transcribe(service, "play") == "play Yellow Submarine"
    assert ") is missing" in capsys.readouterr().out


def test_a_bad_request_gets_an_error(home):
    service = home()
    requests = {
        "no such wake word": [Detect(["jarvis"])],
        "malformed": [Event("audio-chunk", {"rate": RATE})],
        "4 to 384 kHz": [AudioChunk(0, 2, 1, b"ab")],
        "may last 20 s": [Transcribe(), AudioChunk(RATE, 2, 1, as_pcm(silence(21)))],
        "smaller chunks": [b'{"type": "audio-chunk", "payload_length": %d}\n' % (MOST_EVENT_BYTES + 1)],
    }
    for cause, messages in requests.items():
        assert cause in ask(service, *messages).data["text"]


def test_the_command_serves_loopback_and_ends_quietly_with_a_client_connected():
    command = [*EARMARK, "wyoming", "--word", "operator", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            port = re.match(r"Serving on 127\.0\.0\.1, port (\d+)", process.stderr.readline())[1]
            with socket.create_connection(("127.0.0.1", int(port))) as client:
                client.sendall(b'{"type": "describe"}\n')
                assert b'"info"' in client.recv(100)
                process.terminate()
                assert (process.wait(30), process.stderr.read()) == (0, "")
        finally:
            process.kill()
