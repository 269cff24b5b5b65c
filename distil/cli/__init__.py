"""The `distil` command."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Sequence

from distil.cli.parser import build_parser
from distil.errors import DistilError, MissingExtraError, PathError, UsageError


def main(arguments: Sequence[str] | None = None) -> int:
    """Exits 0 on success, 1 on a failure, and 2 on bad usage or an unreadable file."""
    gc.set_threshold(50_000)  # spans are many small tuples with no cycles
    options = build_parser().parse_args(arguments)
    module, _, function = options.handler.rpartition(".")
    try:
        # Each command loads only what it needs.
        status: int = getattr(__import__(f"distil.cli.{module}", fromlist=["_"]), function)(options)
        sys.stdout.flush()
    except DistilError as error:
        print(f"distil: {error}", file=sys.stderr)
        return 2 if isinstance(error, (UsageError, PathError, MissingExtraError)) else 1
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    return status


def script() -> int:
    status = main()
    gc.freeze()  # the last collection would walk every module for nothing
    return status
