"""Events, totals and reports, and what a server needs."""

import asyncio
import json
import threading

import pytest
from long_runs import requests, steps
from samples import chat, command, module, output, ranged, shell

import distil

TEXT = module(60)
READ = "Read", {"file_path": "a.py"}, TEXT
LOG = shell("pytest -v", output("pytest-verbose-colour.log"))


def listening(events, store=None, **options):
    return distil.Distiller(store=store or distil.MemoryStore(), on_event=events.append, **options)


def test_one_event_for_each_result_and_expansion_with_no_content():
    distiller = listening(events := [])
    other = module(9, "other")
    history = chat(shell("ls", "a.py"), READ, LOG, ranged(other, 1, 60), ranged(other, 1, 61))
    sent = distiller.digest_messages(history)
    distiller.digest_messages(history)
    distiller.call_tool("expand", {"handle": events[1].handle, "symbol": "step_3"})
    assert [(event.tool, event.rule) for event in events] == [
        ("bash", "whole"),
        ("Read", "skeleton"),
        ("bash", "budget"),
        ("Read", "lossless"),
        ("Read", "reference"),
        ("Read", "expand"),
    ]
    assert events[1].tokens_after == distiller.count_tokens(sent[4]["content"])
    assert events[0].reason and events[-1].kind == "code" and "step_" not in repr(events)


@pytest.mark.parametrize("window", [None, 4000])
def test_workers_that_share_a_store_report_each_result_once(window):
    events, store = [], distil.MemoryStore()
    workers = [
        listening(events, store),
        listening(events, store),
        listening(events, store, cache_mb=0),
    ]
    for number, history in enumerate(requests("chat", steps(30))):
        workers[number % 3].digest_messages(history, window=window)
    alone = listening(own := [])
    for history in requests("chat", steps(30)):
        alone.digest_messages(history, window=window)
    assert events == own and sum(event.type == "result" for event in events) == 30
    compactions = [event for event in events if event.type == "compaction"]
    assert bool(compactions) == bool(window)
    assert all(event.tokens_after < event.tokens_before for event in compactions)


def test_a_history_that_is_trimmed_is_not_counted_again():
    spelled = json.dumps(chat(*(shell(f"cat {n}", module(3, f"m{n}")) for n in range(12))))
    history = json.loads(spelled.replace('"call_', '"call_Zk3Jq8VwXp2R'))
    distiller = listening(events := [])
    for end in range(3, len(history) + 1, 2):
        distiller.digest_messages(history[max(1, end - 8) : end])
    assert len(events) == 12
    later = distil.Distiller(store=distiller.store)
    later.digest_messages(history)
    assert later.savings == distiller.savings


def test_a_listener_that_fails_stops_nothing(caplog):
    distiller = distil.Distiller(store=distil.MemoryStore(), on_event=lambda event: 1 / 0)
    assert distiller.digest(TEXT).handle and "on_event failed" in caplog.text


def test_a_distillers_savings_are_those_of_its_conversations(distiller):
    conversation = distiller.conversation()
    sent = conversation.digest_messages(chat(READ, LOG))
    conversation.call_tool("expand", {"handle": sent[2]["content"][8:20], "lines": "2-8"})
    assert distiller.savings == conversation.savings and distiller.savings.net > 1000


def test_totals_over_much_text_stay_close(distiller):
    digests = [distiller.digest(module(600, f"m{n}")) for n in range(40)]
    assert distiller.savings.original == pytest.approx(sum(d.tokens_before for d in digests), 0.05)


def test_the_command_reports_by_tool_and_kind_net_of_expansions():
    assert b"no result" in command("savings").stdout
    sent = distil.digest_messages(chat(READ, LOG))
    command("expand", sent[2]["content"][8:20], check=True)
    report = json.loads(command("savings", "--json").stdout)
    read, log = report["tool"]["Read"], report["kind"]["log"]
    assert read == report["kind"]["code"] and read["views_expanded_percent"] == 100
    assert read["net_tokens_saved"] < 0 < log["net_tokens_saved"] and log["expansions"] == 0
    assert b"views expanded %" in command("savings").stdout


def test_the_page_has_the_breakdown_and_names_each_run(tmp_path):
    (tmp_path / "<b>run.json").write_text(json.dumps(chat(READ, LOG)))
    command("bench", tmp_path / "<b>run.json", "--html", tmp_path / "page.html", check=True)
    page = (tmp_path / "page.html").read_text()
    assert "<td>Read</td>" in page and "<td>log</td>" in page and "&lt;b&gt;run.json</td>" in page


def test_async_calls_leave_the_loop():
    threads = []
    distiller = distil.Distiller(
        store=distil.MemoryStore(), on_event=lambda event: threads.append(threading.get_ident())
    )

    async def run():
        handle = (await distiller.adigest(TEXT)).handle
        assert await distiller.aexpand(handle) == TEXT
        assert "step_3_1" in await distiller.acall_tool("expand", {"handle": handle})
        assert await distiller.adigest_messages(chat(READ)) == await distil.adigest_messages(
            chat(READ)
        )

    asyncio.run(run())
    assert len(threads) == 4 and threading.get_ident() not in threads


class Counting(distil.MemoryStore):
    reads = 0

    def get(self, key):
        self.reads += 1
        return super().get(key)


@pytest.mark.parametrize("cache_mb, replays", [(1024, False), (1, True)])
def test_many_live_conversations_are_replayed_only_past_the_cache(cache_mb, replays):
    distiller = distil.Distiller(store=Counting(), cache_mb=cache_mb)
    histories = [chat(shell("cat a.py", module(3, f"m{n}"))) for n in range(200)]
    first = list(map(distiller.digest_messages, histories))
    distiller.store.reads = 0
    assert list(map(distiller.digest_messages, histories)) == first
    assert bool(distiller.store.reads) == replays


def test_a_full_cache_still_serves_its_share_of_conversations_that_take_turns():
    histories = [chat(shell("cat a.py", module(3, f"m{n}")), task=f"Do {n}.") for n in range(200)]

    def reads_in_a_round(cache_mb):
        distiller = distil.Distiller(store=Counting(), cache_mb=cache_mb)
        for history in histories * 4:
            if history is histories[0]:
                distiller.store.reads = 0
            distiller.digest_messages(history)
        return distiller.store.reads

    one = distil.Distiller(store=distil.MemoryStore()).conversation()
    one.digest_messages(histories[0])
    assert reads_in_a_round(100 * one.memory / 2**20) < 0.6 * reads_in_a_round(0)
