"""`distil mcp`."""

from __future__ import annotations

import argparse
import os
import shutil
import signal
import sys

from distil.cli.distiller import distiller_for
from distil.cli.options import command_in
from distil.errors import UsageError
from distil.integrations.mcp_wrapper import Wrapper, relay


def serve(options: argparse.Namespace) -> int:
    words = command_in(options)
    if options.wrap != bool(words) or not (options.wrap or options.root):
        raise UsageError("give --root DIR, or --wrap -- COMMAND")
    distiller = distiller_for(options, options.root, options.allow)
    if not options.wrap:
        from distil.integrations.mcp import serve_stdio  # needs the [mcp] extra

        serve_stdio(distiller)
        return 0
    program = shutil.which(words[0])  # which also finds `npx.cmd` on Windows
    if program is None:
        raise UsageError(f"cannot run {words[0]}: no such program")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # A reader of our own, since Python cannot close its standard input while a thread reads that.
    reader = os.fdopen(os.dup(0), "rb")
    wrapper = Wrapper(distiller, guard=not options.no_guard)
    return relay(wrapper, [program, *words[1:]], reader, sys.stdout.buffer)
