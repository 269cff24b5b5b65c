"""What the commands share: their distiller, their output and their progress line."""

from __future__ import annotations

import argparse
import logging
import sys

from distil.distiller import Distiller
from distil.repository.files import encode
from distil.store.settings import open_store


def distiller_for(options: argparse.Namespace, root: str | None = None) -> Distiller:
    return Distiller(store=open_store(options.store, namespace=options.namespace), root=root)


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
