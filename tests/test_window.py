"""`window=`: a long run stays inside it, and nothing is lost."""

import copy
import json
import re
import sqlite3

import pytest
from long_runs import FORMATS, TASK, chat_step, requests, run, steps, tokens
from samples import chat, module, numbered, ranged, shell, shows, window
from test_lifetimes import UnreliableStore
from test_random_sessions import Session

import distil
from distil.conversation.session import backlog
from distil.gates.compacted import validate_compacted, verify_compacted
from distil.gates.inputs import History
from distil.gates.report import Report
from distil.gates.transcript import results_of
from distil.gates.trial import Trial

WINDOW = 4000
each_format = pytest.mark.parametrize("form", FORMATS)


def fresh(store=None, **options):
    return distil.Distiller(store=store or distil.MemoryStore(), **options)


def gated(messages, size=None):
    assert results_of(messages)
    report = Report("window")
    with Trial([], window=size) as trial:
        verify_compacted(report, trial, History("history", messages, "test"))
        validate_compacted(report, trial, History("history", messages, "test"))
    assert report.failures == []


@each_format
def test_every_request_fits_and_few_are_rewritten(distiller, form):
    rewrites, before = 0, []
    for history in requests(form, steps(60)):
        given = copy.deepcopy(history)
        sent = distiller.digest_messages(history, window=WINDOW)
        assert tokens(sent) <= WINDOW and history == given and sent[0] == history[0]
        rewrites, before = rewrites + (sent[: len(before)] != before), sent
    assert 3 < rewrites < 20
    assert distiller.restore(sent) == history


@each_format
@pytest.mark.slow
def test_it_is_the_same_after_a_restart_and_for_a_caller_that_keeps_what_was_sent(form):
    live, store, other = fresh(), distil.MemoryStore(), distil.MemoryStore()
    keeper, kept, restarted, done = fresh(), [], [], 0
    for history in requests(form, steps(30)):
        sent = live.digest_messages(history, window=WINDOW)
        kept = keeper.digest_messages(kept + history[done:], window=WINDOW)
        restarted = fresh(other).digest_messages(restarted + history[done:], window=WINDOW)
        assert sent == kept == restarted == fresh(store).digest_messages(history, window=WINDOW)
        done = len(history)


def test_it_needs_no_records_to_be_the_same(distiller):
    for history in requests("chat", steps(24)):
        sent = distiller.digest_messages(history, window=WINDOW)
        assert sent == fresh().digest_messages(history, window=WINDOW)


def test_a_system_prompt_that_changes_moves_no_compaction():
    store = distil.MemoryStore()
    live = fresh(store)
    for n, history in enumerate(requests("chat", steps(30))):
        history = [{"role": "system", "content": "Be brief. " * 5 * n}, *history]
        sent = live.digest_messages(history, window=WINDOW)
        assert sent == fresh(store).digest_messages(history, window=WINDOW)
        assert sent[0] == history[0] and tokens(sent) <= WINDOW


def test_a_history_that_fits_is_as_without_a_window(distiller):
    assert distiller.digest_messages(run(), window=10**6) == fresh().digest_messages(run())


@each_format
def test_the_gates_pass(form):
    gated(run(form), WINDOW)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.slow
def test_no_reference_points_to_what_went(seed):
    session = Session(seed)
    for _ in range(30):
        session.turn()
    gated(session.messages)


def test_a_reference_whose_source_goes_is_shown_again(distiller):
    text = module(8)
    read = "Read", {"file_path": "a.py"}, numbered(text)
    messages = chat(read, *steps(6), ranged(text, 1, 20))
    assert "as shown earlier" in fresh().digest_messages(messages)[-1]["content"]
    sent = distiller.digest_messages(messages, window=tokens(fresh().digest_messages(messages)))
    assert "compacted" in sent[2]["content"]
    assert shows(sent[-1]["content"], window(text, 1, 20).strip())


def test_what_is_dead_goes_before_a_file_in_play(distiller):
    passed = shell("pytest", module(10, "printed") + "9 passed\n")
    edit = "Edit", {"file_path": "a.py", "old_string": "+ 0", "new_string": "- 0"}, "Done."
    read = "Read", {"file_path": "a.py"}, numbered(module(6))
    last = shell("cat b.py", module(3, "other"))
    messages = chat(read, passed, *[shell(f"sleep {n}", "") for n in range(4)], edit, last)
    plain = fresh().digest_messages(messages)
    sent = distiller.digest_messages(messages, window=tokens(plain))
    assert sent[2] == plain[2]
    assert re.fullmatch(r"\[distil \w+: compacted 91 lines; ended: 9 passed\]", sent[4]["content"])


def test_an_old_read_falls_to_an_outline(distiller):
    read = "Read", {"file_path": "a.py"}, numbered(module(16))
    messages = chat(read, *[shell(f"sleep {n}", "") for n in range(4)], task="Fix `step_7`.")
    view = distiller.digest_messages(messages, window=1500)[2]["content"]
    assert window(module(16), 64, 71) in view and "def step_0(order, rate):\n...2-9\n" in view
    assert distiller.expand(view[8:20], lines="2-9") == window(numbered(module(16)), 2, 9)


ADDED = "".join(f"+{line}" for line in module(9).splitlines(True))
PATCH = f"*** Begin Patch\n*** Add File: a.py\n{ADDED}*** End Patch\n"


@pytest.mark.parametrize(
    ("tool", "arguments", "key"),
    [
        ("Write", {"file_path": "a.py", "content": module(9), "mode": 420}, "content"),
        ("bash", {"command": f"cat > a.py <<'EOF'\n{module(9)}EOF", "timeout": 5}, "command"),
        ("apply_patch", {"input": PATCH}, "input"),
    ],
)
def test_an_old_write_folds_and_the_guard_knows_its_marker(distiller, tool, arguments, key):
    messages = chat((tool, arguments, "Done."), *[shell(f"sleep {n}", "") for n in range(3)])
    sent = distiller.digest_messages(messages, window=600)
    folded = json.loads(sent[1]["tool_calls"][0]["function"]["arguments"])
    assert {**folded, key: arguments[key]} == arguments and "a.py" in str(folded)
    assert distiller.expand(re.search(r"distil (\w+)", folded[key])[1]) == arguments[key]
    assert distil.check_write(folded).startswith("Not written")


def test_what_cannot_be_folded_is_sent_with_a_warning(distiller, caplog):
    messages = chat(*steps(6), shell("cat notes", module(8)), task=TASK * 300)
    sent = distiller.digest_messages(messages, window=1500)
    assert sent[0] == messages[0] and sent[-2:] == messages[-2:]
    assert "does not fit the window of 1500" in caplog.text


def test_the_users_words_stay_among_the_steps(distiller):
    messages = run(count=60)
    for at in (81, 41):
        messages[at:at] = [
            {"role": "assistant", "content": "Done."},
            {"role": "user", "content": f"More {at}."},
        ]
    sent = distiller.digest_messages(messages, window=2000)
    assert [m["content"] for m in sent if m["role"] == "user"] == [TASK, "More 41.", "More 81."]
    assert tokens(sent) <= 2000 and distiller.restore(sent) == messages


def test_credentials_and_exempt_results_are_neither_folded_nor_stored():
    distiller = fresh(policy=distil.Policy(exempt_tools=["ask"]))
    secret = "API_KEY=hunter2hunter2\n"
    write = "Write", {"file_path": ".env", "content": secret * 20}, "Written."
    messages = chat(shell("cat .env", secret), write, ("ask", {}, "hunter2 " * 60), *steps(40))
    sent = distiller.digest_messages(messages, window=2500)
    assert sent[:7] == messages[:7] and tokens(sent) <= 2500
    assert not any(b"hunter2" in distiller.store.get(e.key) for e in distiller.store.entries())


@pytest.mark.slow
def test_2000_steps_fit_in_32000_tokens(distiller):
    messages = chat(*steps(2000))
    sent = distiller.digest_messages(messages, window=32_000)
    assert tokens(sent) <= 32_000 and len(sent) < 1000
    index = next(m["content"] for m in sent if " steps around here" in (m["content"] or ""))
    assert re.search(r"changed: .*src/w\d+.py\nread: .*src/m\d+.py\nran: .*\(1 failed", index)
    assert "order_2_17 against" in distiller.call_tool(
        "expand", {"handle": index, "grep": "r_2_17"}
    )


def test_a_search_needs_no_handle_and_covers_only_its_own_conversation(distiller):
    mine, theirs = distiller.conversation(), distiller.conversation()
    mine.digest_messages(run(), window=WINDOW)
    theirs.digest_messages(chat(shell("id", "uid=needle_7\n" * 90), *steps(40)), window=WINDOW)
    found = mine.call_tool("expand", {"grep": "order_2_17|w1_2_3 ="})
    assert "pytest -k case2" in found and "order_2_17 against" in found and "w1_2_3 = " in found
    assert "No line" in mine.call_tool("expand", {"grep": "needle_7"})
    assert "uid=needle_7" in theirs.call_tool("expand", {"grep": "needle_7"})


def test_a_search_by_a_caller_that_has_no_conversation_is_answered_in_the_next_request(distiller):
    distiller.digest_messages(run(), window=WINDOW)
    answer = distiller.call_tool("expand", {"grep": "order_2_17"})
    assert answer.startswith("Error") and "order_2_17" not in answer
    messages = [*run(), *chat_step(99, "expand", {"grep": "order_2_17"}, answer)]
    assert "order_2_17 against" in distiller.digest_messages(messages, window=WINDOW)[-1]["content"]


def test_images_count_and_old_ones_go(distiller):
    image = {
        "type": "image",
        "source": {"type": "base64", "media_type": "image/png", "data": "A" * 90_000},
    }
    history = list(requests("anthropic", [("look", {}, [image])] * 12))[-1]
    sent = distiller.digest_messages(history, window=10_000)
    assert 2 <= json.dumps(sent).count("base64") <= 4 and sent[-1] == history[-1]
    assert distiller.restore(sent) == history


def test_handles_expand_after_a_prune(distiller):
    sent = distiller.digest_messages(run(), window=WINDOW)
    distiller.store.prune(float("inf"))
    assert distiller.digest_messages(run(), window=WINDOW) == sent
    assert all(map(distiller.expand, re.findall(r"distil (\w+)", json.dumps(sent))))
    restarted = fresh(distiller.store)
    for _ in range(2):
        assert restarted.digest_messages(run(), window=WINDOW) == sent
        assert all(map(distiller.expand, re.findall(r"distil (\w+)", json.dumps(sent))))
        distiller.store.prune(float("inf"))


def test_the_window_holds_while_the_store_is_locked(tmp_path, caplog):
    distiller = fresh(distil.SQLiteStore(tmp_path / "s.db", timeout=0.05))
    distiller.digest_messages(run(count=20), window=WINDOW)
    lock = sqlite3.connect(tmp_path / "s.db", isolation_level=None)
    lock.execute("BEGIN IMMEDIATE")
    during = distiller.digest_messages(run(count=32), window=WINDOW)
    handles = re.findall(r"distil (\w+)", json.dumps(during))
    assert tokens(during) <= WINDOW and "could not write" in caplog.text
    assert all(map(distiller.expand, handles)) and not all(map(distiller.store.get, handles))
    lock.close()
    assert distiller.digest_messages(run(count=32), window=WINDOW) == during
    assert all(map(distiller.store.get, handles))


def test_what_waits_for_a_store_is_bounded_and_nothing_is_lost(monkeypatch):
    monkeypatch.setattr(backlog, "MOST_WAITING", 5000)
    store = UnreliableStore()
    distiller, store.can_read, store.can_write = fresh(store), False, False
    for history in requests("chat", steps(30)):
        sent = distiller.digest_messages(history, window=WINDOW)
        assert tokens(sent) <= WINDOW
    assert 0 < sum(map(len, backlog._waiting[store.location].entries.values())) <= 5000
    store.can_read = store.can_write = True
    assert distiller.digest_messages(history, window=WINDOW) == sent
    assert fresh(store).restore(sent) == history


def test_two_windows_can_run_side_by_side(distiller):
    small, large = fresh(), fresh()
    for history in requests("chat", steps(30)):
        for alone, size in ((small, 3000), (large, None)):
            expected = alone.digest_messages(history, window=size)
            assert distiller.digest_messages(history, window=size) == expected


def test_a_search_does_not_take_the_models_words_for_a_call(distiller):
    history = run(count=60)
    history[9] = {**history[9], "content": "I think that\n" + "the quokka rule applies\n" * 30}
    history[11] = {**history[11], "content": f"{history[9]['content']}and more\n"}
    conversation = distiller.conversation()
    for end in range(1, len(history) + 1, 2):
        conversation.digest_messages(history[:end], window=1500)
    found = conversation.call_tool("expand", {"grep": "quokka"})
    assert re.findall(r"\[distil \w+: ([^\];]*)", found) == ["said", "said"]


@pytest.mark.parametrize("size", [0, -1, 1.5, "9000", True])
def test_a_window_is_a_count(distiller, size):
    with pytest.raises(distil.UsageError, match="window"):
        distiller.digest_messages([], window=size)


def history_of(form, made):
    return list(requests(form, made))[-1]


def filler(count=30):
    return [shell("cat big.py", module(6, f"q{n}")) for n in range(count)]


def index_of(sent):
    return next(m["content"] for m in sent if "around here" in str(m.get("content")))


def test_runs_that_differ_only_in_structured_results_share_nothing(distiller):
    def account(owner):
        rows = {"owner": owner, "rows": [f"{owner} paid {n}" for n in range(200)]}
        return history_of("gemini", [("get_account", {}, rows), *filler(4)])

    distiller.conversation().digest_messages(account("first"), window=2000)
    conversation = distiller.conversation()
    sent = conversation.digest_messages(account("other"), window=2000)
    found = conversation.call_tool("expand", {"grep": "paid 17"})
    assert "other paid" in found and "first" not in found
    assert distiller.restore(sent) == account("other")


@pytest.mark.parametrize("tool, arguments", [("vault", {}), ("Read", {"file_path": ".env"})])
def test_private_structured_results_are_not_stored(tool, arguments):
    keys = {f"SERVICE_{n}_API_KEY": "hunter2hunter2" for n in range(20)}
    distiller = fresh(policy=distil.Policy(exempt_tools=["vault"]))
    history = history_of("gemini", [(tool, arguments, keys), *steps(30)])
    assert len(distiller.digest_messages(history, window=3000)) < len(history)
    store = distiller.store
    assert not any(b"hunter2" in store.get(entry.key) for entry in store.entries())


def test_a_history_is_restored_with_or_without_its_system_prompt(distiller):
    system, history = {"role": "system", "content": "Be brief."}, run()
    distiller.digest_messages(history, window=3000)
    sent = distiller.digest_messages([system, *history], window=3000)
    assert distiller.restore(sent) == [system, *history]
    assert distiller.restore(sent[1:]) == history


def test_the_index_does_not_say_that_a_failed_edit_changed_a_file(distiller):
    edit = {"file_path": "src/pay.py", "old_string": "a", "new_string": "b"}
    made = [("Edit", edit, "Error: String to replace not found in file."), *filler()]
    index = index_of(distiller.digest_messages(history_of("chat", made), window=3000))
    assert "`Edit src/pay.py` (failed)" in index and "changed:" not in index


@pytest.mark.parametrize(
    ("command", "output", "changed"),
    [
        ("cp -r a.py b.py /tmp/kept/", "", None),
        ("cp -t /tmp/kept a.py b.py", "", None),
        ("cp a.py b.py", "", "b.py"),
        ("echo 1 > a.py", "", "a.py"),
        ("rm a.py", "rm: cannot remove 'a.py': No such file or directory", "a.py (perhaps)"),
        ("sed -i s/x/y/ a.py b.py; echo 1 >> b.py", "", "a.py (perhaps), b.py"),
        ("python - <<'E'\nout.write(open('a.py').read())\nE", "", "a.py (perhaps)"),
    ],
)
def test_the_index_says_only_what_is_known_of_a_commands_changes(
    distiller, command, output, changed
):
    history = history_of("chat", [shell(command, output), *filler()])
    listed = re.search("changed: (.*)", index_of(distiller.digest_messages(history, window=3000)))
    assert (listed and listed[1]) == changed


def test_the_index_takes_no_verdict_from_text_that_a_command_only_showed(distiller):
    log = "abc123f Tidy\nffff123 Fix: 3 failed, 10 passed in CI\n"
    made = [shell("git log --oneline", log), *filler()]
    index = index_of(distiller.digest_messages(history_of("chat", made), window=3000))
    assert "`git log --oneline`" in index and "failed" not in index


def test_a_run_with_many_turns_of_the_user_fits(distiller):
    history = [{"role": "user", "content": TASK}]
    for n in range(400):
        history += chat_step(n, *shell(f"pytest tests/test_{n}.py", f"{n} passed in 0.1s"))
        if n % 10 == 9:
            history += [{"role": "assistant", "content": "Done."}, history[0]]
    assert tokens(distiller.digest_messages(history, window=6400)) <= 6400


def test_old_reasoning_in_plain_text_folds(distiller):
    history = []
    for n in range(30):
        answer = {"role": "assistant", "content": "Yes.", "reasoning_content": f"so {n} " * 300}
        history += [{"role": "user", "content": f"Is {n} right?"}, answer]
    sent = distiller.digest_messages(history, window=WINDOW)
    assert len(json.dumps(sent)) < 4 * WINDOW and sent[-1] == history[-1]
    assert distiller.restore(sent) == history


def test_old_screenshots_of_computer_use_go(distiller):
    history = [{"role": "user", "content": TASK}]
    image = {"type": "computer_screenshot", "image_url": "data:image/png;base64,AAAA"}
    for n in range(30):
        history += [
            {"type": "computer_call", "call_id": f"c{n}", "action": {"type": "click", "x": n}},
            {"type": "computer_call_output", "call_id": f"c{n}", "output": image},
        ]
    sent = distiller.digest_messages(history, window=10_000)
    assert json.dumps(sent).count("base64") <= 4 and distiller.restore(sent) == history


def test_what_the_model_expanded_outlasts_older_and_newer_output(distiller):
    handle = distiller.digest(module(40)).handle
    asked = {"handle": handle, "lines": "1-45"}
    expansion = "expand", asked, distiller.call_tool("expand", asked)
    made = [*filler(4), expansion, *(shell(f"./report {n}", module(3, f"r{n}")) for n in range(9))]
    sent = distiller.digest_messages(history_of("chat", made), window=5000)
    assert expansion[2] in [message["content"] for message in sent]
    assert "r0_1_1 = " not in json.dumps(sent)


def test_restore_leaves_a_result_that_only_looks_like_a_view(distiller):
    history = history_of("chat", [shell("cat a.txt", "[distil 0123456789ab]\nnot ours\n")])
    assert distiller.restore(distiller.digest_messages(history)) == history


def test_a_conversation_in_a_window_takes_no_single_result(distiller):
    conversation = distiller.conversation()
    conversation.digest_messages(history_of("chat", filler()), window=3000)
    with pytest.raises(distil.UsageError):
        conversation.digest("same line\n" * 5000)
