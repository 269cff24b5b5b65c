"""Compressors with one fault each, for showing that the gates can fail."""

import dataclasses
import re
import time
from unittest.mock import patch

import distil
from distil.conversation.messages.providers.fields import replaced
from distil.gates.transcript import results_of
from distil.selection.failure import distinct_errors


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

    def digest_messages(self, messages, **options):
        digested = super().digest_messages(messages, **options)
        for view, given in zip(results_of(digested), results_of(messages)):
            if view.text != given.text:
                digested = replaced(digested, view.path, self.alter(view.text, given.text))
        return digested


class DropsALine(Altered):
    def alter(self, view, original):
        return re.sub(r"(?m)^(?:def|E ) .*\n", "", view, count=1)


class InventsALine(Altered):
    def alter(self, view, original):
        return view + "all checks passed\n"


class Miscounts(Altered):
    def alter(self, view, original):
        return re.sub(r"\(\d+ (lines|more like)", r"(2 \1", view)


class ClaimsItWasShown(Altered):
    def alter(self, view, original):
        return re.sub(r"\(\d+ (?:lines|ok|more like)[^)]*\)", "(as shown earlier)", view)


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

    def digest_messages(self, messages, **options):
        return super().digest_messages(messages[:-4]) + messages[-4:]


class DropsAMessage(RewritesHistory):
    def digest_messages(self, messages, **options):
        return messages[1:]


class Hangs(RewritesHistory):
    def digest(self, text, **options):
        time.sleep(0.2)
        raise RuntimeError("too late")


class RefersToWhatItHid(distil.Distiller):
    """Takes the lines of a skeleton's bodies for shown."""

    def __init__(self, store):
        super().__init__(store=store)

    def digest_messages(self, messages, **options):
        with patch("distil.conversation.seen.context._only", lambda rows, ranges: rows):
            return super().digest_messages(messages, **options)


class ForgetsEdits(RefersToWhatItHid):
    """Refers to a file as it was before the model changed it."""

    def digest_messages(self, messages, **options):
        with patch("distil.conversation.seen.copies.FileCopy.apply"):
            return distil.Distiller.digest_messages(self, messages, **options)


class HidesAChangedLine(Altered):
    """Joins two references over the line between them."""

    note = " (as shown earlier)"

    def alter(self, view, original):
        both = r"\.\.\.(\d+)-\d+ \(as shown earlier\)\n.*\n\.\.\.\d+-(\d+) \(as shown earlier\)"
        return re.sub(both, rf"...\1-\2{self.note}", view)


class FoldsAChangedLine(HidesAChangedLine):
    note = ""


class RefersToAFailure(RefersToWhatItHid):
    def digest_messages(self, messages, **options):
        with patch(
            "distil.conversation.seen.references._must_show", lambda *_, **__: lambda row: False
        ):
            return distil.Distiller.digest_messages(self, messages, **options)


class EmptiesNames(Altered):
    def alter(self, view, original):
        header = view.partition("\n")[0]
        return header + "\n" if "types, fields" in header else view


class TakesAllForGenerated(RefersToWhatItHid):
    def digest(self, text, **options):
        with patch("distil.structure.generated._PATH", re.compile("")):
            return super().digest(text, **options)


class Compacting(distil.Distiller):
    """One fault in how it compacts."""

    def __init__(self, store):
        super().__init__(store=store)

    def digest_messages(self, messages, **options):
        with patch(*self.fault):
            return super().digest_messages(messages, **options)


class KeepsDeadReferences(Compacting):
    fault = "distil.conversation.session.viewer.Viewer._still_holds", lambda *_: True


class CompactsWithNoHandle(Compacting):
    fault = "distil.conversation.compaction.entries.entry", lambda *_: "(cleared)"


class CannotUndo(Compacting):
    fault = "distil.conversation.session.restoring.undo_record", lambda *_: b"[[], []]"


def _only_the_needed():
    return patch("distil.selection.weights.Weights._raise")


class ShowsOnlyTheFirstError(RefersToWhatItHid):
    def digest_messages(self, messages, **options):
        def first(layout, met):
            return distinct_errors(layout, met)[:1]

        with patch("distil.selection.failure.distinct_errors", first), _only_the_needed():
            return distil.Distiller.digest_messages(self, messages, **options)


class DropsTheEnding(RefersToWhatItHid):
    def digest_messages(self, messages, **options):
        with patch("distil.selection.failure.ending", lambda layout: []), _only_the_needed():
            return distil.Distiller.digest_messages(self, messages, **options)


class MiscountsValues(Altered):
    def alter(self, view, text):
        return re.sub(r"\u00d7(\d+)", lambda count: f"\u00d7{int(count[1]) + 1}", view)


class NarrowsARange(Altered):
    def alter(self, view, text):
        return re.sub(r"to \S+, median (\S+);", r"to \1, median \1;", view)


class PassesAPartForTheWhole(Altered):
    def alter(self, view, text):
        return re.sub(r"# only (\d+) of \d+ rows", r"# all \1 rows", view)


class DropsARow(Altered):
    def alter(self, view, text):
        return re.sub(r"(\[table of \d+ rows.*\n).*\n", r"\1", view)
