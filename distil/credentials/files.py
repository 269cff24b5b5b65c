"""Tells which files hold credentials."""

from __future__ import annotations

import re
from enum import Enum, auto
from functools import lru_cache

from distil.patterns import regex

_FILE = regex(
    r"(?:^|/)(?:\.env(?:rc)?(?:[._*-][^/]*)?|[^/]+\.env|\.dev\.vars|\.flaskenv"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*|ssh_host_\w+_key|\.ssh/[^/]+|\.gnupg/.+"
    r"|[^/]+\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfstate|tfstate\.backup)"
    r"|[._]netrc|\.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|vault-token|my\.cnf|s3cfg|boto)"
    r"|\.git/(?:.+/)?config(?:\.worktree)?|\.aws/.+|\.kube/config|kubeconfig|\.docker/config\.json"
    r"|gh/hosts\.yml|\.(?:cargo|gem)/credentials|etc/g?shadow|proc/[^/]+/environ"
    r"|(?:\.?(?:\w+_)?credentials|\.?secrets?|client_secret[^/]*|service[_-]?account[^/]*key)"
    r"\.(?:json|ya?ml|toml|ini))"
    r"[. ]*(?::[^/]*)?$",  # Windows opens the same file with these after its name
    re.IGNORECASE,
)
_PUBLIC = regex(
    r"(?:[._-](?:example|sample|template|dist|pub|d\.ts)|/known_hosts)$|\.env\.[jt]s$",
    re.IGNORECASE,
)
_KEY_OPENING = r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
_KEY_FILE = regex(rf"(?:^|\"private_key\": ?\"){_KEY_OPENING}|^PuTTY-User-Key-File", re.MULTILINE)


class Exposure(Enum):
    """How much of a text comes from a credential file, going by the names of the files read."""

    NONE = auto()
    PART = auto()  # Other commands print among its lines.
    ALL = auto()


@lru_cache(maxsize=256)
def is_credential_path(path: str) -> bool:
    path = path[-400:].replace("\\", "/")
    return bool(_FILE.search(path)) and not _PUBLIC.search(path)


def is_key_file(text: str) -> bool:
    """Under any name. Source code that quotes a key further down is not one."""
    return bool(_KEY_FILE.search(text, 0, 1000))


def exposure_of(path: str | None) -> Exposure:
    return Exposure.ALL if path and is_credential_path(path) else Exposure.NONE
