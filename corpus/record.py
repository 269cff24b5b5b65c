"""Run real tools on a temporary copy of programs/ and rewrite outputs/. See README.md."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

CORPUS = Path(__file__).resolve().parent
PROJECT = "/project"
IGNORED = ("__pycache__", ".pytest_cache", ".ruff_cache", "target", "Cargo.lock", "*.class", "*.o")
GCC = "gcc -std=c11 -Wall -Wextra -Wconversion -Wshadow"

# Edits, as (old, new). The fixes repair the bugs that the programs' tests expose.
PYTHON_FIX = ("        if quantity > smallest:", "        if quantity >= smallest:")
RUST_FIX = ("        '^' => Some((6, 7)),", "        '^' => Some((7, 6)),")
JAVASCRIPT_FIX = (
    "  return Math.min(baseMs, capMs) * factor;",
    "  return Math.min(baseMs * factor, capMs);",
)
C_MISTAKES = (
    ("    size_t mask = table->capacity - 1;", "    int mask = table->capacity - 1;"),
    ("        table->used++;", "        table->size++;"),
    ("    Table table = {0};", "    Table table = {0};\n    int total;"),
    ('printf("%7zu %s', 'printf("%7d %s'),
)


class Project:
    """A scratch git repository whose commands print nothing about this machine."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._commits = 0
        inherited = ("HOME", "CARGO_HOME", "RUSTUP_HOME", "JAVA_HOME")
        self._env = {name: os.environ[name] for name in inherited if name in os.environ}
        self._env.update(
            PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            LC_ALL="C.UTF-8",
            COLUMNS="100",
            PYTHONDONTWRITEBYTECODE="1",
            PYTEST_DISABLE_PLUGIN_AUTOLOAD="1",
            CARGO_INCREMENTAL="0",
            CARGO_NET_OFFLINE="true",
            RUST_TEST_THREADS="1",
            GIT_CONFIG_GLOBAL=os.devnull,
            GIT_CONFIG_NOSYSTEM="1",
        )
        for role in ("AUTHOR", "COMMITTER"):
            self._env[f"GIT_{role}_NAME"] = "distil corpus"
            self._env[f"GIT_{role}_EMAIL"] = "corpus@example.invalid"

    def run(self, command: str, status: int = 0) -> str:
        """Return stdout and stderr together. Any other exit status stops the recording."""
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=self.root,
            env=self._env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=120,
        )
        text = done.stdout.decode()
        if done.returncode != status:
            sys.exit(f"`{command}` exited with {done.returncode}, not {status}:\n{text}")
        text = text.replace(str(self.root), PROJECT)
        for prefix in sorted({sys.prefix, sys.base_prefix}, key=len, reverse=True):
            text = text.replace(f"{prefix}/", "/usr/local/")
        return text

    def read(self, path: str) -> str:
        return (self.root / path).read_text(encoding="utf-8")

    def replace(self, path: str, old: str, new: str) -> None:
        text = self.read(path)
        if text.count(old) != 1:
            sys.exit(f"{path} must contain {old!r} exactly once")
        (self.root / path).write_text(text.replace(old, new), encoding="utf-8")

    def commit(self, message: str, paths: str = ".") -> None:
        """Commit at a fixed time, so that the hashes repeat."""
        self._commits += 1
        date = f"2026-03-{self._commits:02d}T10:00:00Z"
        self._env.update(GIT_AUTHOR_DATE=date, GIT_COMMITTER_DATE=date)
        self.run(f"git add {paths} && git commit -qm '{message}'")


@contextmanager
def scratch(language: str = "") -> Iterator[Project]:
    """Copy one language's program, or all of them, into a repository with one commit."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve() / "project"
        source = CORPUS / "programs" / language
        shutil.copytree(source, root, ignore=shutil.ignore_patterns(*IGNORED))
        project = Project(root)
        project.run("git init -q -b main --template= && mkdir .git/info")
        (root / ".git/info/exclude").write_text("\n".join(IGNORED))
        project.commit("Add the first version")
        yield project


def write(path: Path, text: str) -> None:
    """Save a recording, unless a path of this machine is still in it."""
    for private in (Path.home(), CORPUS.parent, tempfile.gettempdir()):
        if f"{private}/" in text:
            sys.exit(f"{path.name} would contain {private}")
    path.write_bytes(text.encode())
    print(f"{len(text):>8,} {path.relative_to(CORPUS)}")


def save(name: str, text: str, *expect: str) -> None:
    """Write an output and, beside it, the first match of each pattern that must stay visible."""
    write(CORPUS / "outputs" / name, text)
    found = []
    for pattern in expect:
        match = re.search(pattern, text)
        if match is None:
            sys.exit(f"{name} has no match for {pattern!r}")
        found.append(match.group() + "\n")
    if found:
        write(CORPUS / "outputs" / f"{name}.expect", "".join(found))


def record_tests() -> None:
    with scratch("python") as project:
        failures = (
            r"test_bulk_discount\[25-4750\]",
            r"test_bulk_discount\[100-18000\]",
            "assert 5000 == 4750",
            "assert 19000 == 18000",
        )
        text = project.run("pytest -v --color=yes check_inventory.py", 1)
        save("pytest-verbose-colour.log", text, *failures, "2 failed", r"\d+ passed")
        text = project.run("pytest check_inventory.py", 1)
        save("pytest-plain.log", text, *failures, r"2 failed, \d+ passed")
        project.replace("inventory.py", "from collections.abc import", "from collections import")
        text = project.run("pytest check_inventory.py", 2)
        save(
            "pytest-import-error.log",
            text,
            "ERROR collecting check_inventory.py",
            r"(?m)^inventory.py:\d+",
            "ImportError: cannot import name 'Iterator' from 'collections'",
            "1 error during collection",
        )
    with scratch("rust") as project:
        text = project.run("cargo test", 101)
        expect = ("left: Ok.*", "right: Ok.*", r"test result: FAILED\. \d+ passed; 1 failed")
        save("cargo-test.log", text, "power_groups_right", r"tests/eval.rs:\d+:\d+", *expect)
    with scratch("javascript") as project:
        for reporter in ("tap", "spec"):
            text = project.run(f"node --test --test-reporter={reporter}", 1)
            expect = ("never exceeds the cap", "128000 !== 30000", r"pass \d+", "fail 1")
            save(f"node-test-{reporter}.log", text, *expect)
    with scratch("c") as project:
        for mistake in C_MISTAKES:
            project.replace("wordfreq.c", *mistake)
        text = project.run(f"{GCC} -c wordfreq.c", 1)
        save("gcc-error.log", text, r"wordfreq.c:\d+:\d+: error: .*")


def record_data() -> None:
    with scratch() as project:
        save("stock-report.json", project.run("python python/inventory.py"), "OIL-0042", "sold out")
        text = project.run("node javascript/scheduler.js")
        save("job-events.jsonl", text, "abandoned", "template invoice-v2 is missing")
        save("routes.csv", project.run("g++ -std=c++17 cpp/routes.cpp -o routes && ./routes"))
        text = project.run("java java/OrderService.java", 1)
        save("server.log", text, "applied overlay .*", "503 no connection available", "stopped: .*")


def record_searches() -> None:
    with scratch() as project:
        save("grep.txt", project.run("grep -rn return *"))
        save("grep-context.txt", project.run("grep -rn -C 2 -E 'raise |throw ' *"))
        project.run("cd rust && cargo test --no-run && cd ../java && javac OrderService.java")
        save("find.txt", project.run(f"find {project.root} -type f | sort"))


def record_git() -> None:
    fixes = (
        ("python/inventory.py", PYTHON_FIX, "Apply a discount from its smallest quantity"),
        ("rust/src/lib.rs", RUST_FIX, "Group powers to the right"),
        ("javascript/scheduler.js", JAVASCRIPT_FIX, "Cap the wait, not its base"),
    )
    with scratch() as project:
        for path, fix, message in fixes:
            project.replace(path, *fix)
            project.commit(message)
        project.run("git mv go/cache.go go/main.go")
        project.run(r"perl -pi -e 's/\bentry\[/record[/g' go/main.go")
        project.commit("Rename the cache file and its entry type")
        project.run("git rm -q javascript/scheduler.test.js")
        project.commit("Remove the scheduler tests")
        save("git-log-patch.diff", project.run("git log -p -5"))
        project.run(r"perl -pi -e 's/\bSlot\b/Bucket/g' c/wordfreq.c")
        project.run(r"perl -pi -e 's/\bBillingError\b/InvoiceError/g' typescript/billing.ts")
        save("git-diff.diff", project.run("git diff HEAD~5"))


if __name__ == "__main__":
    record_tests()
    record_data()
    record_searches()
    record_git()
