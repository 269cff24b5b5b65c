"""Skeletons of real packages: tokens saved, names kept and speed, beside the peers.

Needs the [code-all] and [bench] extras, Universal Ctags, npm, and apt-get with `deb-src` on.
"""

from __future__ import annotations

import json
import re
import subprocess
from collections import Counter, defaultdict
from functools import partial
from unittest.mock import patch

import peers
import sources

import distil
from distil.code.parsing import Parsing
from distil.gates.replay import saving
from distil.tokens import exact_counter

FUNCTION_KINDS = {"function", "method", "func", "singletonMethod", "generator", "getter", "setter"}
count = exact_counter()


def function_names(source: sources.Source) -> list[tuple[str, int]]:
    """Each named function and its line, by an independent parser."""
    command = [
        "ctags",
        "--output-format=json",
        "--fields=+nK",
        "--pattern-length-limit=0",
        "--extras=-{anonymous}",
        "-f-",
    ]
    lines = subprocess.run([*command, source.path], capture_output=True, check=True).stdout
    kinds = FUNCTION_KINDS | ({"member"} if source.language == "python" else set())
    tags = [tag for tag in map(json.loads, lines.splitlines()) if tag.get("kind") in kinds]
    if source.language == "kotlin":  # it also takes lambdas and their parameters for methods
        tags = [
            tag
            for tag in tags
            if re.search(rf"\bfun\b.*{re.escape(tag['name'])}\b", tag["pattern"])
        ]
    return [(tag["name"].removeprefix("operator "), tag["line"]) for tag in tags]


def score(sample: list[sources.Source], views: list[str], names: list, list_missing=False) -> dict:
    tokens: dict[str, Counter] = defaultdict(Counter)
    missing = []
    for source, view, functions in zip(sample, views, names):
        for group in (source.language, "all"):
            tokens[group].update(before=count(source.text), after=count(view))
        for name, line in functions:
            if not re.search(
                rf"(?<!\w){re.escape(name)}(?!\w)" if name[0].isalpha() else re.escape(name), view
            ):
                missing.append(f"{source.path.name}:{line} {name}")
    total = sum(map(len, names))
    return {
        "saved_percent": {group: saving(t["before"], t["after"]) for group, t in tokens.items()},
        "names_kept_percent": round(100 - 100 * len(missing) / max(total, 1), 2),
        **({"names": total, "names_missing": missing} if list_missing else {}),
    }


def with_gutter(text: str) -> str:
    lines = text.removesuffix("\n").split("\n")
    return "".join(f"{number:6}\t{line}\n" for number, line in enumerate(lines, 1))


def measure(packages: dict, warm_up: list[sources.Source]) -> dict:
    sample = sources.sample(packages)
    names = [function_names(source) for source in sample]
    distiller = distil.Distiller(store=distil.MemoryStore())
    results: dict = {"files": len(sample)}
    for level in ("docs", "names", "signatures"):
        digests = [distiller.digest(s.text, path=s.path, level=level) for s in sample]
        results[level] = score(sample, [d.text for d in digests], names, level == "signatures")
    results["inexact_round_trips"] = sum(
        d.handle is not None and distiller.expand(d.handle) != d.original for d in digests
    )
    numbered = [distiller.digest(with_gutter(s.text), path=s.path) for s in sample]
    results["numbered_reads_with_other_folds"] = [
        source.path.name
        for source, bare, other in zip(sample, digests, numbered)
        if [fold[:3] for fold in bare.folds] != [fold[:3] for fold in other.folds]
    ]
    without = distil.Distiller(store=distil.MemoryStore())
    with patch("distil.pipeline.Parsing", partial(Parsing, grammars=False)):
        views = [without.digest(s.text, path=s.path).text for s in sample]
    results["without_grammars"] = score(sample, views, names)

    items, warm = ([{"text": s.text, "language": s.language} for s in x] for x in (sample, warm_up))
    raced = peers.race(["distil", "distil-llm", "parse"], "code", warm, items, rounds=9)
    raced.update(peers.race(["headroom"], "code", warm, items, rounds=1))
    for name, label in (("distil", "no_path"), ("distil-llm",) * 2, ("headroom",) * 2):
        results[label] = score(sample, raced[name]["outputs"], names)
    results["seconds"] = {name: run["seconds"] for name, run in raced.items()}
    first = peers.race(["distil", "distil-llm"], "code", [], items[len(items) // 6 :][:1], 15)
    results["import_and_first_digest_seconds"] = {n: run["seconds"] for n, run in first.items()}
    return results


def measure_more(packages: dict) -> dict:
    """Size and names alone, by package too."""
    distiller = distil.Distiller(store=distil.MemoryStore())

    def scored(some: dict) -> dict:
        sample = sources.sample(some)
        views = [distiller.digest(source.text, path=source.path).text for source in sample]
        return score(sample, views, [function_names(source) for source in sample], True)

    by_package = {
        package: scored({language: [package]})["saved_percent"]["all"]
        for language, names in packages.items()
        for package in names
    }
    return {**scored(packages), "saved_percent_by_package": by_package}


if __name__ == "__main__":
    sets = {
        "packages": (sources.PACKAGES, sources.HELD_OUT),
        "held_out": (sources.HELD_OUT, sources.PACKAGES),
        "unprofiled": (sources.UNPROFILED, sources.PACKAGES),
    }
    measured = {name: measure(own, sources.sample(other, 1)) for name, (own, other) in sets.items()}
    measured["more_languages"] = measure_more(sources.MORE_LANGUAGES)
    peers.save("skeleton_treesitter", measured)
