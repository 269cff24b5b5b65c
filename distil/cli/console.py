"""What the commands share: their pipeline, their output and their progress line."""

from __future__ import annotations

import argparse
import logging
import sys

from distil.cli.options import store_for
from distil.core.archive import Archive
from distil.pipeline import Pipeline
from distil.repository.files import encode
from distil.tokens import estimate_tokens


def pipeline_for(options: argparse.Namespace) -> Pipeline:
    store = store_for(options)
    return Pipeline(Archive(store), estimate_tokens)


def quieten_fallbacks() -> None:
    """For commands that report a fallback themselves."""
    logging.getLogger("distil").addHandler(logging.NullHandler())


def write(text: str) -> None:
    sys.stdout.buffer.write(encode(text))
    sys.stdout.buffer.flush()


def show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        sys.stderr.write(f"\r{done}/{total}" if done < total else "\r\x1b[K")
        sys.stderr.flush()
