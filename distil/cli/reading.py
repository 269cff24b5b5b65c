"""`distil skeleton`, `view` and `prompt`."""

from __future__ import annotations

import argparse

from distil.cli.console import show_progress, write
from distil.cli.distiller import distiller_for
from distil.core.expansion import address_of
from distil.errors import UsageError


def skeleton(options: argparse.Namespace) -> int:
    detail = {"budget": options.budget, "focus": options.focus, "level": options.level}
    write(distiller_for(options).inspect_skeleton(options.path, progress=show_progress, **detail))
    return 0


def view(options: argparse.Namespace) -> int:
    if len(options.lines) > 1 and not all(map(str.isdigit, options.lines)):
        raise UsageError("give one range of lines, as 12-27 or as 12 27")
    start, end = address_of(options.lines)[:2] if options.lines else (None, None)
    write(distiller_for(options).view_file(options.path, start, end, symbol=options.symbol))
    return 0


def prompt(options: argparse.Namespace) -> int:
    write(distiller_for(options).build_prompt(options.path, options.task, lines=options.lines))
    return 0
