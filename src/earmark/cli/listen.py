"""The command `listen`: its sources, and how events are shown."""

import json as json_lines
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from earmark.cli.actions import Action
from earmark.cli.listening import (
    Examples,
    Explain,
    FalseRate,
    FillerStyle,
    GrammarFile,
    LeastScore,
    Magic,
    Words,
    open_listener,
)
from earmark.cli.notices import say, warn
from earmark.cli.options import Json, Model
from earmark.cli.output import clock, print_json, printable, shown
from earmark.errors import EarmarkError, MediaError
from earmark.records import SAMPLE_RATE, Event

if TYPE_CHECKING:
    from earmark.listener import Listener
    from earmark.media.microphone import Block
    from earmark.media.pcm import Pcm

_STDIN = Path("-")
_CONTAINERS = (b"RIFF", b"OggS", b"fLaC")


def listen(  # noqa: PLR0913 - one parameter for each option
    sources: Annotated[
        list[Path] | None, Argument(metavar="[SOURCE...]", help="Recordings, or - for raw PCM. Default: a microphone.")
    ] = None,
    words: Words = None,
    examples: Examples = None,
    grammar: GrammarFile = None,
    magic: Magic = None,
    pause: Annotated[float, Option(metavar="S", help="Accept a command only between pauses this long.")] = 0,
    fillers: FillerStyle = None,
    min_score: LeastScore = None,
    false_per_hour: FalseRate = None,
    explain: Explain = False,
    run: Annotated[str | None, Option(metavar="COMMAND", help="Start this for each event, with no shell.")] = None,
    device: Annotated[str | None, Option(metavar="NAME", help="The microphone: a number, or part of a name.")] = None,
    list_devices: Annotated[bool, Option("--list-devices", help="List the microphones.")] = False,
    rate: Annotated[int, Option(metavar="HZ", help="Of the 16-bit PCM on standard input.")] = SAMPLE_RATE,
    channels: Annotated[int, Option(metavar="N", help="Of the PCM on standard input.")] = 1,
    json: Json = False,
    model: Model = None,
) -> None:
    """Listen live for wake phrases and commands."""
    from earmark.media.microphone import Microphone  # noqa: PLC0415 - `--help` does without NumPy
    from earmark.media.pcm import Pcm  # noqa: PLC0415

    if list_devices:
        raise typer.Exit(_list_devices(as_json=json))
    if not (words or examples or grammar):
        raise EarmarkError("there is nothing to listen for; give --word, --example or --grammar")
    if sources and device:
        raise EarmarkError("--device chooses a microphone; leave it out, or leave out the other sources")
    action, pcm = None if run is None else Action(run, keep_stdout=json), Pcm(rate, channels)
    microphone = None if sources else Microphone(device)
    options = {"magic": magic, "pause": pause, "fillers": fillers, "min_score": min_score, "explain": explain}
    more = {**options, "false_per_hour": false_per_hour, "model": model}
    listener = open_listener(words, examples, grammar, more)  # type: ignore[arg-type]
    if action:
        action.check_fields(listener.slots)
    report = _Report(action, as_json=json, explain=explain, name_files=len(sources or ()) > 1)
    with suppress(KeyboardInterrupt):
        if microphone:
            listener.warm_up()
            say(f"Listening to {microphone.name}. Ctrl-C ends it.")
            report.show(from_blocks(listener, microphone.blocks()))
        for source in sources or ():
            try:
                report.show(_from_stdin(listener, pcm) if source == _STDIN else listener.listen(source, warn))
            except MediaError as error:
                report.failed = True
                say(f"earmark: {error}")
        if action:
            action.wait()
    raise typer.Exit(2 if report.failed else 0 if report.accepted else 1)


def _list_devices(*, as_json: bool) -> int:
    from earmark.media.microphone import list_microphones  # noqa: PLC0415 - `--help` does without NumPy

    for row in (devices := list_microphones()):
        line = f"{row['device']:>3}  {printable(row['name'])}" + " (default)" * row["default"]
        print(json_lines.dumps(row) if as_json else line)
    if not devices:
        say("There are no microphones.")
    return 0 if devices else 1


def from_blocks(listener: Listener, blocks: Iterable[Block]) -> Iterator[Event]:
    seconds = 0.0
    for dropped, overflowed, samples in blocks:
        if dropped:
            span = f"{clock(seconds)} to {clock(seconds + dropped)}"
            warn(f"this machine fell behind; {dropped:.1f} s was not heard, {span}")
            yield from listener.skip(dropped)
        if overflowed:
            warn(f"the sound driver lost some sound near {clock(seconds + dropped)}")
        seconds += dropped + len(samples) / SAMPLE_RATE
        yield from listener.feed(samples)


def _from_stdin(listener: Listener, pcm: Pcm) -> Iterator[Event]:
    if sys.stdin is None or sys.stdin.isatty():
        raise MediaError("-: nothing is piped in; try `arecord -t raw -f S16_LE -r 16000 | earmark listen -`")
    listener.warm_up()
    if (data := sys.stdin.buffer.read(4)) in _CONTAINERS:
        raise MediaError("-: this has a header, and is not raw PCM; give it as a file, or record with `-t raw`")
    while data:
        yield from listener.feed(pcm.convert(data))
        data = sys.stdin.buffer.read1(1 << 14)  # type: ignore[union-attr]
    yield from listener.finish()


class _Report:
    def __init__(self, action: Action | None, *, as_json: bool, explain: bool, name_files: bool) -> None:
        self.accepted = self.failed = False
        self._action, self._as_json, self._explain, self._name_files = action, as_json, explain, name_files

    def show(self, events: Iterable[Event]) -> None:
        for event in events:
            if self._as_json:
                print_json([event])
            else:
                print(self._line(event))
            sys.stdout.flush()
            self.accepted |= event.accepted
            if self._action and event.accepted:
                self._action.start(event)
                if event.file:  # a file can wait, which keeps the programs in order
                    self._action.wait()

    def _line(self, event: Event) -> str:
        slots = "".join(f" {name}={json_lines.dumps(value, ensure_ascii=False)}" for name, value in event.slots.items())
        line = f"{clock(event.start):>9}  {event.score:.2f}{' ' if event.accepted else '?'} {event.intent}{slots}"
        place = f"{shown(event.file)}:" if event.file and self._name_files else ""
        why = f"  ({'accepted' if event.accepted else 'rejected'}: {event.reason})" * self._explain
        return place + printable(line + why)
