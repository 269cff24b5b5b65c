"""Real source files for the benchmarks, downloaded by package name into a cache."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

CACHE = Path(os.environ.get("DISTIL_BENCH_CACHE", Path.home() / ".cache" / "distil-bench"))
FILES_PER_PACKAGE = 20

SUFFIXES = {
    "python": (".py",),
    "javascript": (".js",),
    "typescript": (".ts",),
    "go": (".go",),
    "rust": (".rs",),
    "java": (".java",),
    "c": (".c",),
    "cpp": (".cc", ".cpp"),
    "ruby": (".rb",),
}
PACKAGES = {
    "python": ["pypi:django==4.2.16", "pypi:rich==13.9.4"],
    "javascript": ["npm:eslint@8.57.0", "npm:webpack@5.95.0"],
    "typescript": ["npm:rxjs@7.8.1", "npm:@tanstack/query-core@5.59.0"],
    "go": ["deb:golang-github-spf13-cobra-dev", "deb:golang-github-gin-gonic-gin-dev"],
    "rust": ["deb:librust-serde-json-dev", "deb:librust-tokio-dev"],
    "java": ["npm:cordova-android@13.0.0", "npm:react-native-svg@15.8.0"],
    "c": ["npm:tree-sitter@0.22.4", "npm:hiredis@0.5.0"],
    "cpp": ["npm:leveldown@6.1.1", "npm:canvas@2.11.2"],
    "ruby": ["deb:ruby-rack", "deb:ruby-activerecord"],
}
# A second set, to check that the rules were not fitted to the first.
HELD_OUT = {
    "python": ["pypi:sqlalchemy==2.0.35", "pypi:click==8.1.7"],
    "javascript": ["npm:express@4.21.0", "npm:undici@6.19.8"],
    "typescript": ["npm:mobx@6.13.3", "npm:@reduxjs/toolkit@2.2.7"],
    "go": ["deb:golang-github-sirupsen-logrus-dev", "deb:golang-github-gorilla-websocket-dev"],
    "rust": ["deb:librust-regex-syntax-dev", "deb:librust-rayon-dev"],
    "java": ["npm:react-native-gesture-handler@1.10.3", "npm:cordova-plugin-file@8.1.0"],
    "c": ["npm:argon2@0.41.1", "npm:nodegit@0.27.0"],
    "cpp": ["npm:sqlite3@5.1.7", "npm:re2@1.21.4"],
    "ruby": ["deb:ruby-sinatra", "deb:ruby-mail"],
}


class Source(NamedTuple):
    language: str
    path: Path
    text: str


def download(package: str) -> Path:
    """The folder that holds the unpacked package."""
    registry, name = package.split(":", 1)
    target = CACHE / "sources" / name.replace("/", "_")
    if target.exists():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    command = {
        "pypi": [shutil.which("pip") or "pip", "download", "--no-deps", "--only-binary=:all:"],
        "npm": ["npm", "pack"],
        "deb": ["apt-get", "download"],
    }[registry]
    print(f"downloading {name}", file=sys.stderr)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        subprocess.run([*command, name], cwd=scratch, check=True, capture_output=True)
        (archive,) = Path(scratch).iterdir()
        unpacked = Path(scratch, "unpacked")
        if registry == "deb":
            subprocess.run(["dpkg-deb", "-x", archive, unpacked], check=True)
        else:
            shutil.unpack_archive(archive, unpacked, "zip" if registry == "pypi" else "gztar")
        unpacked.rename(target)
    return target


def eligible(package: str, language: str) -> list[Path]:
    root = download(package)
    return [
        path
        for path in sorted(root.rglob("*"))
        if path.suffix in SUFFIXES[language]
        and path.is_file()
        and 2_000 <= path.stat().st_size <= 120_000
        and not {"dist", "build"} & set(path.relative_to(root).parts)
        and ".min." not in path.name
        and not path.name.endswith(".d.ts")
    ]


def sample(packages: dict[str, list[str]], limit: int = FILES_PER_PACKAGE) -> list[Source]:
    """Up to `limit` files of each package, evenly spaced in path order."""
    sources = []
    for language, names in packages.items():
        for package in names:
            paths = eligible(package, language)
            count = min(limit, len(paths))
            for path in (paths[index * len(paths) // count] for index in range(count)):
                sources.append(Source(language, path, path.read_bytes().decode(errors="replace")))
    return sources
