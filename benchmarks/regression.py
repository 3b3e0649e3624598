"""Indexing and a typed search as whole processes, in turns with those of an earlier commit."""

import argparse
import compileall
import shutil
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.costs import chapters
from benchmarks.harness import EARMARK, print_table, run
from training import corpus


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("--minutes", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, speech = Path(name), chapters(options.minutes)
        subprocess.run(["git", "archive", "-o", folder / "old.tar", options.commit, "src"], check=True)
        shutil.unpack_archive(folder / "old.tar", folder)
        sources = {folder / "now": corpus.ROOT / "src", folder / "then": folder / "src"}
        for source in sources.values():
            compileall.compile_dir(source, quiet=1)  # as an install does

        def seconds(index: Path, *arguments: object) -> float:
            if arguments[0] == "index":
                shutil.rmtree(index, ignore_errors=True)
            return run(["env", f"PYTHONPATH={sources[index]}", *EARMARK, *arguments, "--index", index]).seconds

        def row(trial: str, turns: int, *arguments: object) -> list[object]:
            """The first turn builds the model or compiles the kernels."""
            times = [[seconds(index, *arguments) for index in sources] for _ in range(turns + 1)][1:]
            return [trial, *map(median, zip(*times, strict=True)), median(now / then for now, then in times)]

        rows = [
            row(f"index {options.minutes} min", 5, "index", speech),
            row("find a word in it", 25, "find", "Quilter"),
        ]
    print_table(["trial", "seconds", f"at {options.commit}", "ratio"], rows)


if __name__ == "__main__":
    main()
