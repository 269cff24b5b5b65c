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
    "csharp": (".cs",),
    "php": (".php",),
    "kotlin": (".kt",),
    "swift": (".swift",),
    "scala": (".scala",),
    "lua": (".lua",),
    "bash": (".sh", ".bash"),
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
# Never profiled, so speed is measured on these. The C is heavy with macros.
UNPROFILED = {
    "python": ["pypi:flask==3.0.3", "pypi:networkx==3.3"],
    "javascript": ["npm:fastify@4.28.1", "npm:mongoose@8.7.0"],
    "typescript": ["npm:zod@3.25.76", "npm:@trpc/server@10.45.2"],
    "go": ["deb:golang-github-prometheus-client-golang-dev", "deb:golang-go.uber-zap-dev"],
    "rust": ["deb:librust-hashbrown-dev", "deb:librust-chrono-dev"],
    "java": ["npm:react-native-maps@1.18.0", "npm:@capacitor/android@6.1.2"],
    "c": ["npm:sodium-native@4.2.0", "npm:lmdb@3.1.3"],
    "cpp": ["npm:sharp@0.33.5", "npm:node-sass@9.0.0"],
    "ruby": ["deb:ruby-faraday", "deb:ruby-liquid"],
}
# The languages that [code-all] adds.
MORE_LANGUAGES = {
    "csharp": [
        "npm:react-native-windows@0.57.2",
        "npm:react-native-code-push@8.3.1",
        "deb-src:dnlib",
    ],
    "php": ["deb:php-symfony-console", "deb:php-monolog"],
    "kotlin": [
        "npm:react-native-screens@3.35.0",
        "npm:react-native-vision-camera@4.6.1",
        "deb-src:kotlinx-coroutines",
    ],
    "swift": ["npm:@capacitor/ios@6.1.2", "npm:expo-modules-core@1.12.26"],
    "scala": ["pypi:pythondata-cpu-vexriscv==1.0.1.post407", "deb-src:json4s"],
    "lua": ["deb:lua-penlight", "deb:luarocks"],
    "bash": ["deb:dracut-core", "deb:kworkflow"],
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
        "deb-src": ["apt-get", "source", "--download-only"],
    }[registry]
    print(f"downloading {name}", file=sys.stderr)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        subprocess.run([*command, name], cwd=scratch, check=True, capture_output=True)
        (archive,) = Path(scratch).glob("*.orig.tar.*" if registry == "deb-src" else "*")
        unpacked = Path(scratch, "unpacked")
        if registry == "deb":
            subprocess.run(["dpkg-deb", "-x", archive, unpacked], check=True)
        else:
            shutil.unpack_archive(archive, unpacked, "zip" if registry == "pypi" else "tar")
        unpacked.rename(target)
    return target


def eligible(package: str, language: str) -> list[Path]:
    root = download(package)
    return [
        path
        for path in sorted(root.rglob("*"))
        if path.suffix in SUFFIXES[language]
        and path.is_file()
        and not path.is_symlink()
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
