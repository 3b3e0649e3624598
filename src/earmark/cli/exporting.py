"""The options that send hits or a transcript to another program, and what they do."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from earmark.cli import notices, output
from earmark.errors import EarmarkError
from earmark.records import Export, Hit, Status, Word

if TYPE_CHECKING:
    from earmark.export import Annotations


def format_option(*more: str) -> Any:
    names = ["text", "json", *more, *map(str, Export)]
    return Option("--format", metavar="NAME", help=f"{', '.join(names)}. Default: text.", autocompletion=lambda: names)


Form = Annotated[str | None, format_option()]
Folder = Annotated[
    Path | None, Option("-o", "--output", metavar="DIR", help="Write the files of --format or --add-to here.")
]
AddTo = Annotated[
    Path | None, Option(metavar="FILE", help="Write a copy of this ELAN or Praat file with the results on a new tier.")
]
Recording = Annotated[
    Path | None, Option(metavar="FILE", help="The recording of an ELAN or Praat file, if it is not found.")
]
Pad = Annotated[
    float, Option(min=0, max=3600, metavar="S", help="On an editor's timeline, seconds on each side of a hit.")
]


def choose_format(name: str | None, *, json: bool, own: Sequence[str] = ()) -> str | None:
    """None for text. A command may have formats of its `own`."""
    form, known = name and name.lower(), ["text", "json", *own, *Export]
    if form is not None and form not in known:
        raise EarmarkError(f"--format {name}: choose one of {', '.join(known)}")
    if json and form not in (None, "json"):
        raise EarmarkError(f"--format {form} is one output, and --json is another; choose one")
    return "json" if json else None if form == "text" else form


class Destination:
    def __init__(self, target: Export | Annotations, folder: Path | None, pad: float) -> None:
        self.target, self.folder, self.pad = target, folder, pad

    @classmethod
    def of(
        cls, form: str | None, folder: Path | None, add_to: Path | None, recording: Path | None, pad: float
    ) -> Destination | None:
        """None if results are printed in the usual way. Mistakes are found here, before anything is indexed."""
        if add_to and form:
            raise EarmarkError(f"--add-to keeps the format of {add_to}; leave out --format and --json")
        if not add_to and form not in list(Export):
            if folder:
                raise EarmarkError(f"--output needs --add-to, or --format with one of {', '.join(Export)}")
            return None
        if folder and not folder.is_dir() and (folder.exists() or folder.suffix[1:].lower() in (*Export, "xml", "txt")):
            raise EarmarkError(f"--output {folder}: name a folder; for a single file, redirect the output with >")
        if not add_to:
            return cls(Export(str(form)), folder, pad)
        from earmark.export import Annotations  # noqa: PLC0415 - a plain search does without it

        return cls(Annotations(add_to, recording=recording), folder, pad)

    def check(self, status: Status) -> None:
        if isinstance(self.target, Export):
            return
        recording = self.target.recording(status)
        if not any(entry.file == recording and entry.seconds for entry in status.entries):
            raise EarmarkError(
                f"{self.target.path}: its recording, {output.shown(recording)}, is not among those searched;"
                " add it to them, or name another with --recording"
            )

    def write(self, records: Sequence[Hit] | Sequence[Word], status: Status) -> None:
        """Prints a lone document if there is no folder, and otherwise the path of each file that is written."""
        from earmark import export  # noqa: PLC0415 - a plain search does without it

        if not isinstance(self.target, Export):
            copy = self.target.save_with(records, status, self.folder)
            recording, paths = self.target.recording(status), [copy] if copy else []
            if others := sum(record.file != recording for record in records):
                notices.say(f"Left out {notices.plural(others, 'result')} from other recordings than {recording.name}.")
        elif len(files := export.documents(records, self.target, status, pad=self.pad)) > 1 and not self.folder:
            first, second, *more = files
            raise EarmarkError(
                f"--format {self.target} takes {len(files)} files here ({first}, {second}{', ...' * bool(more)});"
                " give --output DIR"
            )
        elif self.folder:
            paths = export.save(files, self.folder)
        else:
            paths = []
            sys.stdout.buffer.writelines(files.values())
        for path in paths:
            print(output.shown(path.absolute()))
