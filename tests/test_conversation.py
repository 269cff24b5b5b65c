"""The rules of the policy, and that sent bytes never change."""

import json
import sqlite3

import pytest
from samples import (
    CORPUS,
    chat,
    module,
    numbered,
    output,
    ranged,
    read,
    shell,
    shows,
    views,
    window,
)

import distil
from distil.conversation.seen import decide
from distil.errors import WorkerError

SMALL, LARGE = module(8), module(60)
LOG = output("server.log")
READ_LARGE = ("Read", {"file_path": "a.py"}, numbered(LARGE))


def test_small_results_and_our_own_tools_pass_through():
    steps = [shell("ls", "a.py\nb.py\n"), ("mcp__distil__expand", {"handle": "x"}, LARGE)]
    steps.append(shell("distil expand 0123456789ab", module(60, "other")))
    assert views(*steps) == [step[2] for step in steps]


def test_a_chosen_range_keeps_its_lines_and_thins_its_gutter():
    [view] = views(ranged(LARGE, 10, 49))
    assert shows(view, window(LARGE, 10, 49))
    assert [line.partition("|")[0] for line in view.split("\n")[1:] if "|" in line] == (
        ["10", "19", "20", "28", "30", "37", "40", "46"]
    )


def test_numbers_that_the_agent_asked_for_all_stay():
    [view] = views(shell("nl -ba a.py | sed -n '10,49p'", numbered(window(LARGE, 10, 49), 10)))
    assert view.endswith(numbered(window(LARGE, 10, 49), 10, "{}\t{}"))


def test_numbers_stay_once_the_agent_edits_by_line():
    insert = ("editor", {"command": "insert", "path": "b.py", "insert_line": 3}, "done")
    assert "\n11\t" in views(insert, ranged(LARGE, 10, 49))[1]
    assert "\n11\t" in views(ranged(LARGE, 10, 49), keep_line_numbers=True)[0]


def test_an_overlapping_read_refers_back():
    view = views(ranged(LARGE, 1, 40), ranged(LARGE, 20, 60))[1]
    assert "...20-40 (as shown earlier)" in view and shows(view, window(LARGE, 41, 60))


def test_an_unnumbered_range_takes_its_numbers_from_the_call(distiller):
    conversation = distiller.conversation()
    for first, last in ((1, 40), (20, 60)):
        arguments = {"command": f"cd /repo && sed -n '{first},{last}p' a.py"}
        digest = conversation.digest(window(LARGE, first, last), tool="bash", arguments=arguments)
    assert digest.folds[0][:2] == (21, 40)
    assert distiller.expand(digest.folds[0].handle) == window(LARGE, 21, 40)
    assert distiller.expand(digest.handle) == window(LARGE, 20, 60)


def test_changed_deleted_and_reverted_lines_show():
    changed = SMALL.replace("rate + 302", "rate - 302").replace(window(SMALL, 48, 48), "")
    _, second, third = views(ranged(SMALL, 1, 70), ranged(changed, 1, 69), ranged(SMALL, 1, 71))
    assert "rate - 302" in second and "rate + 101" not in second
    assert shows(second, window(SMALL, 47, 47) + window(SMALL, 49, 49))
    assert "rate + 302" in third and window(SMALL, 48, 48) in third


def test_an_edit_echo_refers_to_what_the_agent_wrote():
    edit = {"command": "str_replace", "path": "a.py", "old_str": "pass", "new_str": SMALL}
    echo = "The file a.py has been edited. Here's the result of running `cat -n` on a.py:\n"
    [view] = views(("str_replace_editor", edit, echo + numbered(SMALL)))
    assert echo in view and "(as you wrote in this call)" in view and "step_3" not in view


def test_lines_that_one_result_repeats_all_show():
    block = "".join(f"case {name}: the limit of nesting was passed\n" for name in "stuvwxyz")
    output = f"{block}with the limit raised\n{block}done\nbye\n"
    assert views(shell("./check", output)) == [output]


def test_a_large_read_is_a_skeleton_with_named_functions_open():
    grep = shell("grep -n step_20 a.py", "181:def step_20(order, rate):")
    view = views(grep, READ_LARGE, task="`step_7` ignores the rate.")[1]
    assert "step_7_3 =" in view and "step_20_3 =" in view and "step_8_3 =" not in view


def test_a_large_log_is_fitted_to_its_budget():
    default, small = (views(shell("./serve", LOG), budgets=b)[0] for b in ({}, {"log": 200}))
    assert len(small) < len(default) < len(LOG) / 20 and "503 no connection" in small


@pytest.mark.parametrize(
    "step", [READ_LARGE, shell("./serve", output("pytest-verbose-colour.log"))], ids=["read", "log"]
)
def test_asking_again_shows_everything(step):
    first, second = views(step, step)
    assert "folded lines" in first and "folded" not in second and "earlier" not in second


def test_lines_that_a_skeleton_hid_are_never_called_shown():
    view = views(READ_LARGE, ranged(LARGE, 5, 330))[1]
    assert shows(view, window(LARGE, 5, 330))


def test_a_call_repeated_after_a_reference_comes_in_full():
    _, second, third = views(*[ranged(SMALL, 1, 60)] * 3)
    assert "as shown earlier" in second and shows(third, window(SMALL, 1, 60))


def test_a_read_after_a_failed_edit_comes_in_full():
    edit = (
        "Edit",
        {"file_path": "a.py", "old_string": "x"},
        "String to replace not found in file.",
    )
    assert shows(views(ranged(SMALL, 1, 60), edit, ranged(SMALL, 5, 50))[2], window(SMALL, 5, 50))


def test_nothing_refers_to_history_that_was_dropped(distiller):
    conversation = distiller.conversation()
    tool, arguments, text = ranged(SMALL, 1, 60)
    conversation.digest(text, tool=tool, arguments=arguments)
    conversation.forget()
    assert conversation.digest(text, tool=tool, arguments=arguments).folds == ()


def test_conversations_share_nothing(distiller):
    step = ranged(SMALL, 1, 60)
    first, second = (distiller.digest_messages(chat(step, task=task)) for task in ("One.", "Two."))
    assert first[2] == second[2]


def test_policy_controls():
    assert (
        views(READ_LARGE, exempt_tools=["Read"])
        == views(READ_LARGE, exempt_paths="*.py")
        == [READ_LARGE[2]]
    )
    assert shows(views(READ_LARGE, hide_nothing=True)[0], LARGE)
    assert views(shell("./serve", LOG), hide_nothing=True)[0].count("GET") > 1000
    assert "skeleton" in views(ranged(SMALL, 1, 60), force_paths=["a.py"])[0]
    with pytest.raises(distil.UsageError):
        distil.Policy(budgets={"logs": 500})


def test_savings_are_signed_and_count_expansions(distiller):
    conversation = distiller.conversation()
    conversation.digest("ok", tool="bash")
    assert conversation.savings.net == -conversation.savings.tool_definition < 0
    digest = conversation.digest(READ_LARGE[2], tool="Read", arguments=READ_LARGE[1])
    before = conversation.savings
    assert before.net_percent > 70
    text = conversation.call_tool("expand", {"handle": digest.handle})
    conversation.digest(text, tool="expand")
    assert before.net - conversation.savings.net == distiller.count_tokens(text) + 60


@pytest.mark.parametrize("path", sorted((CORPUS / "histories").iterdir()), ids=lambda p: p.name)
@pytest.mark.parametrize("keeps_digests", [False, True])
@pytest.mark.parametrize("restarts", [False, True])
def test_each_output_extends_the_one_before(distiller, path, keeps_digests, restarts):
    messages = json.loads(read(path))["messages"]
    sent = []
    for end in range(1, len(messages) + 1):
        distiller = distil.Distiller(store=distiller.store) if restarts else distiller
        longer = distiller.digest_messages(
            [*sent, messages[end - 1]] if keeps_digests else messages[:end]
        )
        assert longer[:-1] == sent
        sent = longer
    assert messages == json.loads(read(path))["messages"] != sent
    assert sent == distil.Distiller(store=distil.MemoryStore()).digest_messages(messages)


HISTORY = chat(shell("./serve", LOG), READ_LARGE, ranged(module(9, "next"), 1, 60))


@pytest.mark.parametrize("restarts", [False, True])
def test_a_locked_store_does_not_change_what_was_sent(tmp_path, restarts):
    def start():
        return distil.Distiller(store=distil.SQLiteStore(tmp_path / "s.db", timeout=0.05))

    distiller = start()
    before = distiller.digest_messages(HISTORY[:3])
    lock = sqlite3.connect(tmp_path / "s.db", isolation_level=None)
    lock.execute("BEGIN IMMEDIATE")
    during = (start() if restarts else distiller).digest_messages(HISTORY[:5])
    lock.close()
    after = (start() if restarts else distiller).digest_messages(HISTORY)
    assert during == [*before, *HISTORY[3:5]] == after[:5] and after[6] != HISTORY[6]
    assert start().digest_messages(HISTORY) == after


def test_a_parse_cut_short_does_not_change_what_was_sent(distiller, monkeypatch):
    def stopped(*arguments, **options):
        raise WorkerError("it was killed")

    with monkeypatch.context() as patch:
        patch.setattr("distil.code.parsing.Job", stopped)
        during = distiller.digest_messages(HISTORY[:5])
    assert during[4] == HISTORY[4]
    assert distil.Distiller(store=distiller.store).digest_messages(HISTORY)[:5] == during


def test_new_rules_do_not_change_what_was_sent(distiller, monkeypatch):
    before = distiller.digest_messages(HISTORY[:5])
    monkeypatch.setattr(decide, "LARGE_FILE", 10**9)
    assert distil.Distiller(store=distiller.store).digest_messages(HISTORY)[:5] == before
    assert distil.Distiller(store=distil.MemoryStore()).digest_messages(HISTORY)[:5] != before


def test_old_messages_cost_no_store_access(distiller, monkeypatch):
    sent = distiller.digest_messages(HISTORY)
    monkeypatch.setattr(distiller.store, "get", None)
    monkeypatch.setattr(distiller.store, "add", None)
    assert distiller.digest_messages(HISTORY) == distiller.digest_messages(sent) == sent


def test_an_edit_that_was_undone_shows():
    edit = {"file_path": "a.py", "old_string": "rate + 302", "new_string": "rate - 1"}
    assert (
        "rate + 302"
        in views(ranged(SMALL, 1, 60), ("Edit", edit, "Done."), ranged(SMALL, 1, 61))[2]
    )


def test_a_first_line_that_changes_back_shows():
    changed = SMALL.replace("step_0(order", "step_0(invoice")
    third = views(ranged(SMALL, 1, 60), ranged(changed, 1, 61), ranged(SMALL, 1, 62))[2]
    assert "step_0(order" in third


def test_timestamps_that_were_cut_are_never_called_shown():
    lines = window(LOG, 1, 3) + window(LOG, 1000, 1000)
    assert (
        views(shell("./serve", LOG), shell("sed -n '1,3p;1000p' a.log", lines * 2))[1].count(lines)
        >= 1
    )


@pytest.mark.parametrize(
    ("command", "marker"),
    [("tail -n +10 a.py", "...11-17"), ("tail -n 711 a.py", "line 1 is this result's first")],
)
def test_markers_have_the_files_numbers_or_say_that_they_do_not(command, marker):
    assert marker in views(shell(command, window(module(80), 10, 720)))[0]


def test_running_a_tool_changes_no_view(distiller):
    handle = distiller.digest(LARGE).handle
    conversation = distiller.conversation()
    expansion = conversation.call_tool("expand", {"handle": handle, "lines": "1-40"})
    messages = chat(ranged(LARGE, 1, 40), ("expand", {"handle": handle}, expansion))
    assert conversation.digest_messages(messages) == distiller.digest_messages(messages)


def test_recorded_views_return_with_a_store_that_could_not_be_read(distiller, monkeypatch):
    def down(*arguments, **options):
        raise distil.StoreError("it is down")

    sent = distiller.digest_messages(HISTORY)
    restarted = distil.Distiller(store=distiller.store)
    with monkeypatch.context() as patch:
        patch.setattr(distiller.store, "get", down)
        patch.setattr(distiller.store, "add", down)
        assert distiller.digest_messages(HISTORY) == sent
        assert restarted.digest_messages(HISTORY) == HISTORY
    assert restarted.digest_messages(HISTORY) == sent
