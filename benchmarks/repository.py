"""`distil skeleton DIR` beside `repomix --compress`: whole commands, with their child processes."""

from __future__ import annotations

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import peers
import sources

from distil.tokens import exact_counter


def resident_megabytes(pid: int) -> float:
    """Of a process and all its descendants."""
    total = 0.0
    with suppress(OSError, TypeError):  # it may have just ended
        total += (
            int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1000
        )
        for task in Path(f"/proc/{pid}/task").iterdir():
            total += sum(map(resident_megabytes, map(int, (task / "children").read_text().split())))
    return total


def timed(words: list, output: Path) -> dict:
    peak, started = 0.0, time.perf_counter()
    with output.open("wb") as file:
        process = subprocess.Popen(
            words, stdout=file, cwd=output.parent, env={**os.environ, **peers.OFFLINE}
        )
        while process.poll() is None:
            peak = max(peak, resident_megabytes(process.pid))
            time.sleep(0.02)
    assert process.returncode == 0, words
    return {"seconds": time.perf_counter() - started, "peak_mb": peak}


def race(tree: Path, names: list[str]) -> dict:
    commands = {
        "distil": [sys.executable, "-m", "distil", "skeleton", tree],
        "distil, budget 8000": [
            sys.executable,
            "-m",
            "distil",
            "skeleton",
            tree,
            "--budget",
            "8000",
        ],
        "repomix": [peers.repomix(), "--compress", "--stdout", "--no-security-check", tree],
    }
    outputs = {name: tree.with_name(f"output {name}") for name in names}
    rounds = [{name: timed(commands[name], outputs[name]) for name in names} for _ in range(3)]
    return {
        name: {
            "seconds": round(statistics.median(each[name]["seconds"] for each in rounds), 2),
            "peak_mb": round(max(each[name]["peak_mb"] for each in rounds)),
            "tokens": exact_counter()(outputs[name].read_text(errors="replace")),
        }
        for name in names
    }


def main() -> None:
    django = sources.download(sources.PACKAGES["python"][0]) / "django"
    everyone = ["distil", "distil, budget 8000", "repomix"]
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch)
        shutil.copytree(django, top / "django")
        for index, source in enumerate(sources.sample(sources.HELD_OUT, 80)):
            target = top / "mixed" / source.language / f"{index}_{source.path.name}"
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source.path, target)
        for copy in range(10):
            shutil.copytree(django, top / "django x10" / str(copy))
        results = {name: race(top / name, everyone) for name in ("django", "mixed")}
        results["django x10"] = race(top / "django x10", everyone[:2])
    peers.save("repository", results)


if __name__ == "__main__":
    main()
