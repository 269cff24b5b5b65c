"""The folder that the agent's file tools may read."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from distil.credentials.files import is_credential_path, is_key_file
from distil.errors import PathError
from distil.words import matches_any


class Root:
    """`allowed` has glob patterns for the credential files that may be read all the same."""

    def __init__(self, folder: str | os.PathLike[str], allowed: Sequence[str]) -> None:
        if not os.path.isdir(folder):
            raise PathError(f"the root {os.fspath(folder)} is not a directory")
        self.folder = os.path.realpath(folder)
        self._allowed = [allowed] if isinstance(allowed, str) else list(allowed)

    def resolve(self, path: str) -> str:
        """The real path, which is inside the root."""
        joined = os.path.join(self.folder, path)
        try:
            # Just to resolve a UNC path, Windows would dial its host.
            self._confine(os.path.splitdrive(joined)[0].lower() == self._drive, path)
            # First leniently, so that the answer does not tell which files exist outside.
            self._confine(self._holds(os.path.realpath(joined)), path)
            # A lenient resolution stops at a loop, and leaves the links after it to be followed.
            real = str(Path(joined).resolve(strict=True))
        except OSError as error:
            raise PathError(f"cannot read {path[:200]}: {error.strerror}") from None
        except (ValueError, RuntimeError):
            raise PathError(f"{path[:200]!r} is not a usable path") from None
        self._confine(self._holds(real), path)
        return real

    def check_shareable(self, path: str, real: str, text: str) -> None:
        """A link's name counts as well as its target's."""
        names = [os.path.normpath(path), real]
        is_secret = any(map(is_credential_path, names)) or is_key_file(text)
        if is_secret and not matches_any([real], self._allowed):
            raise PathError(
                f"{path[:200]} holds credentials, so it is refused. The user can allow it,"
                " with allow_paths or distil mcp --allow"
            )

    @property
    def _drive(self) -> str:
        return os.path.splitdrive(self.folder)[0].lower()

    def _holds(self, real: str) -> bool:
        return Path(real).is_relative_to(self.folder)

    @staticmethod
    def _confine(is_inside: bool, path: str) -> None:
        if not is_inside:
            raise PathError(f"{path[:200]} is outside the root: give a path inside it")
