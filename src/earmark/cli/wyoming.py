"""The command `wyoming`."""

import signal
from contextlib import suppress
from typing import Annotated

from typer import Option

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
from earmark.cli.options import Model
from earmark.errors import EarmarkError
from earmark.extras import needing

_LOOPBACK = ("127.0.0.1", "::1", "localhost")


def wyoming(  # noqa: PLR0913 - one parameter for each option
    words: Words = None,
    examples: Examples = None,
    grammar: GrammarFile = None,
    transcribe: Annotated[
        bool, Option("--transcribe", help="Give other speech as it was heard, not as nothing.")
    ] = False,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen. The default is this machine only.")
    ] = _LOOPBACK[0],
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any that is free.")] = 10300,
    magic: Magic = None,
    fillers: FillerStyle = None,
    min_score: LeastScore = None,
    false_per_hour: FalseRate = None,
    explain: Explain = False,
    model: Model = None,
) -> None:
    """Serve wake words and speech-to-text to Home Assistant."""
    if not (words or examples or grammar or transcribe):
        raise EarmarkError("there is nothing to serve; give --word, --example, --grammar or --transcribe")
    with needing("wyoming", "the Wyoming service"):
        import asyncio  # noqa: PLC0415 - slow to import

        from earmark.wyoming.server import serve  # noqa: PLC0415 - an extra
        from earmark.wyoming.service import Service  # noqa: PLC0415

    listener = open_listener(
        words,
        examples,
        grammar,
        {
            "magic": magic,
            "fillers": fillers,
            "min_score": min_score,
            "false_per_hour": false_per_hour,
            "explain": explain,
            "model": model,
        },
    )
    service = Service(listener, grammar, say, free=transcribe)
    listener.warm_up()

    def ready(chosen: int) -> None:
        if host not in _LOOPBACK:
            warn("Wyoming has no passwords or encryption; keep this port inside a network you trust")
        say(f"Serving on {host}, port {chosen}. Ctrl-C ends it.")

    async def run() -> None:
        serving = asyncio.create_task(serve(service, host, port, ready))
        with suppress(NotImplementedError):  # on Windows
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, serving.cancel)
        await serving

    with suppress(KeyboardInterrupt, asyncio.CancelledError):
        asyncio.run(run())
