"""Tells credential files and environment dumps, which are never stored, from other text."""

from __future__ import annotations

import re
from functools import lru_cache

from distil.patterns import regex
from distil.ranges import line_at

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
_PRIVATE_KEY = regex(rf"{_KEY_OPENING}.{{0,300}}?[A-Za-z0-9+/]{{60}}", re.DOTALL)
_KEY_FILE = regex(rf"(?:^|\"private_key\": ?\"){_KEY_OPENING}|^PuTTY-User-Key-File", re.MULTILINE)
_ASSIGNMENT = regex(
    r"(?:\n|\\n|\0)(?: *\d+[\t\u2192|:])?(?:export |declare -\w+ )?([A-Z_][A-Z0-9_]*)=([^\n\\\0]*)"
)
_JSON_VARIABLE = regex(r'"([A-Z_][A-Z0-9_]*)": ?"([^"]*)')
_SECRET_NAME = regex(r"KEY|SECRET|TOKEN|PASSW|_PASS|CREDENTIAL|DSN")
_SECRET_VALUE = regex(r"[\"']?(?![/$<*]|true|false)[^\s*]{6}")
_URL_PASSWORD = regex(r"://[^/\s:@]*:[^/\s@*$]+@")
# A search hit in a dotenv file, or the header above its lines.
_FROM_DOTENV = regex(r"(?:(?:\+\+\+|---|==>) ([^\s:]+)|([^\s:]+):(?:\d+:)?(?:export )?\w+=.)")
_NEAR = 4000  # characters
_FEWEST_VARIABLES = 4


@lru_cache(maxsize=256)
def is_credential_path(path: str) -> bool:
    path = path[-400:].replace("\\", "/")
    return bool(_FILE.search(path)) and not _PUBLIC.search(path)


def is_key_file(text: str) -> bool:
    """Under any name. Source code that quotes a key further down is not one."""
    return bool(_KEY_FILE.search(text, 0, 1000))


def holds_credentials(text: str) -> bool:
    """A private key, an environment, or lines of a dotenv file."""
    if "PRIVATE KEY" in text and _PRIVATE_KEY.search(text):
        return True
    return _is_variables(text[:_NEAR]) or _has_environment(text) or _quotes_dotenv(text)


def _is_variables(head: str) -> bool:
    if head.startswith("{") and _JSON_VARIABLE.search(head):  # as a tool returns `os.environ`
        found = _JSON_VARIABLE.findall(head)
        return len(found) >= max(_FEWEST_VARIABLES, head.count('":') / 2) and _any_secret(found)
    settings = head.count("\n") - head.count("\n#") - head.count("\n\n")
    found = _ASSIGNMENT.findall("\n" + head) if head.count("=") > settings / 2 else []
    if len(found) < max(_FEWEST_VARIABLES, settings / 2):
        return False
    return any(name == "PATH" and "$" not in value for name, value in found) or _any_secret(found)


def _has_environment(text: str) -> bool:
    """Among other output, a dump counts only if it has a secret that nothing has masked."""
    position = -_NEAR
    while (position := text.find("PATH=", position + _NEAR)) >= 0:
        found = _ASSIGNMENT.findall(text, max(0, position - _NEAR), position + 2 * _NEAR)
        if len(found) >= 2 * _FEWEST_VARIABLES and _any_secret(found):
            return True
    return False


def _any_secret(variables: list[tuple[str, str]]) -> bool:
    return any(
        (_SECRET_NAME.search(name) and _SECRET_VALUE.match(value)) or _URL_PASSWORD.search(value)
        for name, value in variables
    )


def _quotes_dotenv(text: str) -> bool:
    end = 0
    while (position := text.find(".env", end)) >= 0:
        start, end = line_at(text, position)
        quoted = _FROM_DOTENV.match(text, start, min(end, start + 400))
        if quoted and is_credential_path(quoted[1] or quoted[2]):
            return True
    return False
