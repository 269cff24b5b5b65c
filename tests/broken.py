"""Compressors with one fault each, for showing that the gates can fail."""

import dataclasses
import re
import time

import distil
from distil.conversation.events import Result
from distil.conversation.messages import read_messages, replaced


class Altered(distil.Distiller):
    """Passes each view through `alter`."""

    def __init__(self, store):
        super().__init__(store=store)

    def digest(self, text, **options):
        digest = super().digest(text, **options)
        return (
            dataclasses.replace(digest, text=self.alter(digest.text, text))
            if digest.handle
            else digest
        )

    def digest_messages(self, messages):
        digested = super().digest_messages(messages)
        for (view, place), (given, _) in zip(
            list(read_messages(digested)), read_messages(messages)
        ):
            if isinstance(view, Result) and view.text != given.text:
                digested = replaced(digested, place, self.alter(view.text, given.text))
        return digested


class DropsALine(Altered):
    def alter(self, view, original):
        return re.sub(r"(?m)^(?:def|E ) .*\n", "", view, count=1)


class InventsALine(Altered):
    def alter(self, view, original):
        return view + "all checks passed\n"


class Miscounts(Altered):
    def alter(self, view, original):
        return re.sub(r"\(\d+ lines\)", "(2 lines)", view)


class ClaimsItWasShown(Altered):
    def alter(self, view, original):
        return re.sub(r"\(\d+ lines\)", "(as shown earlier)", view)


class DeadHandle(Altered):
    def alter(self, view, original):
        return "[distil 000000000000" + view[20:]


class ShiftsARange(Altered):
    def alter(self, view, original):
        return re.sub(r"\.\.\.(\d+)-(\d+)", lambda m: f"...{int(m[1]) + 1}-{int(m[2]) + 1}", view)


class HidesEverything(Altered):
    def alter(self, view, original):
        return f"{view[:20]}]\n...1-{original.count(chr(10)) + 1}@0\n"


class DoesNothing(Altered):
    def alter(self, view, original):
        return original


class RewritesHistory(distil.Distiller):
    """Leaves the latest messages alone, and digests them once they are older."""

    def __init__(self, store):
        super().__init__(store=store)

    def digest_messages(self, messages):
        return super().digest_messages(messages[:-4]) + messages[-4:]


class DropsAMessage(RewritesHistory):
    def digest_messages(self, messages):
        return messages[1:]


class Hangs(RewritesHistory):
    def digest(self, text, **options):
        time.sleep(0.2)
        raise RuntimeError("too late")
