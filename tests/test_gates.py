import json
import random
import re

import broken
import pytest
from samples import CORPUS, ROOT, chat, command, module, numbered, output, ranged, read, shell
from spellings import records

from distil.gates.bench import Limits, bench
from distil.gates.inputs import History, Sample, load
from distil.gates.replay import replay
from distil.gates.retention import retention
from distil.gates.trial import Trial, plain_distiller
from distil.gates.validate import validate
from distil.gates.verify import verify

HISTORY = CORPUS / "histories/scripted-claude-code--bulk-discount.json"
PATHS = [
    CORPUS / "programs/python/inventory.py",
    CORPUS / "outputs/pytest-verbose-colour.log",
    CORPUS / "outputs/git-diff.diff",
    HISTORY,
]
SOURCE = module(40)
SERVED = "".join(f"api-1  | served request {n}\n" for n in range(400))
FAILED_RUN = SERVED.join(["Exit code 1\n", "error: no disk\n", "FATAL: no role\n", "gave up\n"])
REREADS = History(
    "rereads",
    chat(
        ("Read", {"file_path": "a.py"}, numbered(SOURCE)),
        ranged(SOURCE, 1, 60),
        ranged(SOURCE.replace("rate + 302", "rate - 302"), 1, 61),
        ("Edit", {"file_path": "a.py", "old_string": "rate + 401", "new_string": "0"}, "Done."),
        ranged(SOURCE.replace("rate + 302", "rate - 302"), 1, 62),
        *[shell("pytest", output("pytest-import-error.log") + f"{n}\n") for n in (1, 2)],
        shell("./deploy", FAILED_RUN),
    ),
    "test",
)
GATES = {
    "verify": verify,
    "validate": validate,
    "retention": retention,
    "bench": lambda trial: bench(trial, Limits(min_saving=20, max_extra_steps=5))[0],
}


@pytest.fixture(autouse=True)
def one_awkward_input(monkeypatch):
    """test_promises.py runs the whole set."""
    monkeypatch.setattr("distil.gates.validate.awkward_samples", lambda: [Sample("odd", "\0")])


@pytest.mark.parametrize("gate", GATES)
def test_distil_passes(gate):
    with Trial([*load(PATHS), REREADS], plain_distiller) as trial:
        assert GATES[gate](trial).failures == []


@pytest.mark.parametrize(
    ("compressor", "gate", "cause"),
    [
        (broken.DeadHandle, "verify", "unknown handle"),
        (broken.RewritesHistory, "verify", "changed after it was sent"),
        (broken.DropsALine, "validate", "gone with no marker"),
        (broken.InventsALine, "validate", "not the original's"),
        (broken.Miscounts, "validate", "not so"),
        (broken.ClaimsItWasShown, "validate", "points to nothing"),
        (broken.RefersToWhatItHid, "validate", "points to nothing"),
        (broken.ForgetsEdits, "validate", "reads as"),
        (broken.HidesAChangedLine, "validate", "reads as"),
        (broken.FoldsAChangedLine, "validate", "hides a changed line"),
        (broken.RefersToAFailure, "validate", "stands for an outcome"),
        (broken.EmptiesNames, "validate", "definition is gone"),
        (broken.TakesAllForGenerated, "retention", "changed lines"),
        (broken.ShiftsARange, "validate", "marker"),
        (broken.DropsAMessage, "validate", "other than the text of a tool result"),
        (broken.KeepsDeadReferences, "validate", "points to nothing"),
        (broken.CompactsWithNoHandle, "verify", "no handle leads"),
        (broken.CannotUndo, "verify", "undo"),
        (broken.DropsALine, "retention", "signatures"),
        (broken.HidesEverything, "retention", "failure lines"),
        (broken.HidesEverything, "retention", "expected"),
        (broken.ShowsOnlyTheFirstError, "retention", "1 of 2 distinct errors are hidden"),
        (broken.DropsTheEnding, "retention", "the ending of a failed command is hidden"),
        (broken.HidesEverything, "bench", "extra steps"),
        (broken.DoesNothing, "bench", "under 20%"),
    ],
)
@pytest.mark.slow
def test_a_broken_compressor_fails_the_right_gate(compressor, gate, cause):
    with Trial([*load(PATHS), REREADS], compressor) as trial:
        assert any(cause in found for _, found in GATES[gate](trial).failures)


def test_a_hang_fails_validate():
    with Trial([History("empty", [], "test")], broken.Hangs) as trial:
        assert validate(trial, hang_seconds=0.01).failures == [
            ("odd", "no answer within 0.01 seconds")
        ]


def test_replay_charges_for_a_quoted_line_that_was_hidden():
    text = "the first line is shown\nhidden_name = compute(1)\nx\nthe last line is shown too"
    messages = chat(("read", {}, text), ("edit", {"old": "hidden_name = compute(1)"}, "ok"))
    view = "the first line is shown\n...2-3\nthe last line is shown too"
    totals = replay(messages, [view, "ok"], len)
    assert (totals["steps"], totals["extra"]) == (2, 1)
    assert totals["overhead"] == 150 + 60 + len("hidden_name = compute(1)\nx")
    assert replay(messages, [text, "ok"], len)["extra"] == 0


@pytest.mark.parametrize("quoted", ["1,204.50", "3f9a2c1", "[417]"])
def test_replay_charges_for_a_value_under_any_escapes(quoted):
    text = json.dumps(json.dumps(f"the first line is shown\n\u00e9 {quoted}"))
    messages = chat(("get", {}, text), ("put", {"value": quoted}, "ok"))
    assert replay(messages, ["the first line is shown", "ok"], len)["extra"] == 1


@pytest.mark.parametrize("gate", GATES)
def test_a_gate_that_checked_nothing_fails(gate):
    with Trial([Sample("logo.png", "\x89PNG\0\0")]) as trial:
        report = bench(trial, Limits())[0] if gate == "bench" else GATES[gate](trial)
    assert "nothing was checked" in report.failures[0][1]


def test_exit_codes_and_outputs(tmp_path):
    assert command("verify", tmp_path).returncode == 2  # no inputs
    (tmp_path / "cut.json").write_text('{"messages": [{"role": "user"')
    assert b"cut.json" in command("verify", tmp_path).stderr
    assert b"| --- |" in command("retention", PATHS[1], "--markdown").stdout
    done = command(
        "verify", PATHS[0], "--json", "--distiller", "broken:DeadHandle", cwd=ROOT / "tests"
    )
    assert done.returncode == 1 and json.loads(done.stdout)["failures"][0]["input"] == str(PATHS[0])
    assert not (tmp_path / "default.db").exists()


def test_bench_fails_when_worse_than_its_baseline(tmp_path):
    baseline = tmp_path / "baseline.json"
    baseline.write_bytes(command("bench", HISTORY, "--json").stdout)
    assert command("bench", HISTORY, "--baseline", baseline).returncode == 0
    worse = ("--distiller", "broken:DoesNothing")
    assert (
        command("bench", HISTORY, "--baseline", baseline, *worse, cwd=ROOT / "tests").returncode
        == 1
    )


def test_tool_output_stays_text_in_the_page(tmp_path):
    source = tmp_path / "<img src=x>.py"
    source.write_text(numbered('TAG = "</pre><script>alert(1)</script>"\n' + module()))
    command("bench", source, "--html", tmp_path / "page.html", check=True)
    page = read(tmp_path / "page.html")
    assert not re.search("<script|<img|https?:", page) and page.count("&lt;script&gt;") == 2
    assert "<mark>...3-9</mark>" in page and "<mark>     3\t" in page


def test_bench_scores_and_charts_a_window(tmp_path):
    done = command("bench", HISTORY, "--window", 4000, "--json", "--html", tmp_path / "a.html")
    report = json.loads(done.stdout)
    assert report["window"]["without distil"]["over_window_percent"] > 20
    assert report["window"]["all"]["over_window_percent"] == 0
    [curve] = report["context_sizes"]
    assert max(curve["with_distil"]) <= 4000 < max(curve["without"])
    assert read(tmp_path / "a.html").count("<polyline") == 3


@pytest.mark.parametrize(
    ("compressor", "count", "cause"),
    [
        (broken.MiscountsValues, 500, "a profile says what is not so: '"),
        (broken.NarrowsARange, 500, "a profile says what is not so: 'units"),
        (broken.PassesAPartForTheWhole, 500, "a profile says what is not so: '# all"),
        (broken.DropsARow, 50, "a table has not the 50 rows"),
    ],
)
def test_validate_counts_what_a_view_of_data_states(compressor, count, cause):
    sample = Sample("orders.json", json.dumps(records(random.Random(0), count), indent=2))
    for factory, causes in ((plain_distiller, []), (compressor, [True])):
        with Trial([sample], factory) as trial:
            assert [cause in problem for _, problem in validate(trial).failures] == causes
