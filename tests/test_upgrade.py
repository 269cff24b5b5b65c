"""Stores and conversations that earlier releases wrote. Never write these fixtures again."""

import hashlib
import json
import shutil

import pytest
from long_runs import FORMATS, steps
from samples import ROOT, chat, module, ranged, read, shows, window

import distil

FIXTURE = ROOT / "tests/fixtures/conversation-format-1"
RELEASED = json.loads(read(FIXTURE.with_suffix(".json")))
POLICIES = {
    "views": distil.Policy(),
    "views_with_policy": distil.Policy(budgets={"log": 200}, exempt_paths=["c.py"]),
}


@pytest.fixture
def store(tmp_path):
    return distil.SQLiteStore(shutil.copy(FIXTURE.with_suffix(".db"), tmp_path / "old.db"))


def assert_expands_as_released(distiller, released):
    for handle, digits in released["expansion_hashes"].items():
        assert hashlib.sha256(distiller.expand(handle).encode()).hexdigest().startswith(digits)


def test_every_handle_and_fold_expands_to_the_same_text(store):
    assert_expands_as_released(distil.Distiller(store=store), RELEASED)


@pytest.mark.parametrize("name", POLICIES)
@pytest.mark.parametrize("keeps_digests", [False, True])
def test_a_running_conversation_is_sent_the_same_bytes(store, name, keeps_digests):
    originals, views = RELEASED["messages"], RELEASED[name]
    sent = [{**m, "content": views.get(str(i), m["content"])} for i, m in enumerate(originals)]
    more = chat(ranged(module(40), 1, 61))[1:]
    for _ in range(2):
        distiller = distil.Distiller(store=store, policy=POLICIES[name])
        longer = distiller.digest_messages([*(sent if keeps_digests else originals), *more])
        assert longer[: len(sent)] == sent
        # What those views showed was not recorded, so nothing refers to them.
        assert shows(longer[-1]["content"], window(module(40), 1, 61))


COMPACTED = ROOT / "tests/fixtures/compacted-format-1"
LONG = json.loads(read(COMPACTED.with_suffix(".json")))


@pytest.fixture
def compacted(tmp_path):
    return distil.SQLiteStore(shutil.copy(COMPACTED.with_suffix(".db"), tmp_path / "long.db"))


def test_compacted_histories_expand_and_restore(compacted):
    distiller = distil.Distiller(store=compacted)
    assert_expands_as_released(distiller, LONG)
    for run in LONG["conversations"].values():
        assert distiller.restore(run["sent"]) == run["messages"]


@pytest.mark.parametrize("form", LONG["conversations"])
@pytest.mark.parametrize("kept", ["messages", "sent"])
def test_a_compacted_conversation_is_sent_the_same_bytes_and_goes_on(compacted, form, kept):
    run, size = LONG["conversations"][form], LONG["window"]
    distiller = distil.Distiller(store=compacted)
    assert distiller.digest_messages(run[kept], window=size) == run["sent"]
    searched = distiller.digest_messages([*run[kept], *search_step(distiller, form)], window=size)
    assert "order_2_17 against" in str(searched[-1])
    more = [m for n, step in enumerate(steps(12), 100) for m in FORMATS[form][0](n, *step)]
    sent = distiller.digest_messages([*run[kept], *more], window=size)
    assert distiller.restore(sent) == [*run["messages"], *more]


def search_step(distiller, form):
    asked = {"grep": "order_2_17"}
    return FORMATS[form][0](99, "expand", asked, distiller.call_tool("expand", asked))
