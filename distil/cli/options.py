"""What several commands read from their options."""

from __future__ import annotations

import argparse

from distil.store.clearing import Clearable
from distil.store.settings import open_store


def store_for(options: argparse.Namespace) -> Clearable:
    return open_store(options.store, namespace=options.namespace)


def command_in(options: argparse.Namespace) -> list[str]:
    words: list[str] = options.words
    return words[1:] if words[:1] == ["--"] else words
