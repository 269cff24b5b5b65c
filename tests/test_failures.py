"""A failure always shows, whatever its output looks like."""

import json
import random
import re

import pytest
from samples import CORPUS, chat, checked, module, output, read, shell, validated, views

import distil
from distil.gates.inputs import History
from distil.gates.retention import retention
from distil.gates.trial import Trial

WORDS = (
    "anchor basket candle dinghy easel fiddle goblet hammock igloo jigsaw kettle lantern".split()
)
ERRORS = [
    "error: no rule for the target '{}'",
    "src/shop.c:14:3: error: unknown type name '{}'",
    'FATAL: database "{}" is missing',
    "KeyError: '{}'",
    "! Missing {} inserted.",
    "E       assert left == {}",
    "panic: nil map in {}",
    "[ERROR] the module {} is not built",
    "run.sh: line 3: {}: command not found",
    "npm ERR! missing script: {}",
    "cp: cannot stat '{}': No such file or directory",
    "\u9519\u8bef\uff1a\u627e\u4e0d\u5230 {}",
]
QUESTIONS = ["Why did it fail?", "Get the kettle basket green.", "", "Which error is the first?"]


def chatter(chance, count):
    """Progress, tests that pass, warnings, and lines that are like no other."""
    lines = []
    while len(lines) < count:
        a, b = chance.sample(WORDS, 2)
        lines += chance.choice(
            [
                [f"Fetching {a}-{chance.choice(WORDS)} 1.{n}" for n in range(30)],
                [f"tests/test_{a}.py::test_{b}_{n} PASSED" for n in range(30)],
                [f"{a}.c:{n}: warning: {b} is unused" for n in range(5)],
                [" ".join(chance.choices(WORDS, k=chance.randrange(2, 12))) for _ in range(20)],
                [f"{a}:", *(f"  {word}: {chance.randrange(99)}" for word in WORDS), ""],
            ]
        )
    return lines


def name(chance):
    return "".join(chance.choices("ghijklmnopqrstuvwxyz", k=9))


def failed_run(chance):
    """The text, and what must show of it."""
    lines, needed = chatter(chance, chance.choice([150, 600, 3000])), []
    for error in chance.choices(ERRORS, k=chance.choice([1, 3, 12, 40])):
        needed.append(error.format(name(chance)))
        for _ in range(chance.choice([1, 1, 4])):
            lines.insert(chance.randrange(len(lines)), needed[-1])
    needed.append(f"gave up at {name(chance)}")
    return "\n".join([*lines, needed[-1], ""]), needed


def prefixed(*prefixes):
    def disguise(text, chance):
        def prefix(_):
            return chance.choice(prefixes).format(chance.randrange(10, 60))

        return re.sub("(?m)^(?=.)", prefix, text)

    return disguise


def holding(block):
    def disguise(text, chance):
        lines = text.splitlines(keepends=True)
        at = chance.randrange(len(lines))
        return "".join([*lines[:at], block, *lines[at:]])

    return disguise


def cut(text, chance):
    lines = text.splitlines(keepends=True)
    kept = len(lines) // 3
    return "".join([*lines[:kept], f"\n... [{kept} lines truncated] ...\n\n", *lines[2 * kept :]])


SOURCE = module(70)
ADDED = "".join(f"+{line}\n" for line in SOURCE.splitlines())
RECORDS = [{"id": n, "state": WORDS[n % 7]} for n in range(500)]
BLOCKS = {
    "source": SOURCE,
    "a diff": f"diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -0,0 +1,630 @@\n{ADDED}",
    "JSON": json.dumps(RECORDS, indent=2) + "\n",
    "JSON Lines": "".join(json.dumps(record) + "\n" for record in RECORDS * 3),
    "a table": "id,state,units\n" + "".join(f"{n},{WORDS[n % 7]},{n}\n" for n in range(2000)),
    "search hits": "".join(f"src/{WORDS[n // 90]}.py:{n}:    use({n})\n" for n in range(900)),
    "paths": "".join(f"src/{WORDS[n // 90]}/part{n}.py\n" for n in range(900)),
    "a page": "<html><body>\n" + "<p>One more paragraph of the page.</p>\n" * 900 + "</html>\n",
    "prose": output("runbook.md") * 12,
}
DISGUISES = {
    "bare": lambda text, chance: text,
    "a container": prefixed("api-1  | "),
    "several containers": prefixed("api-1     | ", "worker-12 | ", "db-1      | "),
    "a time": prefixed("2026-03-02T09:14:{}.123Z "),
    "a container and a time": prefixed("web | 09:14:{} "),
    "a job and a step": prefixed("test (3.12)\tRun tests\t2026-03-02T09:14:{}.1234567Z "),
    "a build step": prefixed("#12 {}.31 "),
    "a pod": prefixed("[pod/api-7d9f/app] ", "[pod/api-55c1/app] "),
    "a task": prefixed("web:build: "),
    "an indent": prefixed("    "),
    "a tab": prefixed("\t"),
    "CRLF": lambda text, chance: text.replace("\n", "\r\n"),
    "a cut": cut,
    **{f"holding {what}": holding(block) for what, block in BLOCKS.items()},
}


def view_of(text, task="Have a look.", command="./ci", **policy):
    return views(shell(command, text), task=task, **policy)[0]


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 8))]
)
@pytest.mark.parametrize("disguise", DISGUISES)
def test_no_disguise_and_no_question_changes_which_errors_show(distiller, disguise, seed):
    chance = random.Random(f"{disguise} {seed}")
    text, needed = failed_run(chance)
    text = "Exit code 1\n" + DISGUISES[disguise](text, chance)
    history = chat(shell("./ci", text), task=chance.choice(QUESTIONS))
    view = validated(distiller, history)[-1]["content"]
    assert [line for line in needed if line in text and line not in view] == []


@pytest.mark.parametrize("what", BLOCKS)
def test_an_error_inside_text_of_any_kind_shows(what):
    chance, lines = random.Random(what), BLOCKS[what].splitlines()
    error = chance.choice(ERRORS).format("zeppelin")
    lines.insert(chance.randrange(len(lines) // 4, len(lines)), error)
    history = chat(shell("./check", "\n".join(["Exit code 2", *lines, "gave up early", ""])))
    view = validated(distil.Distiller(store=distil.MemoryStore()), history)[-1]["content"]
    assert error in view and "gave up early" in view
    with Trial([History("run", history, "test")]) as trial:
        assert retention(trial).failures == []


def test_each_error_of_json_lines_shows():
    events = [{"level": "info", "msg": f"step {n}"} for n in range(3000)]
    for n, word in enumerate(WORDS * 3):
        events[80 * n + 7] = {"level": "error", "msg": f"no {word} for {WORDS[n // 12]}"}
    view = view_of("Exit code 1\n" + "".join(json.dumps(event) + "\n" for event in events))
    assert all(event["msg"] in view for event in events if event["level"] == "error")


@pytest.mark.parametrize(
    "disguise", ["a container", "an indent", "holding source", "holding a diff"]
)
def test_a_failure_shows_with_no_exit_status(disguise):
    chance = random.Random(disguise)
    lines = chatter(chance, 4000)
    lines[2500:2500] = [
        "Traceback (most recent call last):",
        "  at the top",
        "KeyError: 'zeppelin'",
    ]
    view = view_of(DISGUISES[disguise]("\n".join([*lines, ""]), chance))
    assert "KeyError: 'zeppelin'" in view and len(view) < 12_000


def test_a_usual_budget_gives_way_to_errors_and_one_that_was_set_does_not(distiller):
    chance = random.Random(0)
    errors = [f"error: {' '.join(name(chance) for _ in range(6))}" for _ in range(200)]
    text = "Exit code 1\n" + "".join(
        f"{error}\n" + "Checking one more file\n" * 9 for error in errors
    )
    view = view_of(text)
    assert all(error in view for error in errors)
    assert distiller.count_tokens(view_of(text, budgets={"log": 500})) <= 500
    assert checked(distiller, text, budget=500).tokens_after <= 500


def test_errors_that_differ_only_in_a_name_are_counted_past_many():
    chance = random.Random(0)
    errors = [f"error: the module has no attribute {name(chance)}\n" for _ in range(3000)]
    view = view_of("".join(["Exit code 1\n", *errors, "error: out of disk space\n", *errors[:9]]))
    assert "out of disk space" in view and "more like this" in view and len(view) < 12_000


def test_a_diff_ends_where_its_hunks_do():
    steps = "".join(f"[INFO] Compiling {word} {n}\n" for n in range(200) for word in WORDS)
    text = f"{BLOCKS['a diff']}BUILD SUCCESS\n{steps}the linker gave up\n{steps}{BLOCKS['a diff']}"
    view = view_of(text * 2 + "[ERROR] BUILD FAILURE\n")
    assert "the linker gave up" in view and "BUILD FAILURE" in view and "with changes" not in view


def test_a_trace_at_the_end_comes_before_the_errors_of_a_step_that_passed():
    chance = random.Random(0)
    probes = "".join(
        f"probe.c:1:9: error: {name(chance)}.h is missing\n"
        + "".join(f"   {n} | #include <{name(chance)}.h>\n" for n in range(6))
        for _ in range(40)
    )
    frames = [f'  File "shop/{word}.py", line 9 in {word}' for word in WORDS]
    trace = "\n".join(
        ["Fatal Python error: Segmentation fault", "", *frames, *chatter(chance, 20)[:3]]
    )
    view = view_of(f"Exit code 139\n{probes * 3}Successfully installed shop\n{trace}\n")
    assert all(frame in view for frame in frames)


def test_a_line_beside_an_error_never_shows_without_it():
    def block(n):
        message = "mismatched types" if n % 2 else "moved value"
        return (
            f"error: {message}\n  --> src/{WORDS[n % 12]}{n % 2}.rs:{n}:5\n" + "   | let x;\n" * 9
        )

    lines = view_of("Exit code 1\n" + "".join(map(block, range(300)))).split("\n")
    assert all("error: " in above for above, line in zip(lines, lines[1:]) if "-->" in line)


def test_a_failed_run_that_quotes_much_source_is_no_skeleton(distiller):
    def failure(n):
        return f"{module(1, f'case{n}', 30)}E       AttributeError: no context\n\n"

    text = "".join(map(failure, range(60)))
    for ending in ("", "===== 60 failed in 3.10s =====\n"):
        digest = checked(distiller, text + ending)
        assert digest.kind == "log" and "AttributeError: no context" in digest.text


def test_an_error_shows_among_hundreds_of_files():
    def file(n):
        return f"==> {n}.log <==\n" + "served one more\n" * 30 + "error: no disk\n" * (n == 150)

    assert "error: no disk" in view_of("Exit code 1\n" + "".join(map(file, range(300))))


def test_one_error_shows_at_each_of_its_places():
    chance = random.Random(0)
    blocks = (f"error: mismatched types\n  --> src/{word}.rs:9:5\n\n" for word in WORDS)
    steps = (block + "\n".join([*chatter(chance, 200), ""]) for block in blocks)
    view = view_of("Exit code 1\n" + "".join(steps))
    assert all(f"src/{word}.rs" in view for word in WORDS)


def test_a_program_that_quotes_a_failure_is_still_code(distiller):
    source = read(CORPUS / "programs/python/inventory.py")
    text = f'{source}EXPECTED = """\nerror: no such option\n"""\nmain()\n'
    assert checked(distiller, text).kind == "code"


@pytest.mark.parametrize(
    "error",
    [
        "e: file:///app/Till.kt:10:5 Unresolved reference: kettle",
        "ORA-00942: table or view does not exist",
        "till.c:9:1: erro: 'kettle' n\u00e3o declarado",
        "[10:00:00 ERR] The bank rejected the key",
        'nginx: [emerg] unknown directive "kettle" in nginx.conf:3',
        "E0301 10:00:00.1 1 till.go:3] secrets is forbidden",
        "CONFLICT (content): Merge conflict in till.py",
        "./run.sh: line 9: KETTLE: unbound variable",
        "./till.go:3:2: declared and not used: kettle",
        "SKIP LOCKED is not supported: ERROR 1064",
        "PASS 2 of 3: error: relocation overflow",
    ],
)
def test_an_error_in_a_rarer_spelling_shows(error):
    chance = random.Random(error)
    lines = ["Exit code 1", *chatter(chance, 600), error, *chatter(chance, 600)]
    assert error in view_of("\n".join(lines))


def test_a_rare_status_among_like_errors_shows():
    lines = [f"ERROR upload {n} failed: HTTP {507 if n == 211 else 429}\n" for n in range(400)]
    assert "HTTP 507" in view_of("".join(["Exit code 1\n", *lines, "gave up\n"]))


@pytest.mark.parametrize("status", ["", "Exit code 1\n"])
def test_the_same_error_from_another_container_shows(status):
    lines = [f"{WORDS[n % 3]}-1  | INFO served order {n}\n" for n in range(900)]
    lines[5::9] = ["anchor-1  | ERROR the database is away\n"] * 100
    lines[700] = "candle-1  | ERROR the database is away\n"
    assert lines[700] in view_of(status + "".join(lines))


def test_an_error_between_redraws_shows():
    states = [f"{n}%|###| {n}/100" for n in range(100)]
    states[40] = "ERROR: the third shard is damaged"
    rest = "\n".join(chatter(random.Random(1), 600))
    assert states[40] in view_of("Exit code 1\n" + "\r".join(states) + f"\n{rest}\n")


def test_a_pipe_hides_whether_a_build_passed():
    lines = [f"> Task :{a}{b}:compile\n" for a in WORDS[:5] for b in WORDS]
    lines[30] = "Till.kt has a kettle that nothing declares\n"
    assert lines[30] in view_of("".join(lines), command="./gradlew build 2>&1 | head -60")


def test_the_errors_of_a_failed_rerun_are_no_reference():
    errors = "".join(f"./{word}.go:3:2: declared and not used: {word}\n" for word in WORDS)
    run = shell("go build ./...", f"Exit code 1\n{errors}")
    edit = "Edit", {"file_path": "anchor.go", "old_string": "a", "new_string": "b"}, "Done."
    assert errors in views(run, edit, run)[-1]
