"""`distil verify`, `validate`, `retention` and `bench`."""

from __future__ import annotations

import argparse
import os
import pkgutil
import sys

from distil.cli.console import quieten_fallbacks, show_progress, write
from distil.errors import PathError, UsageError
from distil.gates.bench import Limits, bench, read_baseline
from distil.gates.inputs import load
from distil.gates.page import page
from distil.gates.retention import retention
from distil.gates.trial import Factory, Trial, plain_distiller
from distil.gates.validate import validate
from distil.gates.verify import verify
from distil.values import check_window


def _factory(name: str | None) -> Factory:
    if name is None:
        return plain_distiller
    sys.path.append(os.getcwd())
    try:
        factory: Factory = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise UsageError(f"cannot load --distiller {name}: {error}") from None
    return factory


def run_gate(options: argparse.Namespace) -> int:
    quieten_fallbacks()
    window = getattr(options, "window", None)
    check_window(window)
    with Trial(load(options.paths), _factory(options.distiller), show_progress, window) as trial:
        if options.command == "bench":
            baseline = read_baseline(options.baseline) if options.baseline else None
            limits = Limits(options.min_saving, options.max_extra_steps, baseline)
            report, largest = bench(trial, limits)
            if options.html:
                _save(options.html, page(report, largest, trial.distiller()))
        else:
            gates = {"verify": verify, "validate": validate, "retention": retention}
            report = gates[options.command](trial)
    write(
        report.json() if options.json else report.markdown() if options.markdown else report.text()
    )
    return 0 if report.passed else 1


def _save(path: str, text: str) -> None:
    try:
        with open(path, "w", encoding="utf-8", errors="replace") as file:
            file.write(text)
    except OSError as error:
        raise PathError(f"cannot write {path}: {error.strerror}") from None
