import json
import re

import broken
import pytest
from samples import CORPUS, ROOT, chat, command, module, numbered, read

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
    HISTORY,
]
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
    with Trial(load(PATHS), plain_distiller) as trial:
        assert GATES[gate](trial).failures == []


@pytest.mark.parametrize(
    ("compressor", "gate", "cause"),
    [
        (broken.DeadHandle, "verify", "unknown handle"),
        (broken.RewritesHistory, "verify", "changed after it was sent"),
        (broken.DropsALine, "validate", "gone with no marker"),
        (broken.InventsALine, "validate", "not the original's"),
        (broken.Miscounts, "validate", "not so"),
        (broken.ClaimsItWasShown, "validate", "not so"),
        (broken.ShiftsARange, "validate", "marker"),
        (broken.DropsAMessage, "validate", "other than the text of a tool result"),
        (broken.DropsALine, "retention", "signatures"),
        (broken.HidesEverything, "retention", "failure lines"),
        (broken.HidesEverything, "retention", "expected"),
        (broken.HidesEverything, "bench", "extra steps"),
        (broken.DoesNothing, "bench", "under 20%"),
    ],
)
def test_a_broken_compressor_fails_the_right_gate(compressor, gate, cause):
    with Trial(load(PATHS), compressor) as trial:
        assert any(cause in found for _, found in GATES[gate](trial).failures)


def test_a_hang_fails_validate():
    with Trial([], broken.Hangs) as trial:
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


def test_histories_load_from_each_kind_of_file(tmp_path):
    messages = json.loads(read(HISTORY))["messages"]
    files = {
        "list.json": "\ufeff" + json.dumps(messages, indent=1).replace("\n", "\r\n"),
        "runs.JSONL": json.dumps({"messages": messages}) + "\n\n",
        "messages.jsonl": "\n".join(map(json.dumps, messages)),
        "transcript.jsonl": '{"type": "summary"}\n'
        + "\n".join(json.dumps({"type": m["role"], "message": m}) for m in messages),
    }
    for name, text in files.items():
        (tmp_path / name).write_bytes(text.encode())
    found = load([tmp_path])
    assert len(found) == 4 and all(isinstance(h, History) and h.messages == messages for h in found)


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
