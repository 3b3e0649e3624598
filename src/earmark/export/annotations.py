"""A linguist's ELAN or Praat file: its labelled stretches as spoken examples, and a copy of it with hits added."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from earmark.errors import EarmarkError, MediaError
from earmark.export.eaf import Eaf
from earmark.export.labels import Tier, tiers
from earmark.export.saving import save
from earmark.export.text import folded
from earmark.export.textgrid import TextGrid
from earmark.indexing.discovery import absolute
from earmark.media.container import open_media
from earmark.records import Hit, PathLike, Status, Word
from earmark.user_files import read_file

_READERS: dict[str, type[Eaf | TextGrid]] = {".eaf": Eaf, ".textgrid": TextGrid}
_COPY = re.compile(r"(-earmark(-\d+)?)+(?=\.\w+$)")
_MAX_BYTES = 256 << 20


class Annotations:
    """The file is read at once, and never changed. `recording` is the one that it describes, if that cannot be told."""

    def __init__(self, path: PathLike, *, recording: PathLike | None = None) -> None:
        self.path = Path(path)
        self._recording = absolute(Path(recording)) if recording else None
        if not (reader := _READERS.get(self.path.suffix.lower())):
            raise EarmarkError(f"{path}: not an annotation file; give ELAN's .eaf or Praat's .TextGrid")
        self._file = reader(self.path, read_file(self.path, _MAX_BYTES))

    def recording(self, status: Status) -> Path:
        """One that it links or that is beside it with its name, else the only one of such a name in `status`."""
        if self._recording:
            return self._recording
        indexed = [entry.file for entry in status.entries if entry.seconds]
        beside = sorted(absolute(self.path).parent.iterdir(), key=lambda file: (file.suffix != ".wav", file))
        names = [self.path, Path(_COPY.sub("", self.path.name))]
        likely = [*self._file.media, *_named(beside, names)]
        known = {file.resolve(): file for file in _named(indexed, [*likely, *names])}
        for file in likely:
            if file.resolve() in known:
                return known[file.resolve()]
        if found := next(filter(_is_recording, likely), None):
            return found
        if len(known) == 1:
            return known.popitem()[1]
        cause = f"it may be of {' or '.join(map(str, list(known.values())[:2]))}" if known else "no recording was found"
        raise EarmarkError(f"{self.path}: {cause}; name its recording with --recording")

    def takes(self, status: Status, tier: str | None = None) -> list[tuple[str, str]]:
        """Each labelled stretch of a tier, as its label and a clip such as `talk.wav@1.200-1.750`."""
        labels, recording = self._tier(tier).labels, self.recording(status)
        origin = self._origin_ms(recording)
        return [
            (_tidy(text), f"{recording}@{max(0, start + origin) / 1000:.3f}-{(end + origin) / 1000:.3f}")
            for start, end, text in labels
            if end + origin > 0
        ]

    def save_with(
        self, records: Sequence[Hit] | Sequence[Word], status: Status, folder: PathLike | None = None
    ) -> Path | None:
        """Writes a copy with its recording's records on a new tier, by default beside it. None if there are none."""
        recording = self.recording(status)
        origin = self._origin_ms(recording) / 1000
        own = [
            replace(record, start=record.start - origin, end=record.end - origin)
            for record in records
            if record.file == recording and record.end > origin
        ]
        if not own:
            return None
        folder = self.path.parent if folder is None else Path(folder)
        copy = self._file.with_tiers(tiers(own, (tier.name for tier in self._file.tiers)), folder)
        return save({f"{self.path.stem}-earmark{self.path.suffix}": copy}, folder)[0]

    def _tier(self, name: str | None) -> Tier:
        """Tiers of one name, which Praat allows, are taken together."""
        named: dict[str, Tier] = {}
        for tier in self._file.tiers:
            named.setdefault(_tidy(tier.name), Tier(tier.name, [])).labels.extend(tier.labels)
        usable = {key: tier for key, tier in named.items() if tier.labels}
        if not usable:
            raise EarmarkError(f"{self.path}: no tier has a labelled stretch with times of its own; mark an example")
        if name is None and len(usable) == 1:
            return usable.popitem()[1]
        if name is not None and _tidy(name) in usable:
            return usable[_tidy(name)]
        if name is None:
            cause = "several tiers have labels"
        elif _tidy(name) in named:
            cause = f"the tier {name!r} has no labelled stretch with times of its own"
        else:
            cause = f"there is no tier {name!r}"
        raise EarmarkError(f"{self.path}: {cause}; give --tier one of {_some(usable)}")

    def _origin_ms(self, recording: Path) -> int:
        """ELAN may play a recording from an offset."""
        links = self._file.media
        fitting = sorted(_named(links, [recording]), key=lambda file: (file != recording, file.name != recording.name))
        return links[fitting[0]] if fitting else next(iter(links.values()), 0)


def labelled_takes(
    files: Iterable[Annotations], status: Status, *, tier: str | None = None, labels: Iterable[str] = ()
) -> dict[str, list[str]]:
    """The clips of each label on a tier, or of just these `labels`, as `Archive.search_like` takes them."""
    takes = defaultdict(list)
    for file in files:
        for label, clip in file.takes(status, tier):
            takes[label].append(clip)
    wanted = list(map(_tidy, [labels] if isinstance(labels, str) else labels))
    if missing := [label for label in wanted if label not in takes]:
        raise EarmarkError(f"--label {missing[0]!r}: it is not on the tier, which has {_some(takes)}")
    return {label: takes[label] for label in wanted or takes}


def _named(files: Iterable[Path], as_these: Iterable[Path]) -> Iterator[Path]:
    stems = folded(file.stem for file in as_these)
    return (file for file in files if folded([file.stem]) <= stems)


def _is_recording(path: Path) -> bool:
    if os.path.isfile(path):
        with suppress(MediaError), open_media(path):
            return True
    return False


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _some(names: Iterable[str]) -> str:
    shown = [repr(name[:40]) for name in names]
    return ", ".join(shown[:12]) + f" and {len(shown) - 12} more" * (len(shown) > 12)
