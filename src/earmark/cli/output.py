"""Results, on standard output."""

import json
import os
import sys
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path

from earmark.records import Entry, Event, Hit, Likeness, Repeat, State, Word

FILE_COLOUR, TIME_COLOUR, _MATCH, _FAINT = "35", "32", "1;31", "2"
_LINE_PAUSE_SECONDS = 0.4
_LINE_LETTERS = 90
# A file's name must not be able to drive the terminal.
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160))}


def shown(path: Path) -> str:
    return printable(from_here(path, Path.cwd()))


def printable(text: str) -> str:
    return text.translate(_CONTROLS)


def clock(seconds: float) -> str:
    """Such as `1:02.4` and `1:00:02.4`."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return (f"{hours}:{minutes:02}" if hours else f"{minutes}") + f":{tenths / 10:04.1f}"


def print_json(records: Iterable[Hit | Word | Repeat | Entry | Event]) -> None:
    here, write = Path.cwd(), sys.stdout.write
    for record in records:
        row = {name: getattr(record, name) for name in record.__match_args__}
        row["file"] = record.file and from_here(record.file, here)
        write(f"{json.dumps(row)}\n")


def print_files(hits: Iterable[Hit], *, count: bool, as_json: bool) -> None:
    for file, number in sorted(Counter(hit.file for hit in hits).items()):
        if as_json:
            print(json.dumps({"file": from_here(file, Path.cwd())} | ({"count": number} if count else {})))
        else:
            print(paint(shown(file), FILE_COLOUR) + f":{number}" * count)


def print_counts(queries: Iterable[str], counts: Counter[str], *, as_json: bool) -> None:
    for query in queries:
        print(
            json.dumps({"query": query, "count": counts[query]}) if as_json else f"{printable(query)}:{counts[query]}"
        )


def print_hits(batches: Iterable[Sequence[Hit]], *, name_query: bool, name_section: bool = False) -> None:
    """In the order given, under the name of each file that comes."""
    colourful, gap = _colourful(), ""
    for file, in_file in (group for batch in batches for group in groupby(batch, lambda hit: hit.file)):
        hits = list(in_file)
        lines, name_source = [gap + paint(shown(file), FILE_COLOUR)], _has_several_sources(hits)
        for hit in hits:
            start, end = hit.highlight
            heard = hit.text[start:end] or "..."
            marked = paint(heard, _MATCH) if colourful else f"[{heard}]"
            columns = [
                f"{hit.score:.2f} " if hit.accepted else paint(f"{hit.score:.2f}?", _FAINT),
                *([paint(_source(hit), _FAINT)] if name_source else []),
                *([f"{printable(hit.query)}:"] if name_query else []),
                *(
                    [f"({time_span(hit.query_start, hit.query_end)})"]
                    if name_section and isinstance(hit, Likeness)
                    else []
                ),
                *filter(None, [hit.text[:start].strip(), marked, hit.text[end:].strip()]),
            ]
            time = f"{clock(hit.start):>9}"
            lines.append(f"{paint(time, TIME_COLOUR) if colourful else time}  {' '.join(columns)}")
        print(*lines, sep="\n")
        gap = "\n"


def print_repeats(groups: Sequence[Sequence[Repeat]], *, digest: bool) -> None:
    """A digest has a line for each phrase, under its file. Otherwise each occurrence has one, under its group."""
    if digest:
        by_group = {(repeat.group, repeat.file): group for group in groups for repeat in group}
        firsts = [next(repeat for repeat in group if repeat.file == file) for (_, file), group in by_group.items()]
        for in_file in _under_headings(firsts):
            for first in in_file:
                text = _usual_text(by_group[first.group, first.file])
                print(f"{paint(f'{clock(first.start):>9}', TIME_COLOUR)}  {first.count} times: {text}")
        return
    for number, group in enumerate(groups):
        print("\n" * bool(number) + f"{group[0].count} times: {_usual_text(group)}")
        for repeat in group:
            span = paint(time_span(repeat.start, repeat.end), TIME_COLOUR)
            print(f"  {repeat.score:.2f}  {paint(shown(repeat.file), FILE_COLOUR)}@{span}")


def print_transcript(words: Sequence[Word]) -> None:
    for in_file in _under_headings(words):
        lines: list[list[Word]] = []
        open_lines: dict[str, list[Word]] = {}
        for word in in_file:
            line = open_lines.get(_source(word))
            if (
                not line
                or word.start - line[-1].end > _LINE_PAUSE_SECONDS
                or sum(len(w.text) + 1 for w in line) > _LINE_LETTERS
            ):
                lines.append(line := [])
                open_lines[_source(word)] = line
            line.append(word)
        name_source = _has_several_sources(in_file)
        for line in lines:
            source = f"{paint(_source(line[0]), _FAINT)} " * name_source
            print(f"{paint(f'{clock(line[0].start):>9}', TIME_COLOUR)}  {source}{' '.join(word.text for word in line)}")


def print_entries(entries: Sequence[Entry], *, everything: bool) -> None:
    for entry in entries:
        ordinary = entry.state is State.SKIPPED or (entry.state is State.INDEXED and not entry.problem)
        if everything or not ordinary:
            length = clock(entry.seconds) if entry.seconds else ""
            print(
                f"{entry.state:<8}{length:>10}  {paint(shown(entry.file), FILE_COLOUR)}"
                + f": {entry.problem}" * bool(entry.problem)
            )


def _under_headings[Timed: (Word, Repeat)](records: Sequence[Timed]) -> Iterator[list[Timed]]:
    """Prints each file's name, and then yields its records by time."""
    by_file = defaultdict(list)
    for record in records:
        by_file[record.file].append(record)
    for number, file in enumerate(sorted(by_file)):
        print("\n" * bool(number) + paint(shown(file), FILE_COLOUR))
        yield sorted(by_file[file], key=lambda record: record.start)


def _has_several_sources(records: Sequence[Hit | Word | Repeat]) -> bool:
    return any(record.track or record.channel is not None for record in records)


def _usual_text(group: Sequence[Repeat]) -> str:
    ((text, _),) = Counter(repeat.text for repeat in group).most_common(1)
    return textwrap.shorten(text, 2 * _LINE_LETTERS, placeholder=" ...") or "..."


def time_span(start: float, end: float) -> str:
    return f"{clock(start)}-{clock(end)}"


def _source(record: Hit | Word | Repeat) -> str:
    return f"(track {record.track})" if record.channel is None else f"(track {record.track}, channel {record.channel})"


@lru_cache(maxsize=4096)
def from_here(path: Path, here: Path) -> str:
    """Relative if that is no longer."""
    return min(os.path.relpath(path, here), str(path), key=len) if path.drive == here.drive else str(path)


def _colourful() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def paint(text: str, style: str) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if _colourful() else text
