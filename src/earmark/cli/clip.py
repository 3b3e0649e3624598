"""The command `clip`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from earmark.cli import notices, output
from earmark.cli.options import Json
from earmark.errors import EarmarkError

if TYPE_CHECKING:
    from earmark.export import Span


def clip(
    files: Annotated[
        list[Path] | None, Argument(metavar="[HITS...]", help="Hits as JSON Lines. Default: standard input.")
    ] = None,
    folder: Annotated[
        Path | None, Option("-o", "--output", metavar="DIR", help="Write the clips here. Default: clips.")
    ] = None,
    reel: Annotated[
        Path | None, Option(metavar="FILE", help="Join the clips into this new file, in the format of its ending.")
    ] = None,
    form: Annotated[
        str | None,
        Option("--format", metavar="NAME", help="wav, flac, mp3, m4a, opus, mp4, mov or mkv. Default: mp4 or wav."),
    ] = None,
    pad: Annotated[
        float, Option(min=0, max=3600, metavar="S", help="Keep at least this much on each side of a hit.")
    ] = 0,
    as_json: Json = False,
) -> None:
    """Cut hits out at the nearest pauses, as clips or as one reel."""
    from earmark import export  # noqa: PLC0415 - `--help` does without it

    if reel and (folder or form):
        raise EarmarkError("--reel names the file and its format; leave out --output and --format")
    if folder and not folder.is_dir() and folder.suffix[1:].lower() in export.CLIP_FORMATS:
        raise EarmarkError(f"--output {folder}: name a folder; for a single file, give --reel {folder}")
    if not files and sys.stdin.isatty():
        raise EarmarkError("no hits were given; try `earmark find TERM --json | earmark clip`")
    spans = [span for file in files or [Path("-")] for span in export.read_spans(*_read(file))]
    if not spans:
        notices.say("There are no hits to cut.")
        raise typer.Exit(1)
    if reel:
        at = 0.0
        for span in export.join_clips(spans, reel, pad=pad):
            if as_json:
                _print_row(span, reel, at)
            at += span.end - span.start
        if not as_json:
            print(output.shown(reel.absolute()))
        return
    problems = set()
    for cutting in export.cut_clips(spans, folder or "clips", form=form, pad=pad):
        if cutting.clip and as_json:
            _print_row(cutting.span, cutting.clip, 0)
        elif cutting.clip:
            print(output.shown(cutting.clip.absolute()), flush=True)
        elif cutting.problem not in problems:
            problems.add(cutting.problem)
            notices.say(f"earmark: {cutting.problem}")
    raise typer.Exit(2 if problems else 0)


def _read(file: Path) -> tuple[bytes, str]:
    if str(file) == "-":
        return sys.stdin.buffer.read(), "standard input"
    try:
        with file.open("rb") as opened:
            # A recording given by mistake may be larger than memory.
            if b"\0\0\0\0" in (head := opened.read(1 << 16)):
                raise EarmarkError(f"{file}: not hits; try `earmark find TERM {file} --json | earmark clip`")
            return head + opened.read(), str(file)
    except OSError as error:
        raise EarmarkError(f"{file}: cannot be read: {error.strerror}") from error


def _print_row(span: Span, clip: Path, at: float) -> None:
    file, written = (output.from_here(path.absolute(), Path.cwd()) for path in (span.file, clip))
    row = {name: getattr(span, name) for name in span.__match_args__} | {"file": file}
    print(json.dumps(row | {"clip": written, "at": round(at, 3)}), flush=True)
