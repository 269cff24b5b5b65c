"""The default store."""

from __future__ import annotations

import os

from distil.errors import UsageError
from distil.store.arguments import REDIS_SCHEMES, url_scheme
from distil.store.clearing import Clearable
from distil.store.redis import RedisStore
from distil.store.sqlite import SQLiteStore


def data_directory() -> str:
    """The user's data folder for distil. It may not exist yet."""
    import platformdirs  # slow to import

    return platformdirs.user_data_dir("distil", appauthor=False)


def configured_location() -> str:
    return os.environ.get("DISTIL_STORE", "")


def open_store(location: str | os.PathLike[str] | None = None, *, namespace: str = "") -> Clearable:
    """The store at a path or URL; by default `DISTIL_STORE`, else the user's own file."""
    name = os.fspath(location or configured_location())
    scheme = url_scheme(name)
    if scheme is None:
        return SQLiteStore(name or os.path.join(data_directory(), "store.db"), namespace=namespace)
    if scheme in REDIS_SCHEMES:
        return RedisStore(name, namespace=namespace)
    fault = f"the scheme {scheme}:// is not supported" if scheme else "the URL is malformed"
    raise UsageError(f"{fault}: a store is a file path or a redis://, rediss:// or unix:// URL")
