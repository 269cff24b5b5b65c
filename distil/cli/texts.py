"""`distil digest` and `expand`."""

from __future__ import annotations

import argparse
import json
import sys

from distil.cli.console import pipeline_for, quieten_fallbacks, write
from distil.code.languages import language_named
from distil.errors import PathError
from distil.kinds.kind import Hints
from distil.repository.files import decode
from distil.tokens import best_counter
from distil.unwrap.document import Original
from distil.values import Digest


def _read(name: str) -> str:
    try:
        with open(0 if name == "-" else name, "rb", closefd=name != "-") as file:
            return decode(file.read())
    except OSError as error:
        raise PathError(f"cannot read {name}: {error.strerror}") from None


def digest(options: argparse.Namespace) -> int:
    quieten_fallbacks()
    path = None if options.file == "-" else options.file
    language = None if options.language is None else language_named(options.language)
    hints = Hints(path, options.focus, language, options.level)
    result = pipeline_for(options).digest(Original(_read(options.file)), hints, options.budget)
    write(json.dumps(_facts(result)) + "\n" if options.json else result.text)
    if result.reason and not options.json:
        print(f"distil: unchanged: {result.reason}", file=sys.stderr)
    if options.stats:
        count, tokenizer = best_counter()
        for unit, size in (("characters", len), (f"tokens ({tokenizer})", count)):
            before, after = size(result.original), size(result.text)
            reduction = 100 - 100 * after / before if before else 0
            print(f"{unit}: {before:,} -> {after:,} ({reduction:.1f}% fewer)", file=sys.stderr)
    return 0


def _facts(result: Digest) -> dict[str, object]:
    names = [
        "text",
        "handle",
        "kind",
        "language",
        "parser",
        "reason",
        "tokens_before",
        "tokens_after",
    ]
    facts = {name: getattr(result, name) for name in names}
    return {**facts, "folds": [fold._asdict() for fold in result.folds]}


def expand(options: argparse.Namespace) -> int:
    pipeline = pipeline_for(options)
    names = ("lines", "symbol", "grep", "sql")
    parts = [{name: value} for name in names for value in getattr(options, name) or ()]
    expansions = [pipeline.expand(options.handle, **part) for part in parts or [{}]]
    write("".join(expansion.text for expansion in expansions))
    for expansion in expansions if options.sql else ():
        print(f"distil: {'; '.join([expansion.label, *expansion.notes])}", file=sys.stderr)
    return 0
