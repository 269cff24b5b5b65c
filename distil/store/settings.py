"""The default store. This is the one place that reads the environment."""

from __future__ import annotations

import os
import sys

from distil.errors import UsageError
from distil.store.arguments import REDIS_SCHEMES, url_scheme
from distil.store.protocol import Store
from distil.store.redis import RedisStore
from distil.store.sqlite import SQLiteStore


def data_directory() -> str:
    """The user's data folder for distil. It may not exist yet."""
    # Importing platformdirs takes longer than a first digest, so the common case does without.
    if sys.platform.startswith("linux") and "ANDROID_DATA" not in os.environ:
        base = os.environ.get("XDG_DATA_HOME", "")
        base = base if os.path.isabs(base) else os.path.expanduser("~/.local/share")
        return os.path.join(base, "distil")
    import platformdirs

    return platformdirs.user_data_dir("distil", appauthor=False)


def open_store(location: str | os.PathLike[str] | None = None, *, namespace: str = "") -> Store:
    """The store at a path or URL; by default `DISTIL_STORE`, else the user's own file."""
    name = os.fspath(location or os.environ.get("DISTIL_STORE", ""))
    scheme = url_scheme(name)
    if scheme is None:
        return SQLiteStore(name or os.path.join(data_directory(), "store.db"), namespace=namespace)
    if scheme in REDIS_SCHEMES:
        return RedisStore(name, namespace=namespace)
    fault = f"the scheme {scheme}:// is not supported" if scheme else "the URL is malformed"
    raise UsageError(f"{fault}: a store is a file path or a redis://, rediss:// or unix:// URL")
