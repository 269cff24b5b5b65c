"""The commands and their flags."""

from __future__ import annotations

import argparse
from typing import NoReturn

from distil.values import LEVELS

GATES = {
    "verify": "check that every handle and fold expands exactly, and that histories are stable",
    "validate": "check that views are true",
    "retention": "check that what must stay visible does",
    "bench": "measure tokens saved, extra steps and speed",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version  # slow to import

        print(f"distil {version('distil')}")
        parser.exit()


class _Commands:
    def __init__(self, parser: argparse.ArgumentParser) -> None:
        self._group = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def add(
        self, name: str, handler: str, about: str, store: bool = True
    ) -> argparse.ArgumentParser:
        command = self._group.add_parser(name, help=about, description=about)
        command.set_defaults(handler=handler, store=None, namespace="")
        if store:
            command.add_argument("--store", help="a file or redis:// URL (default: DISTIL_STORE)")
            command.add_argument("--namespace", default="", help="a tenant's part of the store")
        return command


def _view_flags(command: argparse.ArgumentParser, level: bool = True) -> None:
    if level:
        command.add_argument(
            "--level", choices=LEVELS, default="signatures", help="detail for code"
        )
    command.add_argument("--focus", help="a symbol or words to keep in view")
    command.add_argument("--budget", type=int, metavar="TOKENS", help="a hard cap on the view")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="distil", description="Reversible context compression.")
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version")
    commands = _Commands(parser)
    _text_commands(commands)
    _reading_commands(commands)
    _harness_commands(commands)
    savings = commands.add("savings", "savings.report", "report what was saved, by tool and kind")
    savings.add_argument("--json", action="store_true", help="print the report as JSON")
    for name, about in GATES.items():
        _gate_flags(name, commands.add(name, "gates.run_gate", about, store=False))
    _store_commands(_Commands(commands.add("store", "", "look after the store", store=False)))
    return parser


def _text_commands(commands: _Commands) -> None:
    digest = commands.add("digest", "texts.digest", "print a short view of a file")
    digest.add_argument("file", nargs="?", default="-", help="a file, or - for standard input")
    digest.add_argument("--language", help="the language of source code")
    _view_flags(digest)
    digest.add_argument("--json", action="store_true", help="print the view and its facts as JSON")
    digest.add_argument("--stats", action="store_true", help="print sizes to standard error")

    expand = commands.add("expand", "texts.expand", "print an original, or a part of it")
    expand.add_argument("handle", help="HANDLE, or HANDLE:12-27 for one fold")
    part = expand.add_mutually_exclusive_group()
    part.add_argument("--lines", action="append", metavar="A-B", help="these lines")
    part.add_argument("--symbol", action="append", metavar="NAME", help="one function or class")
    part.add_argument(
        "--grep", action="append", metavar="PATTERN", help="every matching line or record"
    )
    part.add_argument(
        "--sql", action="append", metavar="QUERY", help="one SELECT; the result's table is t"
    )

    run = commands.add("run", "run.run", "run a command, digest its output, keep its status")
    _view_flags(run, level=False)
    run.add_argument("words", nargs=argparse.REMAINDER, metavar="-- COMMAND")


def _reading_commands(commands: _Commands) -> None:
    skeleton = commands.add("skeleton", "reading.skeleton", "outline a file or a directory")
    skeleton.add_argument("path")
    _view_flags(skeleton)

    view = commands.add("view", "reading.view", "print exact, numbered lines", store=False)
    view.add_argument("path")
    view.add_argument("lines", nargs="*", help="12-27, or 12 27")
    view.add_argument("--symbol", metavar="NAME", help="one function or class")

    prompt = commands.add("prompt", "reading.prompt", "print a prompt that asks for a diff")
    prompt.add_argument("path")
    prompt.add_argument("task")
    prompt.add_argument("--lines", metavar="A-B", help="more lines to include")


def _harness_commands(commands: _Commands) -> None:
    mcp = commands.add("mcp", "mcp.serve", "serve the agent's tools over MCP, or front a server")
    mcp.add_argument("--root", metavar="DIR", help="the folder that tools may read")
    mcp.add_argument(
        "--allow", action="append", default=[], metavar="GLOB", help="a credential file to serve"
    )
    mcp.add_argument("--wrap", action="store_true", help="digest the results of this stdio server")
    mcp.add_argument("words", nargs=argparse.REMAINDER, metavar="-- COMMAND")

    hooks = _Commands(commands.add("hook", "", "work inside a coding agent", store=False))
    hook = hooks.add("claude-code", "hook.claude_code", "answer a hook event of Claude Code")
    change = hook.add_mutually_exclusive_group()
    change.add_argument("--install", action="store_true", help="add the hooks to its settings")
    change.add_argument("--uninstall", action="store_true", help="take them out again")
    hook.add_argument("--settings", metavar="FILE", help="default: ~/.claude/settings.json")
    hook.add_argument("--beside-hooks", action="store_true", help="no other hook changes results")
    for command in (mcp, hook):
        command.add_argument("--no-guard", action="store_true", help="let markers be written")


def _gate_flags(name: str, gate: argparse.ArgumentParser) -> None:
    gate.add_argument("paths", nargs="*", help="files or folders (default: the bundled corpus)")
    output = gate.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print the report as JSON")
    output.add_argument("--markdown", action="store_true", help="print the report as Markdown")
    gate.add_argument(
        "--distiller", metavar="MODULE:FUNCTION", help="makes your own Distiller from a store"
    )
    if name != "retention":
        about = "score a window" if name == "bench" else "compact to this (default: half a history)"
        gate.add_argument("--window", type=int, metavar="TOKENS", help=about)
    if name == "bench":
        gate.add_argument("--min-saving", type=float, metavar="PERCENT", help="fail under this")
        gate.add_argument("--max-extra-steps", type=float, metavar="PERCENT", help="fail over this")
        gate.add_argument(
            "--baseline", metavar="FILE", help="fail if worse than this --json report"
        )
        gate.add_argument("--html", metavar="FILE", help="also write a page that shows the views")


def _store_commands(commands: _Commands) -> None:
    commands.add("stats", "stores.stats", "count what the store holds")
    commands.add("check", "stores.check", "check every entry against its hash")
    prune = commands.add("prune", "stores.prune", "delete entries; their handles stop working")
    which = prune.add_mutually_exclusive_group(required=True)
    which.add_argument("--older-than", metavar="AGE", help="such as 90m, 12h or 30d")
    which.add_argument("--max-size", metavar="SIZE", help="keep the latest used, such as 500M")
    which.add_argument("--all", action="store_true", help="every entry of the namespace")
    delete = commands.add("delete", "stores.delete", "delete an original, and every view of it")
    delete.add_argument("handle")
