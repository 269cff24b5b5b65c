"""Seeded sessions on files that keep changing. No changed line is hidden, and all rebuilds."""

import difflib
import json
import random
import re

import pytest
from samples import numbered, validated

import distil

NAMES = ("dev.py", "prod.py", "pkg/dev.py", "notes.md")


class Session:
    """The disk, the messages, and each file as the model last saw or left it."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        lines = [self.line() for _ in range(self.chance.choice([15, 40, 160]))]
        self.disk = {name: self.mutated(lines) for name in NAMES}
        self.versions = {name: [lines] for name, lines in self.disk.items()}
        self.believed = {}
        self.messages = [{"role": "user", "content": "Fix the bug."}]
        self.must_show = []  # for each result

    def line(self):
        number = self.chance.randrange(10**6)
        common = ["", "    return total_of(order)", "}", f"def step_{number}(order):"]
        return self.chance.choice([*common, *[f"    value_{number} = rate_for({number})"] * 8])

    def mutated(self, lines):
        at = self.chance.choice([0, len(lines) - 2, *[self.chance.randrange(len(lines))] * 3])
        added = [self.line() for _ in range(self.chance.randrange(3))]
        changed = [*lines[:at], *added, *lines[at + self.chance.randrange(3) :]]
        return changed if len(changed) > 8 and changed[-1] else [*lines, "done = True"]

    def spelled(self, name):
        return self.chance.choice([name, name, f"./{name}", f"/repo/{name}"])

    def save(self, name, lines):
        self.disk[name] = lines
        self.versions[name].append(lines)

    def read(self, name):
        lines, path = self.disk[name], self.spelled(name)
        changes = self.changes(name)
        self.believed[name] = lines
        return self.chance.choice(
            [
                ("Read", {"file_path": path}, numbered(text(lines)), changes),
                ("Bash", {"command": f"cat {path}"}, text(lines), changes),
                ("Bash", {"command": f"cd /repo && cat -n {path}"}, numbered(text(lines)), changes),
            ]
        )

    def changes(self, name):
        """Lines that are new to the model, and those beside a deletion of its own lines."""
        lines, old = self.disk[name], self.believed.get(name)
        matcher = difflib.SequenceMatcher(None, old or lines, lines, autojunk=False)
        found = set()
        for tag, a, b, c, d in matcher.get_opcodes():
            is_sure = any(x not in lines for x in (old or lines)[a:b])
            if tag == "delete" and is_sure and "value_" in old[a] and "value_" in old[b - 1]:
                found.update(lines[max(0, c - 1) : c + 1])
            found.update(line for line in lines[c:d] if old and line not in old)
        return [line for line in found if "value_" in line]

    def read_range(self, name):
        lines, path = self.disk[name], self.spelled(name)
        first = self.chance.randrange(1, len(lines))
        last = min(len(lines), first + self.chance.randrange(5, 60))
        part = lines[first - 1 : last]
        old = self.believed.get(name)
        changes = [line for line in part if old and line not in old and "value_" in line]
        if old != lines:
            self.believed.pop(name, None)  # it now has parts of two versions
        offset = {"file_path": path, "offset": first, "limit": len(part)}
        return self.chance.choice(
            [
                ("Read", offset, numbered(text(part), first), changes),
                ("Bash", {"command": f"sed -n '{first},{last}p' {path}"}, text(part), changes),
            ]
        )

    def write(self, name):
        lines, path = self.mutated(self.chance.choice(self.versions[name])), self.spelled(name)
        self.save(name, lines)
        self.believed[name] = lines
        script = f"cat > {path} <<'EOF'\n{text(lines)}EOF"
        return self.chance.choice(
            [
                ("Write", {"file_path": path, "content": text(lines)}, "Written.", []),
                ("Bash", {"command": script}, "", []),
            ]
        )

    def edit(self, name):
        lines, path = self.disk[name], self.spelled(name)
        old = self.chance.choice([x for x in lines if lines.count(x) == 1 and len(x) > 9] or [None])
        if old is None:
            return self.write(name)
        new = [self.line() or "pass" for _ in range(self.chance.randrange(1, 4))]

        def edited(lines):
            return [x for line in lines for x in (new if line == old else [line])]

        self.save(name, edited(lines))
        if old in self.believed.get(name, ()):
            self.believed[name] = edited(self.believed[name])
        else:
            self.believed.pop(name, None)
        patch = f"*** Update File: {path}\n@@\n-{old}\n" + text(f"+{line}" for line in new)
        top = max(0, lines.index(old) - 6)
        echo = (
            f"The file {path} has been edited. Here's the result of running `cat -n` on {path}:\n"
        )
        echo += numbered(text(self.disk[name][top : top + 14]), top + 1)
        replace = {
            "command": "str_replace",
            "path": path,
            "old_str": old,
            "new_str": "\n".join(new),
        }
        step = self.chance.choice(
            [
                (
                    "Edit",
                    {"file_path": path, "old_string": old, "new_string": "\n".join(new)},
                    "Done.",
                ),
                ("apply_patch", {"input": f"*** Begin Patch\n{patch}*** End Patch\n"}, "Done."),
                ("str_replace_editor", replace, echo),
            ]
        )
        if step[2] == echo and self.believed.get(name) != self.disk[name]:
            self.believed.pop(name, None)
        return *step, []

    def revert(self, name):
        self.save(name, self.chance.choice(self.versions[name]))
        return "Bash", {"command": "git stash"}, "Saved working directory", []

    def format(self, name):
        other = self.disk[self.chance.choice(NAMES)]
        self.save(name, self.chance.choice([other, self.mutated(self.disk[name])]))
        return "Bash", {"command": "make format"}, "", []

    def run_tests(self, name):
        lines = [f"loading the fixtures of the suite {suite}" for suite in "abcdefghijkl"]
        verdict = self.chance.choice(["2 passed in 0.1s", "FAILED test_a.py::test_total"])
        lines.insert(self.chance.choice([4, 12]), verdict)
        return (
            "Bash",
            {"command": self.chance.choice(["pytest", "pytest -q"])},
            text(lines),
            [verdict],
        )

    def turn(self):
        if self.chance.random() < 0.04:
            self.believed.clear()
            block = {"type": "compaction", "content": "A summary."}
            self.messages.append({"role": "assistant", "content": [block]})
        moves = [self.read] * 3 + [self.read_range, self.edit] * 2
        moves += [self.write, self.revert, self.format, self.run_tests]
        uses, results, is_shared = [], [], self.chance.random() < 0.2
        for number in range(self.chance.choice([1, 1, 1, 3])):
            name = self.chance.choice([*NAMES, *NAMES[:1] * 3])
            tool, arguments, result, must_show = self.chance.choice(moves)(name)
            key = "call" if is_shared else f"{len(self.messages)}.{number}"
            uses.append({"type": "tool_use", "id": key, "name": tool, "input": arguments})
            results.append({"type": "tool_result", "tool_use_id": key, "content": result})
            self.must_show.append(must_show)
        self.messages += [
            {"role": "assistant", "content": uses},
            {"role": "user", "content": results},
        ]


def text(lines):
    return "".join(line + "\n" for line in lines)


def sent_in(seed):
    session = Session(seed)
    for _ in range(30):
        session.turn()
    distiller = distil.Distiller(store=distil.MemoryStore())
    sent = validated(distiller, session.messages)
    views = [block["content"] for m in sent[1:] if m["role"] == "user" for block in m["content"]]
    for number, (view, lines) in enumerate(zip(views, session.must_show), 1):
        assert all(line in view for line in lines), f"result {number}"
    assert distil.Distiller(store=distiller.store).digest_messages(sent) == sent
    return sent


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.slow
def test_no_change_is_hidden_and_every_reference_rebuilds(seed):
    sent_in(seed)


def test_the_sessions_have_each_form_of_reference():
    sent = json.dumps([sent_in(seed) for seed in range(8)])
    forms = ["shown earlier\\)", "shown earlier at", "you wrote\\)", "last time", "in \\w+.py:\\d"]
    assert all(re.search(rf"\(as {form}", sent) for form in forms)
