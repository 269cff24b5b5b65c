"""Properties that hold for any text, and inputs that try to break them."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import CASES, CORPUS, ROOT, checked, module, read

import distil
from distil.core import limits
from distil.gates.awkward import awkward_samples
from distil.pipeline import OUR_OWN

sys.path.append(str(ROOT / "benchmarks"))
import fuzz  # noqa: E402

FILES = [
    p
    for p in sorted([*CASES.iterdir(), *(CORPUS / "outputs").iterdir()])
    if p.suffix not in (".views", ".expect")
]
DISTILLER = distil.Distiller(store=distil.MemoryStore())
any_text = st.text(st.characters(exclude_categories=()), max_size=30)
budgets = st.sampled_from([{}, {"budget": 32}, {"budget": 120}, {"budget": 700}])


@given(st.sampled_from(FILES), st.integers(0, 150), st.integers(5, 150), budgets)
def test_any_window_of_any_file_keeps_every_promise(path, first, count, options):
    text = "".join(read(path).splitlines(keepends=True)[first : first + count])
    checked(DISTILLER, text or read(path), **options)


@given(st.sampled_from(FILES), st.lists(st.tuples(st.floats(0, 1), any_text), max_size=4), budgets)
def test_damaged_text_round_trips_and_never_grows(path, insertions, options):
    text = read(path)[:6000]
    for where, inserted in insertions:
        at = int(where * len(text))
        text = text[:at] + inserted + text[at:]
    assert fuzz.problem_with(DISTILLER, text, {"path": path.name, **options}) is None


@pytest.mark.parametrize("seed", range(4))
def test_seeded_fuzzing(seed):
    for name, text, options in fuzz.cases(seed, count=25, size=3000):
        assert fuzz.problem_with(DISTILLER, text, options) is None, name
    for name, text, options in fuzz.cases(seed, count=4, size=1000):
        assert fuzz.as_messages(DISTILLER, text, options) is None, name


@pytest.mark.parametrize("sample", awkward_samples(), ids=lambda sample: sample.name)
def test_the_host_outlives_awkward_input(sample):
    assert fuzz.problem_with(DISTILLER, sample.text, {"path": sample.name}) is None
    assert DISTILLER.digest(module()).handle


def test_views_do_not_depend_on_the_hash_seed():
    script = (
        "import distil, json, sys\n"
        "for name in sys.argv[1:]:\n"
        "    text = open(name, newline='').read()\n"
        "    d = distil.Distiller(store=distil.MemoryStore())\n"
        "    history = 'histories' in name and d.digest_messages(json.loads(text)['messages'])\n"
        "    print(history or d.digest(text, budget=400, focus='the total of a lot').text)\n"
    )
    names = [*FILES, *(CORPUS / "histories").iterdir()]
    runs = [
        subprocess.check_output(
            [sys.executable, "-X", "utf8", "-c", script, *names],
            env={**os.environ, "PYTHONHASHSEED": seed},
        )
        for seed in "12"
    ]
    assert runs[0] == runs[1]


def test_an_imitation_of_a_view_gains_nothing(distiller):
    view = distiller.digest(module(name="real")).text
    for forged in (view.partition("\n")[0] + "\n" + module(), view + module()):
        assert checked(distiller, forged, path="a.py").handle
    other = distil.Distiller(store=distiller.store.in_namespace("other"))
    assert other.digest(view).reason != OUR_OWN.reason


def test_over_limit_and_binary_input_comes_back_with_the_reason(distiller, monkeypatch):
    assert distiller.digest(module().encode("utf-16").decode("latin-1")).reason == "binary"
    monkeypatch.setattr(limits, "LARGEST_TEXT", 1000)
    assert distiller.digest(module()).reason == "over the limit of 1,000 characters"


def test_threads_get_their_own_answers(distiller):
    texts = [module(name=f"t{n}") for n in range(32)]
    with ThreadPoolExecutor(8) as pool:
        views = list(pool.map(lambda text: distiller.digest(text).text, texts))
    assert all(f"def t{n}_11(" in view for n, view in enumerate(views))


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_uses_a_worker_of_its_own():
    distil.digest(module())
    child = os.fork()
    views = [distil.digest(module(name=f"p{bool(child)}{n}")).text for n in range(20)]
    right = all(f"def p{bool(child)}{n}_0(" in view for n, view in enumerate(views))
    if not child:
        os._exit(not right)
    assert right and os.waitpid(child, 0)[1] == 0


def test_the_worker_does_not_import_from_the_working_folder(tmp_path):
    (tmp_path / "tree_sitter.py").write_text("open('ran', 'w')")
    script = f"import distil; assert distil.digest({module()!r}).handle"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert not (tmp_path / "ran").exists()
