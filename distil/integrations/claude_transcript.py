"""The user's latest words, from Claude Code's own transcript, so that we need not store them."""

from __future__ import annotations

import json
import os
from contextlib import suppress

from distil.conversation.messages.parsed import ParsedMessages
from distil.conversation.messages.parts import Said

_MOST_READ = 1 << 22  # bytes, from its end


def latest_prompt(path: str | None) -> str:
    """Empty if there is none to be found: the format is not a documented one."""
    with suppress(OSError, ValueError, KeyError), open(path or "", "rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - _MOST_READ))
        for line in reversed(file.read().split(b"\n")):
            if b'"type":"user"' in line and b'"tool_use_id"' not in line:
                entry = json.loads(line)
                said = [
                    e.text for e in ParsedMessages([entry["message"]]).parts if isinstance(e, Said)
                ]
                is_own = entry.get("isMeta") or entry.get("isCompactSummary")
                if said and not (is_own or said[0].startswith("<")):
                    return "\n".join(said)
    return ""
