"""Reversible context compression for agent tool results."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from distil.accounts.event import DistilEvent
    from distil.accounts.savings import Savings
    from distil.conversation.conversation import Conversation
    from distil.conversation.policy import Policy
    from distil.conversation.tools.guard import check_write
    from distil.conversation.tools.in_shell import shell_prompt
    from distil.default import (
        acall_tool,
        adigest,
        adigest_messages,
        aexpand,
        build_prompt,
        call_tool,
        check_call,
        digest,
        digest_messages,
        expand,
        inspect_skeleton,
        remember,
        restore,
        tools,
        view_file,
    )
    from distil.distiller import Distiller
    from distil.errors import (
        AmbiguousSymbolError,
        BadRangeError,
        CorruptEntryError,
        DistilError,
        LimitError,
        MissingExtraError,
        PathError,
        QueryError,
        StoreError,
        SymbolError,
        UnknownHandleError,
        UnknownSymbolError,
        UsageError,
    )
    from distil.kinds.kind import Kind, Passage
    from distil.spans import Plan
    from distil.store.memory import MemoryStore
    from distil.store.protocol import Store
    from distil.store.redis import RedisStore
    from distil.store.sqlite import SQLiteStore
    from distil.values import Digest, Fold

__all__ = [
    "AmbiguousSymbolError",
    "BadRangeError",
    "Conversation",
    "CorruptEntryError",
    "Digest",
    "DistilError",
    "DistilEvent",
    "Distiller",
    "Fold",
    "Kind",
    "LimitError",
    "MemoryStore",
    "MissingExtraError",
    "Passage",
    "PathError",
    "Plan",
    "Policy",
    "RedisStore",
    "SQLiteStore",
    "QueryError",
    "Savings",
    "Store",
    "StoreError",
    "SymbolError",
    "UnknownHandleError",
    "UnknownSymbolError",
    "UsageError",
    "acall_tool",
    "adigest",
    "adigest_messages",
    "aexpand",
    "build_prompt",
    "call_tool",
    "check_call",
    "check_write",
    "digest",
    "digest_messages",
    "expand",
    "inspect_skeleton",
    "remember",
    "restore",
    "shell_prompt",
    "tools",
    "view_file",
]

# Names load on first use, so that the worker process and the command start quickly.
_MODULES = (
    "errors",
    "values",
    "store.memory",
    "store.protocol",
    "store.sqlite",
    "default",
    "conversation.conversation",
    "kinds.kind",
    "conversation.policy",
    "conversation.tools.guard",
    "conversation.tools.in_shell",
    "accounts.event",
    "store.redis",
)

if not TYPE_CHECKING:

    def __getattr__(name):
        for module in _MODULES if name in __all__ else ():
            found = vars(__import__(f"distil.{module}", fromlist=["_"]))
            if name in found:
                return globals().setdefault(name, found[name])
        raise AttributeError(f"module 'distil' has no attribute {name!r}")

    def __dir__():
        return __all__
