"""The arguments that the durable stores share."""

from __future__ import annotations

from distil.errors import UsageError

DEFAULT_TIMEOUT = 2.0
REDIS_SCHEMES = ("redis", "rediss", "unix")
_PLAIN = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./")


def escape(text: str) -> str:
    """Percent-encode a name, so that it holds no separator or wildcard and stays distinct."""
    data = text.encode("utf-8", "surrogatepass")
    return "".join(chr(byte) if byte in _PLAIN else f"%{byte:02X}" for byte in data)


def url_scheme(location: str) -> str | None:
    """The scheme of what is meant as a URL ("" if it is malformed), or None for a file name."""
    scheme, colon, rest = location.lower().partition(":")
    if rest.startswith("//") and scheme.replace("+", "").replace("-", "").isalnum():
        return scheme if len(scheme) > 1 else None  # one letter is a drive
    # A mistyped URL may hold a password, which must not become a file name.
    return "" if "://" in location or (colon and scheme.strip() in REDIS_SCHEMES) else None


def checked_timeout(timeout: float) -> float:
    if not 0 < timeout <= 86400:
        raise UsageError(f"timeout must be above 0 and at most 86400 seconds, not {timeout!r}")
    return timeout
