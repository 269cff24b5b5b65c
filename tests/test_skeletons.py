"""Each file in cases/ has its three views beside it. To rewrite them, set UPDATE_CASES=1."""

import os

import pytest
from samples import (
    CASES,
    CORPUS,
    HAS_GRAMMARS,
    checked,
    has_grammar,
    module,
    needs_grammars,
    read,
    window,
)

import distil
from distil.code.languages import LANGUAGES, language_of_path
from distil.code.parsing import Parsing
from distil.values import LEVELS

SOURCES = sorted(path for path in CASES.iterdir() if language_of_path(path.name))
PROGRAMS = sorted(p for p in (CORPUS / "programs").rglob("*") if language_of_path(p.name))
each_source = pytest.mark.parametrize("path", SOURCES + PROGRAMS, ids=lambda path: path.name)


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.name)
def test_case_has_its_recorded_views(distiller, path):
    if not has_grammar(language_of_path(path.name)):
        pytest.skip("needs the [code-all] extra")
    views = "".join(
        f"===== {level}\n{checked(distiller, read(path), path=path, level=level).text}"
        for level in LEVELS
    )
    recorded = path.with_name(path.name + ".views")
    if os.environ.get("UPDATE_CASES"):
        recorded.write_bytes(views.encode())
    assert views == read(recorded)


def test_every_language_has_a_case():
    assert {language_of_path(path.name).name for path in SOURCES} == set(LANGUAGES)


@each_source
@pytest.mark.parametrize("level", LEVELS)
def test_views_are_true(distiller, path, level):
    digest = checked(distiller, read(path), path=path, level=level)
    assert digest.language == language_of_path(path.name).name


@needs_grammars
@each_source
def test_the_fallback_parsers_fold_no_function_that_the_grammar_shows(path):
    text, language = read(path), language_of_path(path.name)
    exact, rough = (Parsing(0, grammars=use).outline(text, language) for use in (True, False))
    shown = {s.name.rpartition(".")[2] for s in rough.symbols}
    folded = [s for s in rough.symbols if s.kind != 1 and s.body_start < s.body_end]
    for symbol in exact.symbols:
        if symbol.name and symbol.kind == 0 and symbol.name.rpartition(".")[2] not in shown:
            inside = [s for s in folded if s.body_start <= symbol.start < s.body_end]
            assert not inside or symbol.name == "one", symbol.name  # `one` has no braces


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.name)
def test_the_language_is_found_without_a_path(distiller, path):
    assert distiller.digest(read(path)).text == distiller.digest(read(path), path=path).text


def test_the_digest_names_its_parser(distiller):
    parsers = [
        distiller.digest(read(CASES / name), path=name).parser
        for name in ("decorated.py", "server.go", "Orders.cs")
    ]
    grammar = ["tree-sitter"] * 2 + [
        "tree-sitter" if has_grammar(LANGUAGES["csharp"]) else "heuristic"
    ]
    assert parsers == (grammar if HAS_GRAMMARS else ["ast", "heuristic", "heuristic"])


def test_a_fold_names_and_returns_its_lines(distiller):
    fold = checked(distiller, module()).folds[1]
    assert fold[:3] == (11, 17, "step_1")
    assert distiller.expand(fold.handle) == window(module(), 11, 17)


@pytest.mark.parametrize(
    "focus", ["Ledger.total", "total", "why does Ledger.total() skip entries of one kind?"]
)
def test_focus_leaves_a_body_as_it_is(distiller, focus):
    text = read(CASES / "decorated.py")
    view = checked(distiller, text, focus=focus).text
    assert text[text.index("    def total") :] in view
    assert "gateway.charge" not in view


def test_focus_reaches_a_nested_function(distiller):
    view = checked(distiller, read(CASES / "decorated.py"), focus="rounder").text
    assert "rounded.normalize()" in view and "log.debug" not in view


@pytest.mark.parametrize("budget", [32, 50, 100, 200, 400, 800])
def test_budget_is_a_hard_cap(distiller, budget):
    assert checked(distiller, module(60), budget=budget).handle


def test_budget_lowers_detail_before_it_drops_names(distiller):
    text = read(CORPUS / "programs/python/inventory.py")
    full = checked(distiller, text)
    lower = checked(distiller, text, budget=full.tokens_after * 9 // 10)
    assert "import" not in lower.text.partition("\n")[2]
    assert all(f.name.rpartition(".")[2] in lower.text for f in full.folds if f.name)


def test_budget_uses_the_given_counter():
    by_words = distil.Distiller(store=distil.MemoryStore(), count_tokens=lambda t: len(t.split()))
    assert 60 < len(by_words.digest(module(60), budget=100).text.split()) <= 100


def test_a_one_line_blob_folds(distiller):
    blob = "iVBORw0KGgo" * 400
    digest = checked(distiller, f'import os\nLOGO = "{blob}"\n' + module(2), path="logo.py")
    assert blob[:30] not in digest.text
    assert blob in distiller.expand(digest.folds[0].handle)


def test_bodies_smaller_than_a_marker_stay(distiller):
    text = "".join(f"def f{n}(x):\n    return x\n" for n in range(100))
    assert checked(distiller, text, path="a.py").text == text


def test_unparsed_code_stays_and_the_rest_folds(distiller):
    view = checked(distiller, read(CASES / "broken.py"), path="broken.py").text
    assert "total = = sum(items)" in view
    assert "TAX_RATE" not in view and "PACKAGING_WEIGHT" not in view


@pytest.mark.parametrize("path", [None, "notes.py", "notes.js"])
def test_prose_is_not_code(distiller, path):
    text = "For each class we import the results, and then return them if the function asks.\n" * 30
    assert checked(distiller, text, path=path).parser is None


def test_markdown_that_quotes_code_is_not_code(distiller):
    text = f"# Usage\n\nCall any of these.\n\n```python\n{module()}```\n\nThat is all.\n"
    assert checked(distiller, text).kind != "code"


def test_the_heuristic_leaves_unbalanced_text_whole(distiller):
    text = "class A {\n  void Run() {\n" + "    Console.WriteLine(everything);\n" * 20
    assert checked(distiller, text, path="A.cs").text == text


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        *(
            lambda text, odd=odd: text.replace("COMMENT", f"a{odd}b")
            for odd in ("\U0001f600", "\r", "\x0c", "\u2028", "\x00", "\ud800", "\udce9")
        ),
    ],
)
@pytest.mark.parametrize(("name", "comment"), [("decorated.py", "#"), ("server.go", "//")])
def test_odd_characters_do_not_move_folds(distiller, change, name, comment):
    clean = f"{comment} COMMENT\n" + read(CASES / name) * 2
    folds = [
        [f[:3] for f in checked(distiller, t, path=name).folds] for t in (clean, change(clean))
    ]
    assert folds[0] == folds[1] != []


@pytest.mark.parametrize("name", ["python/inventory.py", "typescript/billing.ts", "go/cache.go"])
def test_every_window_gets_a_true_skeleton(distiller, name):
    text = read(CORPUS / "programs" / name)
    whole = distiller.digest(text, path=name)
    bodies = {n for fold in whole.folds for n in range(fold.start, fold.end + 1)}
    folded = 0
    for first in range(2, 60, 3):
        digest = distiller.digest(window(text, first, first + 90), path=name)
        hidden = {n + first - 1 for f in digest.folds for n in range(f.start, f.end + 1)}
        assert hidden <= bodies, first
        folded += bool(hidden)
    assert folded == 20


def test_a_window_that_opens_inside_a_docstring(distiller):
    text = '    def example(): is only prose\n    """\n    return 1\n\n' + module()
    digest = checked(distiller, text, path="a.py")
    assert [fold.name for fold in digest.folds] == [f"step_{n}" for n in range(12)]


def test_focus_finds_a_name_inside_a_body(distiller):
    view = checked(distiller, module(40), focus="where is step_17_3 set?").text
    assert "step_17_3 = " in view and "step_16_3" not in view


def test_under_a_small_budget_names_that_match_the_focus_come_first(distiller):
    text = module(60) + module(1, "follow_redirect") + module(60, "later")
    assert "def follow_redirect_0" in checked(distiller, text, focus="redirects", budget=150).text


BODY = "{\n        report(total, first, second, third, fourth, fifth);\n    }"
WITHOUT_BRACES = {
    "a.kt": "class A @Inject constructor(val b: B) : C() {\n    fun kept(id: Int) = b.find(id)\n"
    f"    fun other() {BODY}\n}}\n",
    "a.cs": '[Route("a")] public interface I {\n    int kept(int identifier);\n'
    f"    int other() {BODY}\n}}\n",
    "a.php": f"<p>It's</p>\n<?php\n    function kept() {BODY}\n?>\n<p>That's all</p>\n",
    "a.rs": f"pub(crate) trait T {{\n    fn kept(&self, id: usize);\n    fn other() {BODY}\n}}\n",
    "a.js": f"function a() {{\n  const b = {{\n    select(c = {{}}) {BODY},\n"
    "    kept: (c) => c.run(),\n  };\n}\n",
}


@pytest.mark.parametrize("name", WITHOUT_BRACES)
@pytest.mark.parametrize("level", LEVELS[1:])
def test_no_function_is_lost_for_its_odd_head(distiller, name, level):
    digest = checked(distiller, WITHOUT_BRACES[name] * 9, path=name, level=level)
    assert digest.text.count("kept") == 9 and "fourth" not in digest.text


def test_a_docstring_that_opens_with_a_backslash_keeps_its_words(distiller):
    text = module(9).replace("rate):\n", 'rate):\n    """\\\n    Price it.\n\n    More.\n    """\n')
    assert '"""Price it."""' in checked(distiller, text, path="a.py").text
