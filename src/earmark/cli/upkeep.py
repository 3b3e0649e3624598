"""What `index --watch`, `index --prune` and `status --check` read and print."""

import json
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from earmark.cli import notices, output
from earmark.cli.keywords import gather_keywords
from earmark.cli.lexicon_file import read_lexicon
from earmark.cli.progress import ProgressDisplay
from earmark.query.reading import Lexicon, Reading
from earmark.records import Arrival, Damage, Pruning, Update


def read_alerts(
    terms: Sequence[str], files: Sequence[Path], lexicon: Path | None
) -> tuple[dict[str, list[str]], Lexicon | None]:
    """Each term with its aliases, and how names are said."""
    names = read_lexicon(lexicon, Reading().entry_phones) if lexicon else None
    keywords = gather_keywords(terms, files, Reading(lexicon=names).read)
    return {term: keywords.aliases.get(term, []) for term in keywords.terms.values()}, names


def show_arrivals(arrivals: Iterable[Arrival], display: ProgressDisplay, index: Path, *, as_json: bool) -> None:
    for arrival in arrivals:
        display.close()
        notices.report_indexing(arrival, index)
        if as_json:
            output.print_json(arrival.hits)
        else:
            output.print_hits([arrival.hits], name_query=True)
        sys.stdout.flush()


def show_pruning(pruning: Pruning, index: Path, *, as_json: bool) -> None:
    notices.report_indexing(Update((), pruning.recognised), index)
    removed, spared = pruning.removed, [entry.file for entry in pruning.spared.entries]
    if as_json:
        output.print_json(removed.entries)
    else:
        for entry in removed.entries:
            print(f"removed {output.clock(entry.seconds) if entry.seconds else '':>10}  {output.shown(entry.file)}")
    sys.stdout.flush()
    files = notices.plural(len(removed.entries), "missing file")
    summary = f"Removed {files} from {output.shown(index)}, {notices.duration(removed.seconds)} in all."
    notices.say(summary if removed.entries else f"Nothing was removed from {output.shown(index)}.")
    notices.report_away(spared)


def show_damage(damages: Sequence[Damage], *, as_json: bool) -> int:
    """Returns the exit status."""
    here = Path.cwd()
    for damage in damages:
        if as_json:
            file, *recordings = (output.from_here(path, here) for path in (damage.file, *damage.recordings))
            print(
                json.dumps({"file": file, "problem": damage.problem, "recordings": recordings, "mended": damage.mended})
            )
        else:
            print(f"{'mended' if damage.mended else 'damaged':<9}{output.shown(damage.file)}: {damage.problem}")
            for recording in damage.recordings:
                print(f"{'':<11}{output.shown(recording)}")
    sys.stdout.flush()
    if not (left := [damage for damage in damages if not damage.mended]):
        notices.say("Every file of the index is sound" + " now" * bool(damages) + ".")
        return 0
    if not all(os.access(damage.file.parent, os.W_OK) for damage in left):
        notices.say("The index is read-only, so nothing was mended. Check it again where it can be written to.")
    elif files := {recording for damage in left for recording in damage.recordings}:
        notices.say(
            f"Until they are rebuilt, searches leave out {notices.plural(len(files), 'file')}. "
            "Run `earmark index` on their folder, which rebuilds just those."
        )
    else:
        notices.say("No recording that is searched is in it.")
    return 2
