"""A command's `Distiller`. Commands that need only a pipeline start sooner without it."""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from distil.cli.options import store_for
from distil.distiller import Distiller


def distiller_for(
    options: argparse.Namespace, root: str | None = None, allow_paths: Sequence[str] = ()
) -> Distiller:
    store = store_for(options)
    return Distiller(store=store, root=root, allow_paths=allow_paths)
