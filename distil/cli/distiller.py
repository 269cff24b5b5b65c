"""A command's `Distiller`. Commands that need only a pipeline start sooner without it."""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from distil.distiller import Distiller
from distil.store.settings import open_store


def distiller_for(
    options: argparse.Namespace, root: str | None = None, allow_paths: Sequence[str] = ()
) -> Distiller:
    store = open_store(options.store, namespace=options.namespace)
    return Distiller(store=store, root=root, allow_paths=allow_paths)
