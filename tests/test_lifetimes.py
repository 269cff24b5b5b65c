"""One conversation through all that can happen to it. Every promise is checked at each request."""

import copy
import hashlib
import json
import math
import random
import re

import long_runs
import pytest
from samples import module, numbered

import distil

HANDLE = re.compile(r"\[distil ([0-9a-f]{12,32})")


class UnreliableStore(distil.MemoryStore):
    can_read = can_write = True

    def get(self, key):
        self._fail_unless(self.can_read)
        return super().get(key)

    def renew(self, keys):
        self._fail_unless(self.can_read)
        return super().renew(keys)

    def add(self, entries, *, sync=True):
        self._fail_unless(self.can_write)
        return super().add(entries, sync=sync)

    def _fail_unless(self, is_able):
        if not is_able:
            raise distil.StoreError("it is down")


def tokens(messages):
    return long_runs.tokens(messages) + 2000 * json.dumps(messages).count("base64")


def signature(messages):
    """As Claude's, it covers every earlier message but the system prompt."""
    spoken = [message for message in messages if message["role"] != "system"]
    return hashlib.sha256(json.dumps(spoken, sort_keys=True).encode()).hexdigest()[:16]


class Lifetime:
    def __init__(self, seed, keeps_sent):
        self.pick = pick = random.Random(seed)
        self.keeps_sent = keeps_sent
        self.store = UnreliableStore()
        self.workers = [self.start(), self.start()]
        self.worker = self.workers[0]
        self.window = pick.choice([None, self.any_window(), self.any_window()])
        self.prompt = ""
        self.originals = [{"role": "user", "content": f"Do task {seed}."}]
        self.kept = self.originals[:]  # what the caller gives
        self.sent = []  # the request that the latest step answers
        self.checkpoints = []
        self.calls = 0
        self.outage = 0  # requests until the store is back

    def start(self):
        return distil.Distiller(store=self.store)

    def any_window(self):
        return self.pick.randrange(4500, 9000)

    def live(self, requests):
        for _ in range(requests):
            self.happen()
            sent = self.request()
            if not self.outage and self.pick.random() < 0.15:
                assert self.request() == sent, "a retry differs"
            self.answer(sent)

    def happen(self):
        pick = self.pick
        if self.outage:
            self.outage -= 1
            if not self.outage:
                self.store.can_read = self.store.can_write = True
            return
        event = pick.choice(
            ["restart", "worker", "prune", "outage", "prompt", "window", "branch", *[None] * 9]
        )
        if event == "restart":
            self.workers[self.workers.index(self.worker)] = self.worker = self.start()
        elif event == "worker":
            self.worker = pick.choice(self.workers)
        elif event == "prompt":
            self.prompt = "Be brief. " * pick.randrange(150)
        elif event == "window":
            self.window = pick.choice([None, 50_000, self.any_window(), self.any_window()])
        elif event == "branch" and self.checkpoints:
            del self.checkpoints[pick.randrange(len(self.checkpoints)) + 1 :]
            self.originals, self.kept, self.sent = self.checkpoints.pop()
        elif event == "prune":  # Only a process that has the conversation can put it back.
            self.store.prune(math.inf)
            self.checkpoints = []
        elif event == "outage" and self.sent:
            self.stored_before_outage = {entry.key for entry in self.store.entries()}
            self.outage = pick.randrange(1, 5)
            self.store.can_write, self.store.can_read = False, pick.random() < 0.5

    def request(self):
        system = [{"role": "system", "content": self.prompt}] if self.prompt else []
        given = copy.deepcopy([*system, *self.kept])
        sent = self.worker.digest_messages(given, window=self.window)
        assert given == [*system, *self.kept] and sent[: len(system)] == system
        self.check_size_and_thinking(sent)
        if sent[len(system) :][: len(self.sent)] != self.sent:
            uncompacted = tokens([*system, *self.sent, *self.originals[-2:]])
            assert self.window and uncompacted > 0.7 * self.window, "the prefix changed needlessly"
        for handle in set(HANDLE.findall(json.dumps(sent))):
            if self.store.can_read or handle not in self.stored_before_outage:
                assert self.worker.expand(handle)
        if not self.outage:
            other = distil.Distiller(store=self.store)
            assert other.restore(sent) == [*system, *self.originals]
            assert other.digest_messages(given, window=self.window) == sent
        return sent[len(system) :]

    def check_size_and_thinking(self, sent):
        assert self.window is None or tokens(sent) <= self.window
        for index, message in enumerate(sent):
            for block in message["content"] if message["role"] == "assistant" else ():
                if block["type"] == "thinking":
                    assert block["signature"] == signature(sent[:index]), "stale thinking"

    def answer(self, sent):
        if not self.outage:
            self.checkpoints.append((self.originals, self.kept, self.sent))
        step = self.step(signature(sent))
        self.originals = [*self.originals, *step]
        self.kept = [*(sent if self.keeps_sent else self.kept), *step]
        self.sent = sent

    def step(self, signed):
        self.calls += 1
        name, arguments, result = self.call()
        thinking = {"type": "thinking", "thinking": f"Step {self.calls}.", "signature": signed}
        use = {"type": "tool_use", "id": f"c{self.calls}", "name": name, "input": arguments}
        answer = {"type": "tool_result", "tool_use_id": use["id"], "content": result}
        blocks = [thinking, use] if self.pick.random() < 0.6 else [use]
        return [{"role": "assistant", "content": blocks}, {"role": "user", "content": [answer]}]

    def call(self):
        """Few names and sizes, so that outputs and writes recur."""
        pick = self.pick
        n, size = pick.randrange(3), pick.choice([1, 3, 6])
        lines = "".join(f"checked order_{n}_{i} against the ledger\n" for i in range(size * 12))
        picture = {"type": "base64", "media_type": "image/png", "data": f"{self.calls:04}" * 9}
        return pick.choice(
            [
                ("Read", {"file_path": f"m{n}.py"}, numbered(module(size, f"m{n}"))),
                ("Read", {"file_path": f"m{n}.py"}, numbered(module(size, f"m{n}"))),
                ("Write", {"file_path": f"m{n}.py", "content": module(size, f"m{n}")}, "Done."),
                ("Bash", {"command": f"./check {n}"}, f"{lines}{size} failed\n"),
                ("Bash", {"command": "git status"}, "Nothing to commit."),
                ("screenshot", {}, [{"type": "image", "source": picture}]),
            ]
        )


@pytest.mark.parametrize("keeps_sent", [False, True], ids=["keeps originals", "keeps sent"])
@pytest.mark.parametrize(
    "seed", [*range(4), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(4, 30))]
)
def test_every_promise_holds_at_every_request(seed, keeps_sent):
    Lifetime(seed, keeps_sent).live(requests=40)
