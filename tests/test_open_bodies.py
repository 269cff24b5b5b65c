"""Which parts of a file a conversation shows."""

import re

import pytest
from samples import module, numbered, ranged, shell, shows, views, window

LARGE = module(60)  # `step_N` is on lines 1 + 9N to 8 + 9N
READ = "Read", {"file_path": "/repo/src/a.py"}, numbered(LARGE)


def opened(view, count=60):
    return [n for n in range(count) if f"step_{n}_4 = " in view]


def test_a_file_of_under_6000_tokens_goes_whole():
    assert shows(views(shell("cat a.py", module(45)))[0], module(45))
    assert opened(views(shell("cat a.py", module(55)))[0]) == []


def test_a_chosen_range_of_470_lines_is_shown():
    assert shows(views(ranged(LARGE, 10, 479))[0], window(LARGE, 10, 479).strip())


LINE = window(LARGE, 65, 65)
LEADS = {
    "search": shell("grep -rn ' 700$' .", f"./src/a.py:65:{LINE}"),
    "search of one file": shell("grep -n ' 700$' src/a.py", f"65:{LINE}"),
    "search without numbers": shell("grep -r ' 700$' .", f"src/a.py:{LINE}"),
    "search before a shift": shell("grep -rn ' 700$' .", f"./src/a.py:12:{LINE}"),
    "python frame": shell("make", '  File "/usr/app/src/a.py", line 65, in f\nKeyError: 1\n'),
    "other frame": shell("make", "    at f (/repo/src/a.py:65:12)\n"),
    "shell frame": shell("make", "src/a.py: line 65: no such command\n"),
    "end of a long log": shell("make", "compiling\n" * 5000 + "  at f (src/a.py:65:1)\n"),
    "search with headings": shell("rg -n --heading ' 700$'", f"src/a.py\n65:{LINE}"),
    "diff": shell("git diff", f"--- a/src/a.py\n+++ b/src/a.py\n@@ -65 +65 @@\n-x\n+{LINE}"),
    "edit": ("Edit", {"file_path": "src/a.py", "old_string": "x", "new_string": LINE}, "Done."),
}


@pytest.mark.parametrize("lead", LEADS)
def test_a_function_that_a_recent_result_points_into_stays_open(lead):
    assert opened(views(LEADS[lead], READ)[1]) == [7]


def test_a_lead_into_another_file_or_long_ago_opens_nothing():
    elsewhere = shell("make", '  File "/repo/tests/a.py", line 65, in f\n')
    assert opened(views(elsewhere, READ)[-1]) == []
    later = [shell(f"sleep {n}", "ok") for n in range(8)]
    assert opened(views(LEADS["search"], *later, READ)[-1]) == []


def test_short_helpers_of_an_open_function_stay_open():
    text = LARGE + module(1, "long", 40)
    text = text.replace("order.price * rate + 700", "step_20(order, long_0(order, rate))")
    view = views(shell("cat a.py", text), task="Fix `step_7`.")[0]
    assert opened(view) == [7, 20] and "long_0_4" not in view


def test_a_budget_goes_to_the_latest_leads_first():
    def frames(numbers):
        return shell("make", "".join(f"  at f (a.py:{3 + 9 * n}:1)\n" for n in numbers))

    steps = frames(range(30)), frames([50, 55]), shell("cat a.py", LARGE)
    found = opened(views(*steps, budgets={"code": 2500})[-1])
    assert {50, 55} < set(found) and 4 < len(found) < 20


def test_of_a_very_long_function_only_the_part_around_a_lead_opens():
    steps = shell("make", "  at f (a.py:200:1)\n"), shell("cat a.py", module(1, lines=400))
    view = views(*steps)[-1]
    assert "step_0_198 = " in view and "step_0_100 = " not in view


def test_a_file_that_a_short_question_is_about_goes_whole():
    read = "Read", {"file_path": "src/a.py"}, module(60)
    assert views(read, task="What does a.py cache?") == [module(60)]
    assert "skeleton" in views(read, task="What does data.py cache?")[0]


def test_a_question_opens_the_functions_that_it_describes_and_the_calls_that_it_quotes():
    uses = "".join(module(1, f"use{n}").replace("rate + 3", "show.format(3)") for n in range(20))
    text = module(50) + module(1, "normalize_host") + uses
    [view] = views(shell("cat a.py", text), task="Why does normalising fail? Drop `.format(x)`.")
    assert "normalize_host_0_3 = " in view and view.count(".format(") == 20
    assert "step_3_1" not in view


def test_a_short_table_stays_and_a_marker_is_no_deeper_than_what_it_hides():
    table = "CLOSERS = (\n    'ORDER BY', 'GROUP BY', 'LIMIT', 'UNION',\n    'EXCEPT', 'INTO')\n"
    branch = "def f(a):\n    if a:\n        log(zebra)\n        go(a)\n" + "    go(a, 1, 2)\n" * 20
    [view] = views(shell("cat a.py", table + branch + module(50)), task="Where is the zebra?")
    assert "'EXCEPT'" in view and "        log(zebra)\n    ...7-27\n" in view


def test_a_word_in_a_comment_brings_all_of_the_comment():
    comment = "    # Never skip this,\n    # or the zebra\n    # gets out.\n"
    text = module(50).replace("    step_9_3 =", f"{comment}    step_9_3 =")
    assert comment in views(shell("cat a.py", text), task="Where is the zebra?")[0]


def test_a_comment_in_a_body_brings_the_statements_that_it_describes():
    text = module(60).replace("    step_9_3 =", "    # Feed the zebra first.\n    step_9_3 =")
    view = views(shell("cat a.py", text), task="Where is the zebra?")[0]
    assert "first.\n    step_9_3 = " in view and "step_9_1 = " not in view


def test_a_traceback_outranks_the_words_of_the_question():
    text = LARGE + "".join(module(1, f"shipping_{word}") for word in ("cost", "rate", "zone"))
    read = shell("cat /repo/src/a.py", text)
    assert "shipping_cost_0_4 = " in views(read, task="Why is shipping wrong?")[0]
    view = views(LEADS["python frame"], read, task="Why is shipping wrong?")[-1]
    assert opened(view) == [7] and "shipping_cost_0_4" not in view


def test_a_thinned_gutter_numbers_the_functions_of_c_and_not_their_variables():
    body = "{\n    struct point here;\n    struct point *next = here.next;\n    return 1;\n}\n"
    text = "".join(f"static int\nmove_{n}(struct point *from, int by)\n{body}" for n in range(9))
    [view] = views(("Read", {"file_path": "a.c"}, numbered(text)))
    assert all(f"\n{2 + 7 * n}|move_{n}(" in view for n in range(9))
    assert all(int(n) % 10 == 0 for n in re.findall(r"(\d+)\|    struct", view))
