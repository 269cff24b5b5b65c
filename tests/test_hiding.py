"""What stays visible in a conversation, for each structure that output can have."""

import base64
import json
import random
import re

import pytest
from samples import chat, checked, module, needs_grammars, numbered, shell, shows, views

import distil

NAMES = [
    a + b
    for a in ("red", "blue", "grey", "gold", "teal")
    for b in "oak elm fir yew ash box".split()
]


def view_of(command, text, task="Have a look.", **policy):
    return views(shell(command, text), task=task, **policy)[0]


def read(path, text):
    return views(("Read", {"file_path": path}, numbered(text)))[0]


def pod(n, phase="Running"):
    containers = [
        {"image": f"shop:{n}", "env": [{"name": f"V{k}", "value": "x"} for k in range(9)]}
    ]
    return {
        "kind": "Pod",
        "metadata": {"labels": {"tier": "web"}, "name": f"web-{n}"},
        "spec": {"containers": containers},
        "status": {"phase": phase},
    }


def as_yaml(n, phase):
    env = "".join(f"      - name: V{k}\n        value: x\n" for k in range(9))
    return (
        f"- kind: Pod\n  metadata:\n    name: web-{n}\n  spec:\n"
        f"    env:\n{env}  status:\n    phase: {phase}\n"
    )


PHASES = ["Evicted" if n == 137 else "Running" for n in range(300)]
PODS = {
    "json": json.dumps({"items": list(map(pod, range(300), PHASES))}, indent=2),
    "one line": json.dumps(list(map(pod, range(300), PHASES))),
    "yaml": "items:\n" + "".join(map(as_yaml, range(300), PHASES)),
    "xml": "<pods>\n"
    + "".join(
        f"  <pod>\n    <name>web-{n}</name>\n    <node>n{n % 5}</node>\n"
        f"    <phase>{phase}</phase>\n  </pod>\n"
        for n, phase in enumerate(PHASES)
    )
    + "</pods>\n",
    "aligned": "NAME       READY   STATUS    RESTARTS     AGE\n"
    + "".join(
        f"web-{n:<7}1/1     {phase:10}3 (2d ago)   {n % 9}d\n"
        for n, phase in enumerate(PHASES + PHASES[:99] * 9)
    ),
    "boxed": "| name | status | cpu |\n|---|---|---|\n"
    + "".join(
        f"| web-{n} | {phase} | {n % 70} |\n" for n, phase in enumerate(PHASES + PHASES[:99] * 9)
    ),
    "tuples": repr(
        [(f"web-{n}", phase, n % 70) for n, phase in enumerate(PHASES + PHASES[:99] * 9)]
    ),
    "tsv": 'name\tstatus\tnote\nweb-0\tRunning\t"5 inches\n'
    + "".join(f"web-{n}\t{phase}\tok\n" for n, phase in enumerate(PHASES + PHASES[:99] * 12)),
}


@pytest.mark.parametrize("form", PODS)
def test_the_odd_record_shows_under_its_own_name(form):
    view = view_of("./pods", PODS[form])
    assert len(view) < len(PODS[form]) / 2
    assert re.findall(r"web-\d+", view[: view.rindex("Evicted")])[-1] == "web-137"


@pytest.mark.parametrize("form", PODS)
def test_the_record_that_the_user_asked_about_shows(form):
    assert re.search(r"web-222\b", view_of("./pods", PODS[form], task="Where does web-222 run?"))


ORDERS = json.dumps(
    [{"id": n, "state": "void" if n == 700 else "paid"} for n in range(3000)], indent=1
)
WRAPPINGS = {
    "in a string": json.dumps({"status": 200, "body": ORDERS}),
    "twice": json.dumps({"any": json.dumps({"key": ORDERS})}),
    "in a repr": f"Reply(parts=[Text(value={ORDERS!r})], ok=True)",
    "below headers": f"HTTP/2 200\r\ncontent-type: application/json\r\n\r\n{ORDERS}\n",
    "in a fence": f"Here you are:\n```json\n{ORDERS}\n```\n",
    "cut off": ORDERS[:-5000],
    "cut off in a string": json.dumps({"body": ORDERS})[:-5000],
    "after a prompt": f"me@box:~$ pwd\n/home/me\nme@box:~$ ./orders\n{ORDERS}\n",
}


@pytest.mark.parametrize("form", WRAPPINGS)
def test_json_is_a_table_however_it_is_wrapped(form, distiller):
    assert '\n700,"void"\n' in view_of("./orders", WRAPPINGS[form])
    checked(distiller, WRAPPINGS[form], budget=300)


def test_a_log_under_any_key_is_a_log():
    log = "".join(f"INFO served {n}\n" for n in range(3000)).replace(
        "INFO served 1500", "ERROR disk full"
    )
    assert "\nERROR disk full\n" in view_of("./job", json.dumps({"job": 7, "transcript": log}))


def test_an_object_of_like_objects_is_a_table_and_constants_are_said_once():
    versions = {f"1.{n}.0": {"licence": "Apache-2.0", "size": n} for n in range(40)}
    view = view_of("./versions", json.dumps(versions, indent=2))
    assert 'each with licence="Apache-2.0": key,size\n"1.0.0",0\n' in view


def test_every_record_shows_its_head_before_any_its_body():
    issues = [
        {"title": f"Bug {name}", "body": f"It fails in {name}. " * 400} for name in NAMES[:12]
    ]
    assert all(f"Bug {name}" in view_of("./issues", json.dumps(issues)) for name in NAMES[:12])


def test_an_encoded_image_and_a_second_copy_fold():
    image = base64.b64encode(random.Random(0).randbytes(3000)).decode()
    result = {"rows": list(range(300))}
    view = view_of("./tool", json.dumps({"image": image, "text": result, "structured": result}))
    assert "(base64)" in view and "(same as .text)" in view and len(view) < 1500


def test_a_search_of_json_gives_each_matchs_path(distiller):
    text = json.dumps({"web": pod(1), "jobs": {"nightly": pod(2, "Evicted")}}, indent=2)
    found = distiller.expand(distiller.digest(text).handle, grep="Evicted")
    assert "\nat .jobs.nightly.status.phase\n" in found


def test_a_finding_stays_under_its_own_file_and_every_file_shows():
    text = "".join(
        f"\nsrc/{name}.js\n"
        + "".join(f"  {k}:1  warning  '{name}{k}' is unused  no-unused\n" for k in range(40))
        for name in NAMES
    )
    view, heading = view_of("./lint", text), None
    assert all(f"src/{name}.js" in view for name in NAMES)
    for line in view.split("\n"):
        heading = line[4:-3] if line.startswith("src/") else heading
        assert "  warning  " not in line or f"'{heading}" in line


def test_findings_one_a_line_keep_every_file_and_say_their_total():
    text = "".join(
        f"{name}.py:{k}: error: No attribute {name}_{k}  [attr]\n"
        for name in NAMES
        for k in range(40)
    )
    view = view_of("./check", text)
    assert all(f"{name}.py" in view for name in NAMES) and re.search(r"\d+ of 1200 findings", view)


@pytest.mark.parametrize("line", ["HEAD:{0}.py:{1}:", "{0}.py:{1}:"])
def test_searches_keep_a_count_for_every_file(line):
    text = "".join(
        f"src/{line.format(name, k)}use({k})\n".replace("src/HEAD:", "HEAD:src/")
        for name in NAMES[:9]
        for k in range(200)
    )
    view = view_of("./find", text)
    assert all(f"{name}.py" in view for name in NAMES[:9]) and "of 1800 matches" in view


def test_commits_keep_their_hashes_and_subjects():
    body = "".join(
        f"    {name} is why, at some length, and then some more.\n" for name in NAMES[:9]
    )
    text = "".join(
        f"commit {n:040x}\nAuthor: A <a@example.test>\n"
        f"Date:   May {n % 28}\n\n    Mend {name}\n\n{body}\n"
        for n, name in enumerate(NAMES * 2, 1 << 150)
    )
    view = view_of("git log", text)
    assert len(view) < len(text) / 3 and view.count("commit ") == view.count("Mend ") >= 30


def diff(name, changes):
    lines = "".join(
        f" context {k}\n-old {name} {k}\n+new {name} {k}\n" + " same\n" * 8 for k in range(changes)
    )
    header = f"diff --git a/{name} b/{name}\nindex 1..2 100644\n--- a/{name}\n+++ b/{name}\n"
    return f"{header}@@ -1,{changes * 10} +1,{changes * 10} @@\n{lines}"


def test_a_diff_goes_whole_and_then_by_whole_changes():
    whole = view_of("git diff", "".join(diff(name, 9) for name in NAMES))
    assert (
        whole.count("\n-old") == 270 and "diff --git" not in whole and "\n+++ b/redoak\n" in whole
    )
    cut = view_of("git diff", "".join(diff(name, 90) for name in NAMES))
    assert re.findall(r"\n-old (.*)", cut) == re.findall(r"\n\+new (.*)", cut) != []
    assert all(f"-old {name} 0" in cut for name in NAMES)


@pytest.mark.parametrize(
    "hunk",
    [
        "@@ -1,3 +1,3 @@\nabove\nthe [-old-]{+new+} word\nbelow\n",
        "@@@ -1,2 -1,2 +1,2 @@@\n  above\n -the old word\n++the new word\n",
    ],
    ids=["words", "merge"],
)
def test_other_diffs_keep_their_changes(distiller, hunk):
    text = "".join(f"diff --git a/{n} b/{n}\n--- a/{n}\n+++ b/{n}\n{hunk}" for n in NAMES)
    assert checked(distiller, text).text.count("new") == len(NAMES)


def test_a_fold_of_a_log_says_what_it_hides_and_lines_keep_their_time():
    lines = [
        f"2026-03-02 09:{n // 100:02}:{n % 60:02} "
        f"{'ERROR pool is empty' if 900 < n < 1200 else 'INFO served'} {n}\n"
        for n in range(3000)
    ]
    view = view_of("./logs", "".join(lines))
    assert re.search(r"ERROR pool is empty \d+\n.*\(\d+ more like this; 09:09-09:11\)", view)
    assert "09:09:01 ERROR" in view and "09:12:00 INFO" in view


def test_a_rare_number_in_an_access_log_shows():
    lines = [
        f"10.0.0.{n % 9} [02/Mar/2026:09:00:{n % 60:02}] "
        f'"GET /item/{n}" {503 if n == 777 else 200} 51\n'
        for n in range(2000)
    ]
    assert lines[777] in view_of("./logs", "".join(lines))


def test_lines_in_other_scripts_are_not_all_alike():
    lines = [
        f"09:00:{n % 60:02} \u0437\u0430\u043f\u0440\u043e\u0441 "
        f"\u0433\u043e\u0442\u043e\u0432 {n}\n"
        for n in range(2000)
    ]
    lines[900] = "09:00:00 \u0434\u0438\u0441\u043a \u043f\u043e\u043b\u043e\u043d 900\n"
    assert lines[900][9:] in view_of("./logs", "".join(lines))


def test_a_log_that_echoes_a_script_is_no_code(distiller):
    logged = "".join(f"[INFO] Building {name}\n" for name in NAMES * 3)
    assert distiller.digest(logged + module(20) + logged + "Finished: FAILURE\n").kind == "log"


def test_passes_and_a_preamble_fold_unless_nothing_may_be_hidden():
    text = (
        "===== test session starts =====\n"
        + "plugins: anyio-4.1, hypothesis-6.1, xdist-3.8, cov-7\n" * 6
    )
    text += "collected 23 items\n" + "".join(f"a.py::test_{n} PASSED\n" for n in NAMES[:22])
    text += "a.py::test_sum FAILED\nE   assert 1 == 2\n===== 1 failed, 22 passed in 1s =====\n"
    view = view_of("pytest -v", text)
    assert "(set-up)" in view and "(22 ok)" in view and "E   assert 1 == 2" in view
    assert view_of("pytest -v", text, hide_nothing=True) == text


def test_text_with_no_proven_structure_goes_whole():
    chance = random.Random(0)
    text = "".join(
        " ".join(chance.choices(NAMES, k=chance.randrange(1, 12))).upper() + "\n"
        for _ in range(600)
    )
    assert view_of("./ocr", text) == text


def test_a_result_within_twice_its_budget_goes_whole_unless_the_user_set_it():
    text = "".join(
        f"src/{name}.py:{k}:    total = combine(total, {k})\n" for name in NAMES for k in range(4)
    )
    assert view_of("grep -rn total src", text).count("combine") == 120
    assert view_of("grep -rn total src", text, budgets={"search": 1200}).count("combine") < 120


@pytest.mark.parametrize(
    "path", ["AGENTS.md", ".cursor/rules/style.mdc", ".claude/skills/a/SKILL.md"]
)
def test_instructions_are_never_cut(path):
    text = "".join(
        f"## {name}\n\n" + f"- Never touch {name} on a Friday, whatever the reason.\n" * 40
        for name in NAMES
    )
    assert read(path, text).count("Friday") == 1200


def test_a_json_file_keeps_its_spelling():
    settings = {name: {f"{name}_{k}": {"limit": k} for k in range(30)} for name in NAMES}
    view = read("settings.json", json.dumps(settings, indent=2))
    assert '"redoak": {' in view and "..." in view and "table of" not in view
    records = json.dumps(list(map(pod, range(9))), indent=2)
    assert "table of" not in read("pods.json", records)


def test_a_large_file_of_records_is_a_profile():
    assert re.search(r'"web-137".*"Evicted"', read("pods.json", PODS["json"]))


def test_a_range_of_data_is_shown():
    text = numbered(PODS["yaml"][:30_000])
    assert "..." not in views(("Read", {"file_path": "a.yaml", "limit": 2000}, text))[0]


def test_a_notebook_shows_its_sources_and_errors_before_its_outputs():
    image = {"data": {"image/png": "QUJD" * 5000}}
    error = {"traceback": ["frame"] * 300, "ename": "KeyError", "evalue": "'qty'"}
    cells = [
        {"cell_type": "code", "outputs": [image], "source": [f"plot_{name}()"]} for name in NAMES
    ]
    cells[9]["outputs"] = [error]
    view = read("study.ipynb", json.dumps({"cells": cells}, indent=1))
    assert (
        all(f"plot_{name}()" in view for name in NAMES)
        and "KeyError" in view
        and len(view) < 25_000
    )


def test_a_page_keeps_its_links_and_inputs(distiller):
    form = (
        '<form action="/pay"><input class="wide" name="card" '
        'type="text"><button id="go">Pay</button></form>'
    )
    page = (
        f"<html><style>{'p{margin:0}' * 99}</style><p>See "
        f'<a class="x" href="/terms">terms</a>.</p>{form}'
    )
    view = checked(distiller, page).text
    assert shows(
        view,
        '[terms](/terms)\n[input name="card" type="text"]\n[button id="go"] Pay\naction="/pay"',
    )


@needs_grammars
@pytest.mark.parametrize("path", ["index.html", "Cart.svelte", "Cart.vue"])
def test_a_page_that_is_read_is_source_whose_scripts_fold(path):
    body = "  total = combine(total, lookup('some padding'))\n" * 24
    script = "".join(f"function save_{name}() {{\n{body}}}\n" for name in NAMES)
    view = read(path, f'<form id="f" class="wide">\n<script>\n{script}</script>\n')
    assert '<form id="f" class="wide">' in view and "save_tealbox" in view and "padding" not in view


SNAPSHOT = "- main [ref=e1]:\n" + "".join(
    f'  - generic [ref=e{n}0]:\n    - link "Item {n}" [ref=e{n}1] [cursor=pointer]:\n'
    f'      - text: "Item {n}"\n'
    f"    - paragraph [ref=e{n}2]: About item {n}, which is very good indeed\n"
    + '    - textbox "Coupon" [ref=e7]\n'
    * (n == 250)
    for n in range(1, 500)
)


def test_a_snapshot_loses_what_is_redundant_before_anything_else():
    view = views(("browser_snapshot", {}, SNAPSHOT[: SNAPSHOT.index("  - generic [ref=e70")]))[0]
    assert '- main [ref=e1]:\n  - link "Item 1" [ref=e11]:\n  - paragraph [ref=e12]: About' in view
    assert view.count("link") == 6 and "generic" not in view


def test_a_snapshot_past_its_budget_keeps_its_rare_controls():
    view = views(("browser_snapshot", {}, SNAPSHOT))[0]
    assert ",Coupon,e7\n" in view and len(view) < len(SNAPSHOT) / 4


def test_a_harness_notice_and_the_legend_are_given_once():
    notice = (
        "Review the changes and make sure they are as expected. Edit the file again if necessary.\n"
    )
    steps = [
        ("view", {"path": f"{name}.py"}, numbered(module(60, name)) + notice) for name in NAMES[:2]
    ]
    first, second = views(*steps)
    assert notice in first and "folded lines" in first
    assert "Review" not in second and "folded lines" not in second and "usual notice cut" in second
    assert all(notice in view for view in views(*steps, references=False))


def test_an_expansion_has_no_padding(distiller):
    sent = distiller.digest_messages(chat(("Read", {"file_path": "a.py"}, numbered(module(60)))))
    answer = distiller.call_tool("expand", {"handle": sent[2]["content"][8:20], "lines": "2-3"})
    assert "\n2\t    step_0_0" in answer


def test_a_question_about_code_keeps_the_comment_that_answers_it():
    source = module(60).replace(
        "def step_30", "# Kept for the legacy\n# importer, which needs cents.\ndef step_30"
    )
    view = views(("Read", {"file_path": "a.py"}, numbered(source)), task="Who needs the importer?")[
        0
    ]
    assert "# Kept for the legacy\n" in view and "skeleton" in view


@needs_grammars
def test_comments_that_are_code_and_a_configurations_keys_stay(distiller):
    body = "\ttotal = combine(total, lookup(1))\n" * 9
    go = (
        "//go:build linux\n\npackage a\n\n//go:embed static\nvar files embed.FS\n"
        + f"func step() {{\n{body}}}\n" * 9
    )
    assert shows(checked(distiller, go, path="a.go").text, "//go:build linux\n//go:embed static")
    rules = "".join(f"  rule{n}: {{ level: {n} }},\n" for n in range(99))
    assert "rule98" in checked(distiller, f"module.exports = {{\n{rules}}};\n", path="a.js").text


def test_one_very_long_sum_does_not_cost_the_skeleton(distiller):
    assert (
        "skeleton" in distiller.digest(module(99) + "s = " + "+".join("1" * 3000), path="a.py").text
    )


def test_the_one_line_that_lacks_what_its_neighbours_say_shows():
    def change(name):
        verb = "destroyed" if name == "tealfir2" else "updated in-place"
        body = "".join(f'      tag{k} = "{name}"\n' for k in range(8))
        return f"  # host.{name} will be {verb}\n  resource {name} {{\n{body}  }}\n\n"

    text = "".join(change(f"{name}{n}") for name in NAMES for n in range(4))
    view = view_of("plan", text)
    assert "tealfir2 will be destroyed" in view and len(view) < len(text) / 2


def test_an_aligned_table_may_have_empty_cells():
    def row(n):
        state = "Exited (137) an hour ago" if n == 211 else "Up 3 days"
        return f"{n:<6}{'shop:1.0':<12}{state:<28}{'80/tcp' * (n % 3 > 0):<10}{NAMES[n % 30]}\n"

    text = f"{'ID':<6}{'IMAGE':<12}{'STATUS':<28}{'PORTS':<10}NAME\n" + "".join(
        map(row, range(900))
    )
    view = view_of("containers", text)
    assert (
        "211|shop:1.0|Exited (137) an hour ago|80/tcp|redelm\n" in view
        and len(view) < len(text) / 4
    )


def test_one_error_in_many_files_names_each_file():
    block = (
        "error[E0308]: mismatched types\n  --> src/{}.rs:{}:5\n   |\n   |  let x: u32 = f();\n\n"
    )
    text = "".join(block.format(name, line) for name in NAMES[:15] for line in range(11, 19))
    view = view_of("make", text + "error: could not compile `shop`\n")
    assert all(f"src/{name}.rs" in view for name in NAMES[:15])


def test_a_title_that_only_stands_alone_is_a_heading():
    body = "It was a long day, and the road went on past the hills. " * 60
    text = "".join(f"Chapter {n}\n\n{body}\n\n" for n in range(30))
    view = view_of("show book", text)
    assert all(f"Chapter {n}\n" in view for n in range(30)) and len(view) < len(text) / 3


CARDS = "<html><body>{}</body></html>".format(
    "".join(
        f'<div><h3>Item {n}</h3><p>{"Fine goods. " * 12}</p><a href="/p/{n}">More</a></div>'
        for n in range(600)
    )
)


@pytest.mark.parametrize(
    "text",
    [CARDS, f"HTTP/1.1 200 OK\nServer: shop\n\n{CARDS}\n", json.dumps({"data": {"page": CARDS}})],
    ids=["bare", "below headers", "in a string"],
)
def test_a_page_of_many_entries_shows_the_first_with_their_links(text):
    assert "[More](/p/3)" in view_of("fetch", text)


def test_a_key_that_one_record_alone_has_shows():
    def service(n):
        return f"  {NAMES[n % 30]}{n}:\n    image: shop:{n}\n    restart: always\n    user: app\n"

    text = "services:\n" + "".join(
        service(n) + "    privileged: true\n" * (n == 400) for n in range(700)
    )
    assert "privileged: true" in view_of("config", text)


def test_keys_aligned_on_the_right_are_not_nested():
    def row(n):
        command = "Query" if n == 140 else "Sleep"
        return (
            f"{'*' * 20} {n}. row {'*' * 20}\n     Id: {n}\n"
            f"   User: app\nCommand: {command}\n   Time: 3\n"
        )

    assert "\n140,Query\n" in view_of("processes", "".join(map(row, range(400))))


def test_a_bare_tag_comes_with_what_tells_it_apart():
    entry = (
        "  <part>\n    <group>shop</group>\n"
        "    <code>p{}</code>\n    <scope>all</scope>\n  </part>\n"
    )
    view = view_of("parts", "<parts>\n" + "".join(map(entry.format, range(600))) + "</parts>\n")
    assert "<code>p20</code>" in view and view.count("<code>") >= view.count("<part>") - 1


def test_a_rare_rule_shows_among_common_findings():
    def finding(n):
        rule = "F821 Undefined name `totl`" if n == 333 else f"E501 Line too long ({90 + n % 9})"
        return f"src/{NAMES[n // 40]}.py:{n % 40 + 1}:89: {rule}\n"

    view = view_of("lint", "".join(map(finding, range(1200))))
    assert "totl" in view and "findings at lines" in view


def test_a_file_with_another_owner_shows():
    def row(n):
        return (
            f"-rw-r--r-- 1 {'root' if n == 300 else 'app '} "
            f"app {4000 + n} May  1 10:00 {n:x}z.dat\n"
        )

    view = view_of("ls -l", "".join(map(row, range(700))))
    assert "root" in view and "lines)" in view


def test_a_tally_tells_skips_from_passes():
    def test(n):
        return f"=== RUN   Test{n}\n--- {'SKIP' if 50 <= n < 80 else 'PASS'}: Test{n} (0.00s)\n"

    assert "(70 ok, 30 skipped)" in view_of("go test -v", "".join(map(test, range(100))) + "done\n")


def test_a_slow_request_and_a_silence_show():
    def line(n):
        clock = f"{10 + n // 600}:{n // 10 % 60:02}:{n % 10 * 6:02}"
        return f"2026-05-01 {clock} INFO request {n} took {9000 if n == 500 else 10 + n % 30}ms\n"

    view = view_of("logs", "".join(line(n) for n in range(1500) if not 800 < n < 1100))
    assert all(part in view for part in ("9000ms", "request 800 ", "request 1100 "))


def test_a_page_says_what_is_struck_out_hidden_or_spanning():
    body = (
        "<p>Until <s>2025</s> 2023</p><table><tr><td rowspan=2>Team</td></tr></table>"
        '<div style="display: none"><div>Declined.</div><p>Try again.</p></div>'
        '<p class="not hidden at all">Paid.</p><p>Now <b hidden>void</b></p>'
    )
    view = view_of("fetch", f"<html><style>{'p{margin:0}' * 99}</style>{body}</html>")
    assert view.split("\n")[1:-1] == [
        "Until ~~2025~~ 2023",
        "[td rowspan=2] Team |",
        "[hidden] Declined.",
        "[hidden] Try again.",
        "Paid.",
        "Now [hidden] void",
    ]


def polled(before, after):
    return views(shell("status", before), shell("status", after))[1]


def pod_rows(states):
    rows = (
        f"web-{n * 7919:<12x}1/1   {states.get(n, 'Running'):<20}{n % 9}d\n" for n in range(600)
    )
    return "NAME            READY STATUS              AGE\n" + "".join(rows)


def test_an_update_says_what_has_gone():
    row = pod_rows({}).splitlines(keepends=True)[401]
    view = polled(pod_rows({}), pod_rows({}).replace(row, ""))
    assert f"# the 1 row that is gone:\n{' '.join(row.split())}\n" in view


def test_an_update_shows_the_odd_row_that_has_not_changed():
    view = polled(pod_rows({20: "BackOff", 400: "Pending"}), pod_rows({20: "BackOff"}))
    assert "BackOff" in view and "[STATUS: Pending \u2192 Running]" in view


def test_a_changed_field_comes_with_the_name_of_its_record():
    def pods(odd):
        return "".join(as_yaml(n, "Evicted" if n == odd else "Running") for n in range(90))

    view = polled(pods(None), pods(70))
    assert re.search('"web-70".*"Running" \u2192 "Evicted"', view) and len(view) < 1200


@pytest.mark.parametrize(
    "entry",
    [
        "dn: {name}\ncn: someone\nuidNumber: {n}\nshell: bash\ngroup: {group}\n\n",
        "Host {name}\nHostName 10.0.0.{n}\nUser {group}\nPort 22\n",
    ],
)
def test_an_odd_value_stays_under_its_own_record(entry):
    entries = [
        entry.format(
            n=n, name=f"{NAMES[n % 30]}{n}", group="one of the admins" if n == 370 else "staff"
        )
        for n in range(700)
    ]
    view = view_of("show", "".join(entries))
    assert entries[370].strip() in view and len(view) < 12_000


def test_each_sort_of_line_shows_and_is_counted_in_any_script():
    good, bad = "\u60c5\u5831", "\u30a8\u30e9\u30fc"

    def line(n):
        said = f"[{bad}] pay {n * 7919:x}" if 600 < n < 800 else f"[{good}] user {NAMES[n % 30]} in"
        return f"2026-03-04 10:{n // 60:02}:{n % 60:02} {said}\n"

    view = view_of("logs", "".join(map(line, range(1500))))
    assert f"[{bad}] pay" in view and re.search(r"\d+ ERROR", view)


def test_a_fold_over_several_days_names_them():
    text = "".join(
        f"2026-03-{1 + n // 200:02} 03:{n % 60:02}:00 INFO synced {n}\n" for n in range(1400)
    )
    assert re.search(r"; 2026-03-01 03:\d\d to 2026-03-07 03:\d\d\)", view_of("logs", text))


def test_the_row_where_a_column_changes_its_form_shows():
    def row(n):
        return (
            f"step {n:5} | loss {'nan' if n >= 600 else 3 + n / 8} | rate 3.0e-04 | {900 + n % 9}\n"
        )

    assert row(600) in view_of("train", "".join(map(row, range(1000))))


def test_a_doc_comment_cut_inside_a_sentence_says_so():
    function = (
        'def f{}():\n    """Safe from any thread\n    only after shutdown."""\n' + "    g(1)\n" * 9
    )
    source = "".join(map(function.format, range(5)))
    digest = distil.Distiller(store=distil.MemoryStore()).digest(source, path="a.py")
    assert '"""Safe from any thread\u2026"""' in digest.text


def test_a_fold_of_records_does_not_read_as_less_than_it_is(distiller):
    note = "A sentence of no interest. " * 40 + "It failed. " + "And so on. " * 40
    shapes = {f"Shape{n}": {"kind": n, "parts": list(range(9)), "note": note} for n in range(200)}
    view = checked(distiller, json.dumps(shapes, indent=2), path="a.json").text
    assert all(first == last for first, last in re.findall(r"\.\.\.(\d+):\d+-(\d+):", view))
    assert "lines: parts)" not in view


def test_totals_of_tests_stay_among_warnings(distiller):
    warning = "warning: unexpected name\n  --> src/lib.rs:{0}:13\n   |\n{0} | #![cfg(a)]\n   |\n\n"
    suite = "running 9 tests\n" + "  a case\n" * 9 + "\ntest result: ok. {} passed; 0 failed\n\n"
    text = "".join([*map(warning.format, range(300)), *map(suite.format, range(5))])
    text += "".join(map(warning.format, range(300, 400)))
    assert checked(distiller, text, budget=1500).text.count("test result") == 5


def test_a_tally_counts_errors_and_not_the_lines_of_their_traces(distiller):
    trace = 'Traceback (most recent call last):\n  File "a.py", line 1\nOSError: too many files\n'
    events = ["INFO served\n"] * 9 + [f"ERROR request failed\n{trace}"]
    log = "".join(f"2026-01-01 10:00:00 {event}" for event in events * 300)
    view = checked(distiller, log).text
    folded = sum(map(int, re.findall(r"(\d+) ERROR[,;)]", view)))
    assert folded + view.count("ERROR request") == 300


@pytest.mark.parametrize("title", ["##[group]job {}", "Step {}/4 : RUN pytest", "==> {}.log <=="])
def test_a_failure_shows_under_the_title_of_its_own_job(distiller, title):
    passes = "".join(f"tests/test_a.py::test_{n} PASSED\n" for n in range(300))
    jobs = [f"{title.format(n)}\ncollected 600 items\n{passes}" for n in range(1, 5)]
    jobs[2] += f"tests/test_a.py::test_limit FAILED\n{passes}"
    above = checked(distiller, "".join(jobs), budget=300).text.partition("test_limit FAILED")[0]
    assert title.format(3) in above and title.format(4) not in above


def test_a_frequent_word_of_the_question_shows_where_its_places_crowd():
    labels = [f"item number {n}" for n in range(5000)]
    labels[3000:3025] = [f"handshake number {n}" for n in range(3000, 3025)]
    text = json.dumps([{"label": label, "order": n} for n, label in enumerate(labels)])
    assert "handshake number 3000" in view_of("./dump", text, task="What of the handshake?")


def test_a_failed_go_test_keeps_its_first_message(distiller):
    passes = "".join(f"=== RUN   Test{n}\n--- PASS: Test{n} (0.00s)\n" for n in range(200))
    dump = "".join(f"    a_test.go:92: flag {n} is set\n" for n in range(60))
    failure = (
        f"=== RUN   TestAll\n    a_test.go:90: one is missing\n{dump}--- FAIL: TestAll (0.00s)\n"
    )
    assert "one is missing" in checked(distiller, passes + failure + passes + "FAIL\n").text
