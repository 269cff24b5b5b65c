"""What a tool is taken to do, what a user can say of it, and the guard on its writes."""

from pathlib import Path

import pytest
from samples import module, output, shell, views

import distil
from distil.conversation.calls import interpret
from distil.conversation.calls.effect import Action

PATH = {"path": "a.py"}
BAD = "def total(items): ...12-27\n"


@pytest.mark.parametrize(
    "tool, arguments, action",
    [
        ("write_stdin", {"chars": "y"}, Action.OTHER),
        ("dispatch_job", PATH, Action.OTHER),
        ("get_credit_report", PATH, Action.OTHER),
        ("patch_user", {"id": "1"}, Action.OTHER),
        ("TodoWrite", {"todos": []}, Action.OTHER),
        ("get_review_thread", PATH, Action.OTHER),
        ("expand", {"url": "u"}, Action.OTHER),
        ("view_file", PATH, Action.READ),
        ("mcp__editor__readFile", PATH, Action.READ),
        ("MultiEdit", PATH, Action.EDIT),
        ("create_or_update_file", PATH, Action.EDIT),
        ("str_replace_based_edit_tool", PATH, Action.EDIT),
        ("apply_patch", {"input": "*** Begin Patch"}, Action.EDIT),
        ("expand", {"handle": "0123456789ab"}, Action.OURS),
        ("mcp__distil__view_file", PATH, Action.OURS),
    ],
)
def test_names_match_by_word(tool, arguments, action):
    assert interpret(tool, arguments).action is action


@pytest.mark.parametrize(
    "command, lines",
    [
        (r"Get-Content src\a.py", (1, None)),
        ("get-content -Raw -Encoding utf8 -Path src/a.py", (1, None)),
        ("gc src/a.py -TotalCount 40", (1, 40)),
        ("Get-Content 'src/a.py' | Select-Object -Skip 10 -First 5", (11, 5)),
    ],
)
def test_powershell_reads(command, lines):
    request = interpret("shell", {"command": command})
    assert request.file.path == "src/a.py" and (request.first_line, request.line_count) == lines


def test_a_user_says_what_a_tool_is():
    step = "fetch_source", {"name": "src/a.py"}, module(4)
    assert "as last time" in views(step, step)[1]
    assert "as shown earlier" in views(step, step, tools={"fetch_*": "read"})[1]
    step = "run", {"line": "cat .env"}, module(60)
    assert views(step, tools={"run": "shell"}) == [module(60)] != views(step)
    with pytest.raises(distil.UsageError):
        distil.Policy(tools={"run": "runner"})


@pytest.mark.parametrize("tool", ["fetch_page", "fetch_and_read"])
def test_a_tool_has_a_budget_of_its_own_and_asking_again_wins(distiller, tool):
    step = tool, PATH, module(12)
    first, again = views(step, step, tool_budgets={"fetch*": 300})
    assert distiller.count_tokens(first) <= 300 and again == module(12)
    log = shell("pytest -v", output("pytest-verbose-colour.log"))
    assert views(log, tool_budgets={"fetch*": 300}) == views(log)


@pytest.mark.parametrize(
    "tool, arguments, is_stopped",
    [
        ("Write", {"file_path": "a.py", "content": BAD}, True),
        ("put", {"path": "a.py", "text": BAD}, True),
        ("bash", {"command": f"cat > a.py <<'E'\n{BAD}E"}, True),
        ("Edit", {"file_path": "a.py", "old_string": "x", "new_string": BAD}, True),
        ("Edit", {"file_path": "a.py", "old_string": BAD, "new_string": BAD + "x"}, False),
        ("Write", {"file_path": "notes.md", "content": BAD + "More."}, False),
        ("save_file", {"file_name": Path("a.py"), "contents": BAD}, True),
        ("shell", {"command": ["cd x", f"cat > a.py <<'E'\n{BAD}E"]}, True),
        ("shell", {"command": f"Set-Content a.py '{BAD}'"}, True),
        ("Write", {"file_path": "a\0", "content": BAD}, True),
        ("Edit", {"file_path": "u.psv", "old_string": "2|Bob|30", "new_string": "2|Bob|31"}, False),
        ("Write", {"file_path": "new.md", "content": "See \u2026/docs/x.md\n"}, False),
        ("send_message", {"text": BAD}, True),
        ("bash", {"command": f"grep -F '{BAD}' a.py"}, False),
    ],
)
def test_the_guard_checks_only_what_a_call_adds_to_a_file(
    distiller, tmp_path, tool, arguments, is_stopped
):
    (tmp_path / "notes.md").write_text(BAD)
    assert bool(distiller.check_call(tool, arguments, folder=str(tmp_path))) == is_stopped


def test_a_shell_pages_through_an_expansion(distiller):
    text = module(60)
    command, pages = f"distil expand {distiller.digest(text).handle} 2>&1", []
    while command:
        header, _, page = distiller.call_in_shell(command).partition("\n")
        command = header.partition("next: ")[2].removesuffix("]")
        pages.append(page)
    assert "".join(pages) == text and len(pages) > 1
    assert distiller.call_in_shell("distil expand 0123456789ab | head") is None


@pytest.mark.parametrize(
    "command",
    [
        "cat > a.txt <<-END\n\tone\n\tEND\nsed -i s/x/y/ b.py",
        "timeout -s KILL 30 sed -i s/x/y/ b.py",
        "sudo -u app env -u HOME LC_ALL=C nice -n 5 sed -i s/x/y/ b.py",
        "perl -0pi -e 's/x/y/' b.py",
        "perl -0777pi -e 's/x/y/' b.py",
    ],
)
def test_an_edit_is_seen_through_the_shells_spellings(command):
    assert "b.py" in [file.path for file, _ in interpret("bash", {"command": command}).changes]
