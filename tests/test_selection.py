"""Owners, repetition and markers: what the selector does for text of any kind."""

import json
import random
import re

import pytest
from samples import checked, shell, shows, views

NAMES = [
    a + b for a in ("red", "grey", "gold", "pink", "tin") for b in "oak elm fir yew ivy box".split()
]


def view_of(command, text, task="Have a look.", **policy):
    return views(shell(command, text), task=task, **policy)[0]


def steps(name):
    return "".join(f"cc -O2 -Wall -c part{n}.c\n" for n in range(25))


SECTIONS = {
    "make": "make[1]: Entering directory '/src/{0}'\n{1}make[1]: Leaving directory '/src/{0}'\n",
    "go": "=== RUN   Test_{0}\n{1}--- PASS: Test_{0} (0.01s)\n",
    "maven": "[INFO] -----------< shop:{0} >-----------\n[INFO] Scanning\n{1}",
    "cargo": "     Running tests/{0}.rs (target/debug/deps/t-1f)\n\nrunning 25 tests\n{1}\n",
    "tox": "{0}: commands[0]> make all\nstarting the run\n{1}",
    "pylint": "************* Module {0}\n{1}",
    "terraform": "  # host.{0} will be updated\n  ~ resource {{\n{1}  }}\n\n",
    "gradle": "> Task :{0}:test\n{1}",
    "submodules": "Entering '{0}'\n{1}",
    "npm": "> {0}@1.0.0 build\n{1}",
    "unknown": "Now on the host {0}\nlogin accepted\n{1}",
}


@pytest.mark.parametrize("prefix", ["", "ci-1  | "])
@pytest.mark.parametrize("tool", SECTIONS)
def test_the_nearest_title_above_a_shown_line_is_its_own(tool, prefix):
    def section(name):
        body = steps(name)
        if name == "pinkfir":
            body = body.replace("cc -O2 -Wall -c part14", "warning: spare is unused in part14")
        indent = "      " * (tool == "terraform")
        return SECTIONS[tool].format(name, re.sub("(?m)^(?=.)", indent, body))

    view = view_of("./all", re.sub("(?m)^(?=.)", prefix, "".join(map(section, NAMES))))
    above = [line for line in view[: view.index("spare")].split("\n") if not line.startswith("...")]
    assert "..." in view and re.findall("|".join(NAMES), "\n".join(above))[-1] == "pinkfir"


def test_among_like_blocks_the_odd_ones_show_under_their_own_heads():
    def thread(n):
        own = {19: "flush_ledger", 33: "rotate_index"}.get(n)
        frames = ["mutex_lock", own] if own else ["cond_wait", "take_job", "worker"]
        calls = "".join(
            f"#{k}  0x7f{n * k:x} in {f} () at pool.c:{k}\n" for k, f in enumerate(frames)
        )
        return f"Thread {n} (LWP {900 + n}):\n{calls}\n"

    view = view_of("./stacks", "".join(map(thread, range(300))))
    for number, function in ((19, "flush_ledger"), (33, "rotate_index")):
        assert re.findall(r"Thread (\d+)", view[: view.index(function)])[-1] == str(number)


INSTALL = "".join(f"Unpacking lib{name} (1.{n}) ...\n" for n, name in enumerate(NAMES * 2))
BUILD = "".join(f"  CC      lib/{name}{n}.o\n" for n, name in enumerate(NAMES * 3))


def test_progress_folds_in_the_output_of_any_command():
    view = view_of("./prepare", f"{INSTALL}the answer is 42\n{INSTALL}")
    assert "(59 more like this)" in view and "the answer is 42" in view and len(view) < 400
    assert view_of("./prepare", INSTALL, hide_nothing=True) == INSTALL


@pytest.mark.parametrize(
    "command", ["make -j8", "cmake --build out", "npm run build", "./build.sh"]
)
def test_a_build_that_passed_keeps_its_warnings_and_its_last_lines(command):
    warning = "lib/tinoak.c:4:9: warning: spare is unused\n    4 |     int spare;\n"
    view = view_of(command, f"{BUILD}{warning}{BUILD}Wrote out/shop.bin\n")
    assert shows(view, f"{warning}Wrote out/shop.bin") and len(view) < 600


WANTED = {
    "measurements": "".join(f"Sorting size={n * 64} took {n * 1.7:.1f} ms\n" for n in range(60)),
    "names": "".join(f"user {name} has the role admin\n" for name in NAMES * 2),
    "changes": "".join(f"\tmodified:   src/{name}{n}.py\n" for n, name in enumerate(NAMES * 2)),
    "a build's plan": BUILD,
    "removals": "".join(f"deleting docs/{name}.pdf\n" for name in NAMES),
    "gaps": "".join(f"Missing translation for {name}\n" for name in NAMES),
    "a Dockerfile": "".join(f"RUN apt-get install -y lib{name}-dev\n" for name in NAMES),
    "a column": "".join(f"{'rejected' if n % 7 < 3 else 'approved'}\n" for n in range(60)),
    "skips": "".join(f"SKIPPED [1] test_{name}.py:2: needs {name}_url\n" for name in NAMES),
}


@pytest.mark.parametrize("what", WANTED)
@pytest.mark.parametrize(
    "command", ["./report", "make -n", "make report", "make | grep lib", "glab ci list"]
)
def test_like_lines_that_are_the_answer_do_not_fold(what, command):
    assert view_of(command, WANTED[what]) == WANTED[what]


def test_an_install_that_passed_keeps_what_it_says_once():
    exports = "".join(f"  export {name.upper()}=$(kubectl get svc {name})\n" for name in NAMES)
    text = f"NAME: shop\nSTATUS: deployed\n{exports}\nAsk for the password.\na\nb\nc\nd\n"
    view = view_of("helm install shop ./chart", text)
    assert "STATUS: deployed" in view and "Ask for the password." in view


def test_each_change_of_state_in_a_log_shows():
    states = ["down" if 100 < n < 140 or 300 < n < 420 else "up" for n in range(500)]
    lines = [
        f"2026-03-01 10:{n // 60:02}:{n % 60:02} INFO the database is {state}\n"
        for n, state in enumerate(states)
    ]
    view = view_of("./watch", "".join(lines))
    assert all(lines[n][11:] in view for n in (101, 140, 301, 420))


def test_a_screen_that_is_drawn_again_and_again_folds():
    rows = "".join(f" {name:<12} waiting for its turn in the queue\n" for name in NAMES[:12])
    text = "".join(f"Every 2.0s: status  {n}\n\n{rows}" for n in range(12)) + "all done\n"
    view = view_of("./watch", text)
    assert view.count("redoak") <= 2 and "all done" in view


def test_a_screen_that_was_already_shown_is_not_sent_again():
    first = "me@box:~$ cat notes\n" + "".join(
        f"remember the {name} before noon\n" for name in NAMES
    )
    steps = [
        ("terminal", {"keys": "cat notes\n"}, first + "me@box:~$ \n"),
        ("terminal", {"keys": "date\n"}, first + "me@box:~$ date\nMonday\nme@box:~$ \n"),
    ]
    view = views(*steps)[1]
    assert "Monday" in view and "goldelm" not in view


@pytest.mark.parametrize("ending", ["", "error: one more thing\n"])
@pytest.mark.parametrize("indent", ["", "  "])
def test_text_that_does_not_repeat_goes_whole(distiller, indent, ending):
    chance, lines = random.Random(0), []
    while distiller.count_tokens("".join(lines)) < 5500:
        words = (
            "".join(chance.choices("ghiklmnoprstuw", k=5)) for _ in range(chance.randrange(2, 12))
        )
        lines.append(indent * bool(len(lines) % 4) + " ".join(words) + "\n")
    text = "".join(lines) + ending
    assert view_of("./dump", text) == text


def test_a_marker_names_the_headings_that_it_hides(distiller):
    body = "The parties agree to this, and to all that follows from it. " * 9
    text = "".join(f"{n}. Of {name}\n{body}\n\n" for n, name in enumerate(NAMES, 1))
    view = checked(distiller, text, budget=150).text
    assert re.search(r"\(\d+ lines: \d+\. Of \w+", view)


def test_each_sort_of_statement_in_a_schema_shows():
    columns = "".join(f"    {name} text,\n" for name in NAMES[:9])
    text = "".join(f"CREATE TABLE {name}{n} (\n{columns});\n\n" for n in range(9) for name in NAMES)
    text += "".join(f"CREATE INDEX by_{name} ON {name}1 (redoak);\n" for name in NAMES)
    assert "CREATE INDEX by_redoak" in view_of(
        "./schema", text + "ALTER TABLE tinbox1 OWNER TO app;\n" * 9
    )


def test_a_cut_search_shows_source_first_and_gives_the_files_own_numbers():
    def hits(path):
        return "".join(f"{path}:{700 + 3 * n}:the timeout of {NAMES[n]} grew\n" for n in range(30))

    sources = ["src/pool.py", "src/retry.go", "src/wire.ts"]
    view = view_of(
        "grep -rn timeout .", "".join(map(hits, [*(f"news/{n}.md" for n in NAMES[:12]), *sources]))
    )
    assert all(f"{path}:\n700:" in view for path in sources)
    assert re.search(r"matches at lines 7\d\d-787\)", view)


@pytest.mark.parametrize(
    ("usual", "fact", "question"),
    [
        ("仓库应当保持清洁。", "退货期限为四十天。", "退货期限是多少？"),
        ("倉庫は清潔にします。", "返品は四十日まで。", "返品はいつまで？"),
    ],
    ids=["Chinese", "Japanese"],
)
def test_a_focus_in_a_script_with_no_spaces_finds_its_answer(distiller, usual, fact, question):
    text = "".join(f"{usual * 9}{fact * (n == 77)}\n\n" for n in range(200))
    assert fact in checked(distiller, text, focus=question, budget=500).text


def test_a_page_has_its_characters_and_not_their_entities(distiller):
    page = (
        f"<html><style>{'p{margin:0}' * 99}</style><p>if a &lt; b &amp;&amp; caf&eacute;</p></html>"
    )
    assert "if a < b && caf\u00e9\n" in checked(distiller, page).text


@pytest.mark.parametrize(
    "command",
    ["ls; cat a.json", "cat a.json && npm ls", "pwd; head -99 a.json", "ssh web 'ls; cat a.json'"],
)
def test_a_file_that_is_printed_among_other_output_keeps_its_spelling(command):
    file = json.dumps({"scripts": {name: f"node {name}.js" for name in NAMES}}, indent=2)
    assert file in view_of(command, "".join(f"{name}.js\n" for name in NAMES) + file + "\n")


def test_a_word_after_a_path_makes_no_listing(distiller):
    text = "".join(
        f"out/order-{n}.xml {'is late' if n == 70 else 'validates'}\n" for n in range(900)
    )
    digest = checked(distiller, text)
    assert digest.kind != "listing" and "order-70.xml is late" in digest.text


def test_each_trace_of_a_servers_log_keeps_the_programs_own_frame():
    def trace(function):
        frames = '  File "/env/site-packages/web/run.py", line 3, in run\n    return app()\n' * 5
        return (
            f'Traceback (most recent call last):\n{frames}  File "app.py", line 9, in {function}\n'
        )

    served = "".join(f"GET /item/{n} 200 {n * 7 % 90}\n" for n in range(500))
    view = view_of(
        "./serve", served.join(["", trace("price"), trace("export"), trace("login"), ""])
    )
    assert shows(view, "in price\nin export\nin login") and view.count("GET") < 60
