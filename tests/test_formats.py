import json
import re

import pytest
from samples import CORPUS, checked, output

OUTPUTS = sorted(p.name for p in (CORPUS / "outputs").iterdir() if p.suffix != ".expect")


def in_colour_with_times(text):
    lines = text.removesuffix("\n").split("\n")
    return "".join(f"2026-01-02T03:04:05.{n:06}Z \x1b[31m{x}\x1b[0m\n" for n, x in enumerate(lines))


dressings = pytest.mark.parametrize("dress", [str, in_colour_with_times])


@pytest.mark.parametrize("name", OUTPUTS)
@pytest.mark.parametrize("budget", [32, 150, 600])
def test_every_kind_meets_a_budget(distiller, name, budget):
    digest = checked(distiller, output(name), budget=budget)
    assert digest.tokens_after <= budget


@pytest.mark.parametrize(
    ("name", "kind", "focus"),
    [
        ("server.log", "log", "/stock/8411"),
        ("stock-report.json", "json", "OIL-0030"),
        ("job-events.jsonl", "json", "thumbnail-40"),
        ("routes.csv", "table", "B5,C2"),
        ("grep.txt", "search", "billing.ts"),
        ("find.txt", "listing", "eval.rs"),
        ("git-log-patch.diff", "diff", "backoff"),
        ("runbook.md", "prose", "Choosing a pool size"),
        ("warehouse-guide.html", "html", "reservation"),
    ],
)
def test_kind_is_found_and_focus_is_kept(distiller, name, kind, focus):
    digest = checked(distiller, output(name), budget=300, focus=focus)
    assert digest.kind == kind and focus in digest.text


@dressings
def test_a_passing_test_named_failure_is_no_failure(distiller, dress):
    tests = [f"tests/test_a.py::test_case_{n} PASSED" for n in range(300)]
    tests[150] = "tests/test_a.py::test_handles_failure PASSED"
    chatter = [f"src/module_{n}.py   {n}   0   100%" for n in range(300)]
    log = "\n".join([*tests, "===== 300 passed in 2.1s =====", *chatter]) + "\n"
    view = checked(distiller, dress(log), budget=300).text
    assert "300 passed in" in view and "test_handles_failure" not in view


@dressings
def test_a_rare_line_outranks_routine_ones(distiller, dress):
    lines = [f"served request {n} for shard {n % 7} in {n % 90} ms" for n in range(3000)]
    lines[1500] = "lease for shard 4 moved to the standby"
    digest = checked(distiller, dress("\n".join(lines) + "\n"))
    assert lines[1500] in digest.text and digest.tokens_after < 400
    assert "more like this" in digest.text


@dressings
def test_a_killed_run_shows_where_it_stopped(distiller, dress):
    log = "".join(f"test_case_{n} ... ok\n" for n in range(400)) + "test_big_upload ... Killed\n"
    assert "test_big_upload ... Killed" in checked(distiller, dress(log)).text


@dressings
def test_a_failure_block_stays_whole_but_for_library_frames(distiller, dress):
    library = "".join(
        f'  File "/venv/site-packages/web/{name}.py", line 9, in call\n    return {name}_next()\n'
        for name in ("routing", "auth", "sessions", "errors")
    )
    own = '  File "app/views.py", line 41, in show\n    return orders[key]\nKeyError: 17\n'
    noise = "".join(f"INFO served request {n}\n" for n in range(500))
    log = f"{noise}Traceback (most recent call last):\n{library}{own}{noise}"
    view = checked(distiller, dress(log)).text
    assert own in view and "sessions" not in view


def test_progress_redraws_leave_their_last_state(distiller):
    log = "INFO start\n" * 3 + "".join(f"\rfetching {n}%" for n in range(101)) + "\nINFO done\n"
    view = checked(distiller, log).text
    assert "fetching 100%" in view and "fetching 50%" not in view


def test_the_odd_string_in_an_array_shows(distiller):
    items = [f"user-{n:04}" for n in range(200)]
    items[137] = "DROP TABLE users"
    view = checked(distiller, json.dumps(items), budget=150).text
    assert "DROP TABLE users" in view
    assert "profile of 200 rows" in view


def test_values_keep_their_spelling(distiller):
    record = '{\n  "id": 1234567890123456789N,\n  "price": 1.N0,\n  "note": "a,  1EN"\n}'
    records = [record.replace("N", str(n)) for n in range(9)]
    view = checked(distiller, f"[{','.join(records)}]").text
    assert '\n12345678901234567891,1.10,"a,  1E1"\n' in view
    twice = '{"id": 1, "id": 2, "price": 1e5}'
    assert (
        '{"id":1,"id":2,"price":1e5}' in checked(distiller, f"[{','.join([*records, twice])}]").text
    )


def test_a_table_tells_a_missing_key_from_null(distiller):
    records = [{"id": n, "owner": {"name": "ab"[n % 2]}, "tag": None} for n in range(20)]
    del records[3]["tag"]
    view = checked(distiller, json.dumps(records, indent=2)).text
    assert "rows: id,owner.name,tag\n" in view and '\n2,"a",null\n3,"b",\n' in view


def test_a_fold_inside_one_line_expands_alone(distiller):
    records = [{"id": n, "name": f"item {n}"} for n in range(2000)]
    digest = checked(distiller, json.dumps({"note": "n" * 320, "items": records}), budget=300)
    assert json.loads(distiller.expand(digest.folds[0].handle)) == records


def test_search_lines_are_never_fused(distiller):
    paths = ["C:\\logs\\2024-01-02\\a.py", "C:\\logs\\2024-01-02\\b-3-c.py"]
    lines = [
        f"{path}{mark}{n}{mark}at 10:12:30 {n}"
        for path in paths
        for n, mark in zip(range(10, 22), "-:-" * 4)
    ]
    view = checked(distiller, "\n".join(lines) + "\n").text
    rebuilt, path = [], None
    for line in view.split("\n")[1:-1]:
        if line[0].isdigit():
            rebuilt.append(f"{path}{line[2]}{line}")
        else:
            path = line.removesuffix(":")
    assert rebuilt == lines


def test_past_the_budget_every_file_keeps_a_count(distiller):
    text = "".join(f"src/f{f}.py:{n}:use(item_{n})\n" for f in range(20) for n in range(100))
    view = checked(distiller, text, budget=800).text
    assert all(f"src/f{f}.py:\n" in view for f in range(20))
    assert sum(map(int, re.findall(r"\((\d+) match", view))) + view.count("use(") == 2000


def test_a_huge_listing_falls_to_folder_counts(distiller):
    text = "".join(
        f"top{a}/mid{b}/f{c}.py\n" for a in range(5) for b in range(99) for c in range(9)
    )
    view = checked(distiller, text, budget=300).text
    assert all(f"top{a}/:\n" in view for a in range(5))


def test_a_long_listing_says_each_owner_once(distiller):
    text = "".join(f"-rw-r--r-- 1 dev dev {n:6} Jan  2 03:04 file{n}.py\n" for n in range(30))
    view = checked(distiller, text).text
    assert view.count("dev dev") == 1 and "\n29 file29.py\n" in view


def diff_of(path, lines):
    old, new = (sum(line[0] != mark for line in lines) for mark in "+-")
    head = f"diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -1,{old} +1,{new} @@\n"
    return head + "".join(line + "\n" for line in lines)


def test_lock_files_and_far_context_fold(distiller):
    context = [f" unchanged line number {n}" for n in range(30)]
    text = diff_of("package-lock.json", [f'+  "dep{n}": "1.0",' for n in range(99)])
    text += diff_of("a.sql", [*context, "--- a removed comment", "+SELECT 2;"])
    view = checked(distiller, text).text
    assert "+++ b/package-lock.json" in view and "(+99 -0)" in view
    assert "number 29\n--- a removed comment\n+SELECT 2;" in view and "number 20" not in view


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("title", ["", "Stock report\n\n"])
def test_a_table_keeps_its_header_and_outliers(distiller, delimiter, title):
    rows = [["sku", "state", "units"], *([f"S{n}", "ok", str(n % 50)] for n in range(3000))]
    rows[900][1], rows[2100][2] = "recalled", "99999"
    text = title + "".join(delimiter.join(row) + "\r\n" for row in rows)
    view = checked(distiller, text, budget=250).text
    assert all(delimiter.join(rows[index]) in view for index in (0, 900, 2100))


def test_html_loses_scripts_styles_and_markup(distiller):
    view = checked(distiller, output("warehouse-guide.html")).text
    assert "## Bulk discounts" in view and "<" not in view and "{" not in view


@pytest.mark.parametrize(
    "text",
    ["x" * 500_000, "".join(f"{hex(n**9)}z\n" for n in range(20_000))],
    ids=["line", "lines"],
)
def test_anything_else_that_is_large_keeps_both_ends(distiller, text):
    digest = checked(distiller, text)
    assert digest.tokens_after <= 4000 and digest.folds
    assert text[:3] in digest.text and text[-9:] in digest.text


def amid(routine, failure):
    half = "".join(routine.format(n=n, word=WORDS[n % 7] + WORDS[n // 7 % 7]) for n in range(200))
    return half + failure + half


WORDS = ["Order", "Stock", "Route", "Lock", "Ship", "Tax", "Login"]
BUILDS = {
    "go": amid(
        "=== RUN   Test{word}\n--- PASS: Test{word} (0.{n}s)\n",
        "    a_test.go:9: got 1250\n--- FAIL: TestSum (0s)\n",
    ),
    "make": amid(
        "cc -c -O2 src/{word}{n}.c -o {word}.o\n",
        "src/db.c:3:10: fatal error: got 1250\nmake: *** [db.o] Error 1\n",
    ),
    "maven": amid(
        "[INFO] Tests run: {n}, Failures: 0, Errors: 0 - in {word}Test\n", "Caused by: got 1250\n"
    ),
    "pytest": amid(
        "a.py::test_{word} PASSED\n", "E   AssertionError: should be PASSED [got 1250]\n"
    ),
}


@pytest.mark.parametrize("tool", BUILDS)
def test_one_failure_amid_a_long_run_shows(distiller, tool):
    assert "got 1250" in checked(distiller, BUILDS[tool], budget=400).text


def test_each_error_keeps_its_own_heading(distiller):
    source = "".join(f"    step_{word}(order)\n" for word in WORDS * 4)
    log = "===== FAILURES =====\n" + "".join(
        f"_____ test_{word} _____\n{source}E   {word}Error: no {word}\n" for word in WORDS
    )
    view = checked(distiller, log + "===== 7 failed in 1s =====\n", budget=250).text
    assert re.findall(r"_ test_(\w+) _", view) == re.findall(r"E   (\w+)Error", view) != []


def test_a_diff_count_includes_lines_that_look_like_headers(distiller):
    text = diff_of("yarn.lock", [f"--- old comment number {n}" for n in range(50)])
    assert "(+0 -50)" in checked(distiller, text).text


def test_a_marker_inside_a_line_stands_apart_from_digits(distiller):
    digest = checked(distiller, "7" * 90_000, budget=400)
    assert re.search(r"7 \.\.\.1:\d+-1:\d+ 7", digest.text)


def test_an_exponent_in_html_stays_one(distiller):
    page = "<html><style>" + "p { margin: 0 }" * 50 + "</style><p>10<sup>6</sup> units</p></html>"
    assert "10^6 units" in checked(distiller, page).text
