"""What holds for every language's row, and for odd code in some of them."""

import json
import re
from pathlib import Path

import pytest
from samples import CASES, checked, has_grammar, module, needs_grammars, read

import distil
from distil.code import leaves
from distil.code.languages import LANGUAGES, language_of_path
from distil.code.outlining import timed_outline

SOURCES = sorted(path for path in CASES.iterdir() if language_of_path(path.name))
BODY = "".join(f"    total += compute(items[{n}], factor);\n" for n in range(6))
FUNCTIONS = "".join(f"int run_{n}(int *items, int factor)\n{{\n{BODY}}}\n\n" for n in range(12))
ROWS = "".join(f"    {n}.25, {n}.5, {n}.75, 1e{n},\n" for n in range(100))


def test_no_code_branches_on_a_languages_name():
    names = "|".join(name for name in LANGUAGES if name not in ("c", "bash"))
    for path in Path(distil.__file__).parent.rglob("*.py"):
        if not {"languages", "corpus"} & set(path.parts):
            assert not re.search(rf"(?:==|!=| in) \(?\"(?:{names})\"", read(path)), path


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.name)
def test_what_is_left_unparsed_changes_no_outline(path, monkeypatch):
    language, text = language_of_path(path.name), read(path)
    if not has_grammar(language) or path.stem == "broken":
        pytest.skip("needs a grammar, and sound code")
    whole = timed_outline(text, language.name, True, True)[0]
    monkeypatch.setattr(leaves, "_SMALLEST_TEXT", dict.fromkeys(leaves._SMALLEST_TEXT, 0))
    assert timed_outline(text, language.name, True, True)[0][0] == whole[0]


def test_leaf_bodies_tables_and_long_comments_are_found():
    text = "//\n// one\n// two\n// three\n" + FUNCTIONS + f"float T[] = f(\n{ROWS});\n"
    assert [len(found) for found in leaves.find_leaves(text, LANGUAGES["c"])] == [12, 1, 1]


@needs_grammars
@pytest.mark.parametrize(
    ("name", "odd"),
    [
        ("a.c", f"void a() {{\n{BODY}    }}\n    void kept() {{\n{BODY}}}\n"),
        ("a.go", f"func a() {{\n{BODY}    s := `\n}}\n`\n}}\nfunc kept() {{\n{BODY}}}\n"),
        ("a.js", f"function a() {{\n    if (x) return {{ kept() {{}} }};\n{BODY}}}\n"),
        ("a.js", "const s = `\n// a\n// b\n// c\n// d`;\nfunction kept() {}\nconst t = `e`;\n"),
        ("a.java", f"record R(int a)\n    implements S {{\n    int kept() {{\n{BODY}    }}\n}}\n"),
    ],
)
def test_layout_that_misleads_loses_no_function(distiller, name, odd):
    digest = checked(distiller, odd * 60, path=name, level="names")
    assert digest.text.count("kept(") == 60


def test_a_table_that_a_window_cuts_folds(distiller):
    for name, text in {
        "a.c": f"{ROWS}}};\n{FUNCTIONS}static float T[] = {{\n{ROWS}",
        "a.py": f"{module()}T = [\n{ROWS}",
    }.items():
        view = checked(distiller, text, path=name).text
        assert "0.25, 0.5" in view and "50.25" not in view and "factor);" not in view


def test_a_struct_never_loses_fields_without_a_marker(distiller):
    fields = "".join(f"    long field_{n};\n" for n in range(6))
    text = f"struct ops {{\n{fields}    void (*close)(int);\n}};\n{FUNCTIONS}"
    for level in ("signatures", "names"):
        struct = checked(distiller, text, path="a.c", level=level).text.partition("};")[0]
        assert "field_5" in struct or "...2-" in struct


def test_each_arm_of_an_ifdef_keeps_its_signature(distiller):
    text = f"#ifdef WIDE\nint f(long a) {{\n#else\nint f(int b) {{\n#endif\n{BODY}}}\n{FUNCTIONS}"
    view = checked(distiller, text, path="a.c").text
    assert "f(long a)" in view and "f(int b)" in view and "compute" not in view


def test_one_bad_python_line_costs_only_its_function(distiller):
    text = module(3) + "def f(a, (:\n    return 1\n\n" + module(3, "later")
    digest = checked(distiller, text, path="a.py")
    assert len(digest.folds) == 6 and "def f(a, (:" in digest.text


@pytest.mark.parametrize("name", ["A.java", "A.js"])
def test_a_static_block_folds(distiller, name):
    assert (
        "compute"
        not in checked(distiller, f"class A {{\n  static {{\n{BODY}  }}\n}}\n", path=name).text
    )


def test_one_short_line_is_not_folded(distiller):
    view = checked(distiller, "def price(a):\n    return a.price * a.units\n\n" + module()).text
    assert "return a.price * a.units" in view


@needs_grammars
@pytest.mark.parametrize(
    ("name", "definition", "symbol"),
    [
        ("a.c", "typedef unsigned long word_t;\n", "word_t"),
        ("a.c", "typedef struct node {\n  int a;\n} node_t;\n", "node_t"),
        ("a.rs", "pub type Outcome<T> = Result<T, Error>;\n", "Outcome"),
        ("a.ts", "module Shapes {\n  export const a = 1;\n}\n", "Shapes"),
    ],
)
def test_a_type_by_any_spelling_can_be_expanded(distiller, name, definition, symbol):
    head = {"a.c": "void", "a.rs": "fn", "a.ts": "function"}[name]
    handle = distiller.digest(definition + f"{head} a() {{\n{BODY}}}\n" * 4, path=name).handle
    assert distiller.expand(handle, symbol=symbol) == definition


def test_a_symbol_is_found_in_a_large_file_whose_look_misleads(distiller):
    methods = "".join(f"  public int Run{n}(int[] items)\n  {{\n{BODY}  }}\n" for n in range(600))
    handle = distiller.digest(f"public class A : B\n{{\n{methods}}}\n", path="A.cs").handle
    assert distiller.expand(handle, symbol="Run500").startswith("  public int Run500(")


def test_a_latin_1_file_gives_text_that_can_be_sent(distiller, tmp_path):
    (path := tmp_path / "a.py").write_bytes(b"NAME = 'caf\xe9'\n" + module().encode())
    for text in (
        distiller.inspect_skeleton(path),
        distiller.inspect_skeleton(tmp_path),
        distiller.build_prompt(path, "Fix it."),
        distiller.view_file(path, 1, 1),
    ):
        assert "caf\ufffd".encode() in text.encode()


@pytest.mark.parametrize("indent", [1, None])
def test_a_notebooks_cells_fold_as_code(distiller, indent):
    sources = ["%matplotlib inline\n" + module(2), module(1, "later")]
    cells = [
        {"cell_type": "code", "source": source.splitlines(True) if indent else source}
        for source in sources
    ]
    digest = checked(distiller, json.dumps({"cells": cells}, indent=indent), path="a.ipynb")
    assert [fold.name for fold in digest.folds] == ["step_0", "step_1", "later_0"]
    assert "def later_0(" in digest.text and "order.price" not in digest.text


LOOP = "if [ -f x ]; then\n  echo found\nfi\nfor f in a b; do\n  make all install\ndone\n"


@pytest.mark.parametrize("around", ["not ok 1\n# expected 3\n{}", "# Install\n\nRun this\n\n{}"])
def test_text_that_quotes_shell_is_not_bash(distiller, around):
    assert checked(distiller, around.format(LOOP) * 40).kind != "code"


PLAIN = BODY.replace("+=", "=").replace(";", "")
# A file's name, its text, and what its view must have.
MUST_SHOW = [
    ("a.cs", f"class A\n{{\n  int Total\n  {{\n  get\n  {{\n{BODY}  }}\n  }}\n}}\n", "int Total"),
    (
        "a.cs",
        f"class A {{\n void a() {{\n{BODY}  int Own(int x) // why\n  {{\n{BODY}  }}\n }}\n}}\n",
        "Own(",
    ),
    (
        "a.kt",
        f"class A {{\n  companion object {{\n  fun a() {{\n{PLAIN}  }}\n  }}\n}}\n",
        "companion",
    ),
    ("a.kt", f"/**\n * Cuts /* and\n * also */ out.\n */\nfun a() {{\n{PLAIN}}}\n", "out.\n */"),
    (
        "a.kts",
        f"android {{\n  minSdk = 24\n  compileSdk = 34\n}}\nfun a() {{\n{PLAIN}}}\n",
        "minSdk",
    ),
    ("a.php", f"<?php\nfunction a() {{\n{BODY}}}\n// end ?><b><?= kept() ?></b>\n", "kept()"),
    ("a.sh", f"echo '\n# a\n# b\n# c' > f\nkept() {{\n{LOOP}}}\n", "kept()"),
    ("a.sh", f"rm a \\\n  # -v\necho b\nf() {{\n{LOOP}}}\n", "# -v\necho b"),
    ("a.lua", f"--[===[ One.\nTwo. ]===]\nfunction a()\n{PLAIN}end\n", "One. ]===]"),
    ("a.lua", f"---@class Config\n---@field url string\nfunction a()\n{PLAIN}end\n", "@field url"),
    (
        "a.rb",
        f"class A\n  def a\n{PLAIN.replace('    ', '  ')}  end\n  def kept; end\nend\n",
        "  def kept",
    ),
    (
        "a.scala",
        f"object A:\n  def a =\n{PLAIN}\n  /** Doc. */\n  def b =\n{PLAIN}\n",
        "/** Doc. */",
    ),
    (
        "a.swift",
        f'    text\n    """)\n}}\nfunc kept() {{\n{PLAIN}    s("""\n    a\n    """)\n}}\n',
        "func kept",
    ),
]


@pytest.mark.parametrize("level", ["signatures", "names"])
@pytest.mark.parametrize(("name", "text", "shown"), MUST_SHOW, ids=[case[2] for case in MUST_SHOW])
def test_odd_syntax_hides_nothing_that_matters(distiller, name, text, shown, level):
    if not has_grammar(language_of_path(name)):
        pytest.skip("needs the [code-all] extra")
    assert shown in checked(distiller, text, path=name, level=level).text
    times = 1 if name == "a.swift" else 30  # enough for leaves to be skipped
    assert distiller.digest(text * times, path=name, level=level).text.count(shown) == times


@pytest.mark.parametrize("name", LANGUAGES)
def test_no_sign_has_a_group_that_would_score_for_another_language(name):
    assert not any(re.compile(sign).groups for sign in LANGUAGES[name].signs)


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.name)
def test_each_case_is_recognised_without_its_path(distiller, path):
    language = language_of_path(path.name)
    if not has_grammar(language):
        pytest.skip("needs its grammar")
    looks_like = "typescript" if path.name == "flow.js" else language.name
    assert distiller.digest(read(path)).language == looks_like
