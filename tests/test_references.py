"""Each reference has one reading. `views` has the gates' reader rebuild every result."""

import copy
import dataclasses
import json

import pytest
from samples import chat, module, numbered, ranged, shell, shows, validated, views, window

import distil

FILE = module(4)
OTHER = FILE.replace("rate + 102", "rate * 7")
SET_UP = "".join(f"collecting fixtures from the folder {name}\n" for name in "abcdefgh")
FAILURE = "E   AssertionError: the total is 5\nFAILED test_a.py::test_total\n1 failed in 0.1s\n"


def read(text, path="a.py", **more):
    return "Read", {"file_path": path, **more}, numbered(text)


def write(text, path="a.py"):
    return "Write", {"file_path": path, "content": text}, "Written."


def edit(old, new, path="a.py"):
    return "Edit", {"file_path": path, "old_string": old, "new_string": new}, "Done."


def test_a_failure_shows_again_after_a_pass():
    failing, passing = SET_UP + FAILURE, SET_UP + "1 passed in 0.1s\n"
    steps = [shell("pytest", failing), edit("a", "b"), shell("pytest -q", passing)]
    view = views(*steps, edit("b", "a"), shell("python -m pytest", failing))[-1]
    assert shows(view, FAILURE) and "shown earlier" not in view


PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-{}+{}*** End Patch\n"


@pytest.mark.parametrize(
    "change",
    [
        edit("rate + 102", "rate * 7"),
        edit("rate + 102", "rate * 7", "/repo/a.py"),
        write(OTHER),
        (
            "apply_patch",
            {"input": PATCH.format(window(FILE, 13, 13), window(OTHER, 13, 13))},
            "Done.",
        ),
        shell("sed -i 's/rate + 102/rate * 7/' a.py", ""),
        shell("sed -i '13d' ./a.py", ""),
        shell(f"cd . && cat > a.py <<'EOF'\n{OTHER}EOF", ""),
        shell("grep -n 'rate \\* 7' a.py", f"13:{window(OTHER, 13, 13)}"),
        shell("cat a.py", OTHER),
    ],
    ids=lambda step: str(step[1])[:40],
)
@pytest.mark.parametrize(
    "first", [write(FILE), read(FILE), shell("cat a.py", FILE)], ids=lambda s: s[0]
)
@pytest.mark.parametrize(
    "again", [read(FILE, limit=99), shell("cat ./a.py", FILE)], ids=lambda s: s[0]
)
def test_a_line_that_changes_back_shows(first, change, again):
    assert "rate + 102" in views(first, change, shell("git stash", ""), again)[-1]


def test_a_file_that_comes_to_equal_another_shows_its_change():
    view = views(read(FILE, "dev.py"), read(OTHER, "prod.py"), read(FILE, "prod.py"))[-1]
    assert "rate + 102" in view


def test_another_source_is_named():
    assert "(as in dev.py:15-36)" in views(read(FILE, "dev.py"), read(OTHER, "prod.py"))[-1]


def test_lines_lost_from_either_end_leave_a_sign():
    start = views(read(FILE), read(window(FILE, 3, 36)))[-1]
    assert window(FILE, 3, 3) in start and "at 4-" in start
    end = views(read(FILE), read(window(FILE, 1, 33)))[-1]
    assert window(FILE, 33, 33) in end and "ends sooner than before" in end


def test_like_code_elsewhere_in_the_file_has_not_moved():
    twice = FILE + FILE
    assert " at " not in views(ranged(twice, 1, 30), ranged(twice, 37, 66))[-1]


def test_the_changed_lines_of_a_diff_always_show():
    added = "".join(f"+{line}\n" for line in window(FILE, 1, 17).splitlines())
    diff = f"--- a/a.py\n+++ b/a.py\n@@ -1 +1,17 @@\n-pass\n{added}"
    assert all(
        added in view for view in views(shell("git diff", diff), shell("git diff HEAD", diff))
    )


def test_json_that_was_respelled_is_not_called_shown():
    text = json.dumps([{"id": n, "name": f"item number {n}"} for n in range(30)], indent=2) + "\n"
    first, second = views(
        shell("cat a.json | jq .", text), shell("sed -n 1,40p a.json", window(text, 1, 40))
    )
    assert len(first) < len(text) / 2 and shows(second, window(text, 1, 40))


@pytest.mark.parametrize(
    "compaction",
    [
        {"role": "assistant", "content": [{"type": "compaction", "content": "A summary."}]},
        {"type": "compaction", "encrypted_content": "opaque"},
    ],
)
def test_nothing_refers_across_a_compaction(distiller, compaction):
    messages = chat(read(FILE), read(FILE, limit=99))
    assert "as shown earlier" in validated(distiller, messages)[-1]["content"]
    assert shows(
        validated(distiller, [*messages[:3], compaction, *messages[3:]])[-1]["content"], FILE
    )


def test_arguments_that_were_cleared_in_place_are_no_source(distiller):
    use = {"type": "tool_use", "id": "w", "name": "Write", "input": write(FILE)[1]}
    result = {"type": "tool_result", "tool_use_id": "w", "content": "Written."}
    messages = [{"role": "assistant", "content": [use]}, {"role": "user", "content": [result]}]
    distiller.digest_messages(messages)
    use["input"]["content"] = "[cleared]"
    assert shows(validated(distiller, messages + chat(read(FILE)))[-1]["content"], FILE)


def test_a_kept_reference_is_digested_afresh_once_its_source_is_dropped(distiller):
    sent = distiller.digest_messages(chat(read(FILE), read(FILE, limit=99)))
    assert shows(distiller.digest_messages([sent[0], *sent[3:]])[-1]["content"], FILE)


def test_a_list_refers_only_to_itself(distiller):
    conversation, (tool, arguments, text) = distiller.conversation(), read(FILE)
    conversation.digest(text, tool=tool, arguments=arguments)
    assert shows(conversation.digest_messages(chat(read(FILE)))[-1]["content"], FILE)


def test_references_can_be_turned_off():
    assert shows(views(read(FILE), read(FILE, limit=99), references=False)[-1], FILE)


def test_a_short_folder_never_follows_another_path():
    folder = "/srv/a/rather/long/folder/of/backups/for/each/day/"
    lines = [f"rm {folder}{n}.csv\n" for n in range(12)]
    lines.insert(4, "rm backups/old/3.csv\n")
    [view] = views(shell("./clean", "".join(lines)))
    assert "\u2026/" in view and f"old/3.csv\nrm {folder}4.csv" in view


def test_parallel_calls_that_share_an_id_pair_in_order(distiller):
    large = module(120)
    steps = [shell(f"sed -n {a},{a + 699}p a.py", window(large, a, a + 699)) for a in (10, 200)]
    messages = json.loads(json.dumps(chat(*steps)).replace("call_1", "call_0"))
    messages[1]["tool_calls"] += messages.pop(3)["tool_calls"]
    handle = validated(distiller, messages)[2]["content"][8:20]
    assert distiller.expand(handle, lines="11-17") == window(large, 11, 17)


def test_bytes_are_not_lines():
    assert "this result's first" in views(shell("tail -c +500 a.py", module(80)[499:]))[0]


@pytest.mark.parametrize(
    "call", [("Read", {"file_path": "a.tsv"}), ("bash", {"command": "cat ids"})]
)
def test_a_column_of_ids_is_no_gutter(call):
    text = "".join(f"{n}\tthe name of customer {n * 7}\n" for n in range(1, 40))
    assert shows(views((*call, text))[0], text)


def test_a_range_in_ruby_is_no_fold(distiller):
    text = "".join(f"puts (0...5).map {{ |i| i + {n} }}.sum\n" for n in range(30))
    digest = distiller.conversation().digest(
        numbered(text), tool="Read", arguments={"path": "a.rb"}
    )
    assert digest.handle and digest.folds == ()


def test_a_page_after_each_click_gets_its_change():
    page = "".join(f'- link "Product {n} of the shop" [ref=e{n}]\n' for n in range(1000))
    pages = [page.replace(f"Product {n} ", "In the basket ") for n in (400, 500, 600, 700)]
    first, *later = views(*(("browser_snapshot", {}, text) for text in pages))
    assert all("In the basket" in view and len(view) < 1000 for view in later)


def test_a_programs_results_are_untouched_and_unseen(distiller):
    messages = chat(read(FILE, limit=99))
    for caller in ({"type": "program", "caller_id": "p"}, {"type": "code_execution_20250825"}):
        tool, arguments, text = read(FILE)
        call = {"type": "function_call", "call_id": "p", "name": tool, "caller": caller}
        result = {"type": "function_call_output", "call_id": "p", "output": text}
        given = [{**call, "arguments": json.dumps(arguments)}, result, *messages]
        sent = validated(distiller, given)
        assert sent[1] == result and shows(sent[-1]["content"], FILE)


def test_a_hosted_shells_output_is_untouched(distiller):
    call = {"type": "shell_call", "call_id": "1", "action": {"commands": ["cat a.py"]}}
    result = {"type": "shell_call_output", "call_id": "1", "output": [{"stdout": module(60)}]}
    hosted = [{**call, "environment": {"type": "container_reference"}}, result]
    assert distiller.digest_messages(hosted) == hosted
    assert distiller.digest_messages([call, result]) != [call, result]


def test_a_new_field_of_the_policy_orphans_no_record(distiller, monkeypatch):
    @dataclasses.dataclass(frozen=True)
    class Later(distil.Policy):
        patience: int = 3

    messages = chat(read(module(60)))
    sent = distiller.digest_messages(copy.deepcopy(messages))
    monkeypatch.setattr("distil.conversation.seen.decide.LARGE_FILE", 10**9)
    assert distil.Distiller(store=distiller.store, policy=Later()).digest_messages(messages) == sent


def test_a_source_is_named_by_its_own_line_numbers():
    view = views(read(FILE, "dev.py"), read(window(FILE, 10, 36), "prod.py"))[-1]
    assert "...2-27 (as in dev.py:11-36)" in view


def test_a_source_whose_numbers_now_mean_other_lines_is_named_by_its_call():
    steps = shell("cat old/a.py", FILE), read(module(4, "other"), "new/a.py"), read(FILE, "b.py")
    assert "(as in `cat old/a.py`)" in views(*steps)[-1]


def test_a_command_is_named_by_its_words():
    first = shell("cd /srv && python /srv/tools/of/ours/report.py --all", SET_UP + "a\nb\n")
    view = views(first, shell("ls", "a.py"), shell("./again", SET_UP + "c\nd\n"))[-1]
    assert "(as in `python \u2026/report.py --all`)" in view


def test_a_line_that_comes_back_after_a_good_run_shows():
    def health(state):
        rows = [f"the service number {n} answers 200\n" for n in range(40)]
        rows[20] = f"the service number 20 answers {state}\n"
        return "".join(rows)

    steps = (
        shell("probe", health(503)),
        shell("probe -q", health(200)),
        shell("probe -s", health(503)),
    )
    view = views(*steps)[-1]
    assert "20 answers 503" in view and "(as in `probe`)" in view


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_revert_through_a_linked_folder_shows(is_edited):
    change = (
        edit("rate + 102", "rate * 7", "/link/a.py") if is_edited else read(OTHER, "/link/a.py")
    )
    steps = (
        read(FILE, "/repo/a.py"),
        change,
        shell("git stash", ""),
        read(FILE, "/repo/a.py", limit=99),
    )
    assert "rate + 102" in views(*steps)[-1]


@pytest.mark.parametrize(
    "respelled", [FILE.replace("\n", "\r\n"), "\ufeff" + FILE], ids=["CRLF", "BOM"]
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_file_with_other_line_endings_or_a_bom_is_not_called_shown(respelled, order):
    before, after = [FILE, respelled][::order]
    view = views(shell("cat a.py", before), shell("git pull", "ok"), shell("cat ./a.py", after))[-1]
    assert "(as " not in view and "rate + 102" in view


def test_long_commands_that_differ_at_their_ends_are_told_apart():
    def settings(space, text):
        return shell(f"kubectl get configmap shop-settings -o yaml -n {space}", text)

    steps = settings("staging", FILE), settings("live", SET_UP), settings("dev", FILE)
    assert "staging`)" in views(*steps)[-1]


def test_a_file_that_a_command_has_changed_is_not_named_by_its_old_numbers():
    moved = shell("sed -i '1i import os' a.py", "")
    assert "a.py:" not in views(read(FILE), moved, read(f"import os\n\n{FILE}", "b.py"))[-1]
