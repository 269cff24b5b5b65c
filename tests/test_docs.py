"""Python blocks in the docs run. A `text` block right after one is what it prints.

To rewrite those outputs, set UPDATE_CASES=1.
"""

import io
import os
import re
import subprocess
import sys
from contextlib import redirect_stdout

import pytest
from samples import CORPUS, ROOT, read

from distil.code.languages import LANGUAGES

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(
    r"(?:<!-- (not run|needs [\w.]+) -->\n)?```python\n(.*?)```\n(?:\n```text\n(.*?)```\n)?",
    re.DOTALL,
)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_print_what_the_page_shows(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "corpus").symlink_to(CORPUS)
    text, scope = read(page), {}
    for example in EXAMPLE.finditer(text):
        condition, code, shown = example.groups()
        if condition == "not run":
            continue
        if condition:
            pytest.importorskip(condition.removeprefix("needs "))
        with redirect_stdout(io.StringIO()) as output:
            exec(code, scope)
        printed = output.getvalue().rstrip("\n") + "\n"
        if shown is not None and os.environ.get("UPDATE_CASES"):
            updated = example[0][: example.start(3) - example.start()] + printed + "```\n"
            page.write_bytes(read(page).replace(example[0], updated).encode())
        else:
            assert shown in (None, printed)
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / target).exists(), target


def test_the_language_table_is_complete():
    page = read(ROOT / "docs/skeletons.md")
    assert all(f"| `{row.name}` | {row.suffixes} |" in page for row in LANGUAGES.values())


def test_the_agent_loop_runs():
    printed = subprocess.check_output([sys.executable, ROOT / "docs/agent_loop.py"], text=True)
    assert "def parse_args(" in printed and re.search(r"Net saving: \d+ tokens", printed)


def test_the_readme_quotes_a_real_result_and_its_view(distiller):
    before, after = re.findall(r"(?s)```text\n(.*?)```", read(ROOT / "README.md"))
    log = read(CORPUS / "outputs/pytest-verbose-colour.log")
    view = distiller.digest(log).text
    assert before in re.sub(r"\x1b\[[0-9;]*m", "", log) and after in view
    assert (log.count("\n"), view.count("\n")) == (348, 44)
