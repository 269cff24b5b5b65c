"""`distil savings`."""

from __future__ import annotations

import argparse
import json

from distil.accounts import tallies
from distil.cli.console import write
from distil.cli.options import store_for
from distil.gates.report import Report


def report(options: argparse.Namespace) -> int:
    store = store_for(options)
    tables = tallies.breakdown(tallies.events_in(store))
    if options.json:
        write(json.dumps(tables, indent=1) + "\n")
    elif len(tables["tool"]) == 1:
        write(f"no result has been handled with the store at {store.location.removesuffix('#')}\n")
    else:
        write("\n".join(Report("savings", {**tables}).table_lines()))
    return 0
