"""The errors that distil raises."""


class DistilError(Exception):
    """Base of every distil error."""


class UsageError(DistilError, ValueError):
    """An argument has a value that distil cannot use."""


class UnknownHandleError(DistilError, LookupError):
    """The store holds nothing under this handle."""


class BadRangeError(UsageError):
    """A line range is malformed or lies outside the text."""


class QueryError(UsageError):
    """A query is wrong, is not allowed, or has passed its limits."""


class SymbolError(DistilError, LookupError):
    """A symbol does not name one definition. `candidates` lists the near ones."""

    def __init__(self, message: str, candidates: "tuple[str, ...]" = ()) -> None:
        super().__init__(message)
        self.candidates = candidates


class UnknownSymbolError(SymbolError):
    """No definition has this name."""


class AmbiguousSymbolError(SymbolError):
    """Definitions in several scopes have this name."""


class PathError(DistilError):
    """A path is missing, unreadable, not a regular file or outside the allowed root."""


class StoreError(DistilError):
    """The store cannot be reached, read or written."""


class CorruptEntryError(StoreError):
    """A stored entry no longer matches its handle."""


class MissingExtraError(DistilError, ImportError):
    """A feature needs an optional dependency."""

    def __init__(self, extra: str) -> None:
        super().__init__(
            f"this needs distil's [{extra}] extra: "
            f'run pip install ".[{extra}]" in a clone of distil'
        )


class LimitError(DistilError):
    """The input is past a stated limit of size or nesting."""


class WorkerError(DistilError):
    """The worker process could not start, or was stopped before it answered."""
