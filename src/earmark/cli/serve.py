"""The command `serve`."""

import os
import sys
import threading
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import earmark
from earmark.cli.lexicon_file import read_lexicon
from earmark.cli.notices import say, warn
from earmark.cli.options import Index, Lexicon, Model
from earmark.cli.output import shown
from earmark.errors import EarmarkError
from earmark.extras import needing


def serve(  # noqa: PLR0913 - one parameter for each option
    paths: Annotated[
        list[Path] | None, Argument(metavar="[PATH...]", help="Recordings or folders to index while serving.")
    ] = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen. Any address but this machine's own needs a token.")
    ] = "127.0.0.1",
    port: Annotated[
        int | None, Option(min=0, max=65535, metavar="N", help="Default: 8327 if it is free. 0 takes any that is.")
    ] = None,
    no_open: Annotated[bool, Option("--no-open", help="Print the address, and open no browser.")] = False,
    lexicon: Lexicon = None,
    index: Index = None,
    model: Model = None,
) -> None:
    """Search, hear and collect hits in a web page."""
    with needing("serve", "the web page"):
        from earmark.web.server import open_door, serve_until_stopped  # noqa: PLC0415 - an extra
        from earmark.web.site import Site  # noqa: PLC0415
    from earmark.query.reading import Reading  # noqa: PLC0415 - `--help` does without NumPy

    archive = earmark.Archive(index, model=model)
    archive.status()  # an index that cannot be read is an error here, and not on the page
    for path in paths or []:
        if not os.path.exists(path) and not archive.status(path).entries:
            raise EarmarkError(f"{path}: no such file or folder")
    pronunciations = read_lexicon(lexicon, Reading().entry_phones) if lexicon else None
    door = open_door(host, port, os.environ.get("EARMARK_TOKEN"))
    if not door.is_loopback:
        warn("nothing is encrypted, the token included; keep this port inside a network you trust")
    say(f"Serving {shown(archive.index)}. Ctrl-C ends it.")
    print(door.url, flush=True)
    # A token would show in the browser's command line. With no display, a text browser would take over the terminal.
    if not (no_open or door.token) and (sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)):
        import webbrowser  # noqa: PLC0415 - slow to import

        threading.Thread(target=webbrowser.open, args=[door.url], daemon=True).start()
    serve_until_stopped(Site(archive, paths or [], pronunciations), door)
