"""`distil hook claude-code`."""

from __future__ import annotations

import argparse
import json
import os
import shlex
import sys
from pathlib import Path

from distil.cli.console import write
from distil.cli.distiller import distiller_for
from distil.errors import UsageError
from distil.integrations import claude_settings
from distil.integrations.claude_code import ClaudeCode
from distil.store.arguments import url_scheme


def claude_code(options: argparse.Namespace) -> int:
    if options.install or options.uninstall:
        return _change_settings(options)
    if sys.stdin.isatty():
        raise UsageError("this reads a hook event; to set the hooks up, add --install")
    try:
        hook = ClaudeCode(
            distiller_for(options), guard=not options.no_guard, beside_hooks=options.beside_hooks
        )
        answer = json.dumps(hook.answer(json.load(sys.stdin.buffer)))
    except Exception as error:
        print(f"distil: left the result as it was: {error!r}", file=sys.stderr)
        return 1  # the user is told and the agent goes on, which 2 would stop
    write(answer + "\n")
    return 0


def _change_settings(options: argparse.Namespace) -> int:
    path = Path(options.settings or claude_settings.users_file()).expanduser()
    if options.install:
        distiller_for(options).detached("").note("installed")  # so that a bad store fails now
        claude_settings.install(path, _command(options))
        print(f"added distil's hooks to {path}")
    elif claude_settings.uninstall(path):
        print(f"removed distil's hooks from {path}")
    else:
        print(f"{path} has none of distil's hooks")
    return 0


def _command(options: argparse.Namespace) -> str:
    """Without -I, `python -m` would import from the folder that the agent works in."""
    script = os.path.abspath(sys.argv[0])
    is_script = os.path.basename(script) == "distil"
    words = [script] if is_script else [sys.executable, "-I", "-m", "distil"]
    words += ["hook", "claude-code"]
    if store := options.store:
        is_path = url_scheme(store) is None
        words.append(f"--store={os.path.abspath(os.path.expanduser(store)) if is_path else store}")
    words += [f"--namespace={options.namespace}"] * bool(options.namespace)
    words += ["--beside-hooks"] * options.beside_hooks
    return shlex.join(words + ["--no-guard"] * options.no_guard)
