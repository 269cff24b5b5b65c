"""A handle that is sent always expands, and a prune does not change what was sent."""

import math
import time

import pytest
from samples import chat, module, numbered, output, ranged, shell

import distil
from distil.tokens import estimate_tokens

HISTORY = chat(
    shell("./serve", output("server.log")),
    ("Read", {"file_path": "a.py"}, numbered(module(90))),
    ranged(module(90), 1, 40),
    ranged(module(90), 1, 50),
)


class PlainStore:
    """A user's own store, which has no `renew`."""

    def __init__(self):
        inner = distil.MemoryStore()
        self.add, self.get, self.prune, self.location = inner.add, inner.get, inner.prune, "plain"


@pytest.fixture(params=["sqlite", "plain"])
def distiller(request, tmp_path):
    store = PlainStore() if request.param == "plain" else distil.SQLiteStore(tmp_path / "s.db")
    return distil.Distiller(store=store)


def expands_all(distiller, sent):
    pairs = zip(sent[2::2], HISTORY[2::2])
    return all(distiller.expand(view["content"][8:20]) == given["content"] for view, given in pairs)


@pytest.mark.parametrize("keeps_digests", [False, True])
def test_what_a_prune_took_is_put_back(distiller, keeps_digests):
    sent = distiller.digest_messages(HISTORY)
    distiller.store.prune(math.inf)
    assert distiller.digest_messages(sent if keeps_digests else HISTORY) == sent
    assert expands_all(distiller, sent)


@pytest.mark.parametrize("restarts", [False, True])
def test_use_renews(distiller, restarts, monkeypatch):
    sent, handle = distiller.digest_messages(HISTORY), distiller.digest(module()).handle
    later = time.time() + 1000
    monkeypatch.setattr(time, "time", lambda: later)
    distiller = distil.Distiller(store=distiller.store) if restarts else distiller
    distiller.digest_messages(sent)
    distiller.expand(handle)
    distiller.store.prune(later - 10)
    assert expands_all(distiller, sent) and distiller.expand(handle) == module()


def test_kept_digests_outlast_a_prune_and_a_restart(distiller):
    sent = distiller.digest_messages(HISTORY)
    distiller.store.prune(math.inf)
    assert distil.Distiller(store=distiller.store).digest_messages(sent) == sent


@pytest.mark.parametrize(
    "text", ["x = " + "(" * 2_000_000, "\0\1" * 1_000_000], ids=["code", "binary"]
)
@pytest.mark.slow
def test_the_ceiling_holds_where_nothing_can_be_made_of_a_result(distiller, text):
    view = distiller.digest_messages(chat(shell("cat a.js", text)))[2]["content"]
    assert estimate_tokens(view) <= 25_000 and distiller.expand(view[8:20]) == text
