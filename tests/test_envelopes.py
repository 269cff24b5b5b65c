import json

import pytest
from samples import CASES, checked, module, numbered, output, read, window

TEXT = module()
PART = window(TEXT, 28, 90)


def as_cat(path, body):
    return f"Here's the result of running `cat -n` on {path}:\n{body}"


# Each shows lines 28 to 90, with the notices that must stay.
READS = {
    "unpadded tab": numbered(PART, 28, "{}\t{}"),
    "arrow and reminder": numbered(PART, 28, "{:6}\u2192{}")
    + "\n<system-reminder>\nMind the file.\n</system-reminder>\n",
    "partial view": "<system-reminder>[Truncated: PARTIAL view]</system-reminder>\n\n"
    + numbered(PART, 28, "{}\t{}"),
    "cat -n": as_cat("/a.py", numbered(PART, 28)),
    "window": "[File: /a.py (108 lines total)]\n(27 more lines above)\n"
    + numbered(PART, 28, "{}:{}")
    + "(18 more lines below)\n",
    "status header": "\nIMPORTANT: The file content has been truncated.\n"
    "Status: Showing lines 28-90 of 108 total lines.\nAction: To read more, use start_line.\n\n"
    f"--- FILE CONTENT (truncated) ---\n{PART}",
    "bars in JSON": json.dumps(
        [{"query": "a.py", "result": numbered(PART, 28, "{:3} | {}"), "success": True}]
    ),
    "file header": "File: a.py\n" + numbered(PART, 28, "{:3} | {}"),
    "tags": "<path>/a.py</path>\n<type>file</type>\n<content>\n"
    + numbered(PART, 28, "{}: {}")
    + "\n(Showing lines 28-90 of 108. Use offset=91 to continue.)\n</content>",
    "bar, no space": numbered(PART, 28, "{:6}|{}"),
    "two spaces": numbered(PART, 28, "{:6}  {}") + "[Read 63 lines (lines 28-90 of 108 total).]",
    "range header": f"@@ lines 28-90 of 108 | next offset 90 @@\n{PART}",
}
LOG = output("pytest-verbose-colour.log")
SHELLS = {
    "Exit code 3": f"Exit code 3\n{LOG}",
    "[Command finished with exit code 3]": f"{LOG}[Current working directory: /p]\n"
    "[Command finished with exit code 3]",
    "OBSERVATION:": f"OBSERVATION:\n{LOG}",
    '"returncode": 3': json.dumps({"returncode": 3, "output": LOG}),
    "<returncode>3</returncode>": f"<returncode>3</returncode>\n<output>\n{LOG}</output>",
    "Process exited with code 3": "Chunk ID: a1\nWall time: 0.5 seconds\n"
    f"Process exited with code 3\nOriginal token count: 9\nOutput:\n{LOG}",
    '"exit_code": 3': json.dumps({"output": LOG, "metadata": {"exit_code": 3}}),
    "Exit Code: 3": f"<untrusted_context>\nOutput: {LOG}Exit Code: 3\n</untrusted_context>",
    "[Command exited with code 3]": f"[Command exited with code 3]\n{LOG}",
    "... [900 characters truncated] ...": LOG.replace(
        "\n", "\n... [900 characters truncated] ...\n", 30
    ).replace("... [900 characters truncated] ...\n", "", 29),
}


@pytest.mark.parametrize("form", READS)
def test_reads_fold_at_the_files_own_lines(distiller, form):
    digest = checked(distiller, READS[form])
    assert [fold[:3] for fold in digest.folds] == [
        (2 + 9 * n, 8 + 9 * n, f"step_{n}") for n in range(3, 10)
    ]
    assert "step_4_0 = " in distiller.expand(digest.handle, lines=38)
    assert distiller.expand(digest.handle, lines=38).count("\n") == 1


@pytest.mark.parametrize("notice", SHELLS)
def test_exit_codes_and_notices_always_show(distiller, notice):
    digest = checked(distiller, SHELLS[notice], budget=400)
    assert digest.kind == "log"
    assert notice in digest.text and "2 failed, 306 passed" in digest.text


def test_the_path_comes_from_the_header(distiller):
    text = as_cat("/src/Timer.swift", numbered(read(CASES / "Routes.kt")))
    assert checked(distiller, text).language == "swift"


def test_a_clipped_read_keeps_its_note_and_its_numbers(distiller):
    clip = "<response clipped><NOTE>Search the file.</NOTE>\n"
    text = as_cat(
        "/a.py", numbered(window(TEXT, 1, 40)) + clip + numbered(window(TEXT, 70, 108), 70)
    )
    digest = checked(distiller, text)
    assert clip in digest.text
    assert digest.folds[-1][:3] == (101, 107, "step_11")


def test_lines_below_a_cut_of_unknown_size_are_another_part(distiller):
    text = f"<output_head>\n{window(TEXT, 1, 36)}</output_head>\n<output_tail>\n"
    digest = checked(distiller, f"{text}{window(TEXT, 73, 108)}</output_tail>")
    assert digest.folds[0].handle.endswith(":2-8") and digest.folds[-1].handle.endswith(":29-35@2")


@pytest.mark.parametrize("header", ["==> {} <==\n", "--- {} ---\n", "$ cat {}\n"])
def test_several_files_each_have_their_kind_and_numbers(distiller, header):
    files = {"a.py": TEXT, "b.json": output("stock-report.json"), "c.go": read(CASES / "server.go")}
    digest = checked(distiller, "".join(header.format(n) + text for n, text in files.items()))
    assert "[table of 80 rows" in digest.text
    handle = next(fold.handle for fold in digest.folds if fold.name == "Server.Handle")
    assert distiller.expand(handle) == window(files["c.go"], 14, 16)


def test_several_commands_each_have_their_kind(distiller):
    text = output("grep.txt") + output("git-diff.diff") + LOG
    view = checked(distiller, text, budget=6000).text
    assert "c/wordfreq.c:\n" in view and "diff --git" in view and "306 passed" in view
    assert view.count("PASSED") < 3


def test_an_id_column_is_no_gutter(distiller):
    text = "id\tname\tunits\n" + "".join(f"{n}\titem{n}\t{n % 7}\n" for n in range(1, 900))
    digest = checked(distiller, text, budget=200)
    assert digest.kind == "table" and "\n1\titem1\t" in digest.text


def test_a_first_line_in_brackets_does_not_shift_the_numbers(distiller):
    text = "[INFO] 12 lines of banner follow\n" + output("server.log")
    assert distiller.expand(checked(distiller, text).handle, lines=1) == window(text, 1, 1)


def test_many_files_still_meet_a_small_budget(distiller):
    text = "".join(f"==> f{n}.py <==\n{module(1, f'f{n}')}" for n in range(200))
    assert "f0.py" in checked(distiller, text, budget=300).text


LOOKALIKES = {
    "months.py": "MONTHS = {\n"
    + "".join(f'    {n}: _("month {n}"),\n' for n in range(1, 99))
    + "}\n",
    "users.csv": "id|name\n" + "".join(f"{n}|user{n}\n" for n in range(500, 2500)),
    "rain.tsv": "".join(f"{n}\t{n % 9}.5\tnorth\n" for n in range(1900, 3900)),
    "mail.json": json.dumps({"name": "a", "content": "A line of the mail.\n" * 900}, indent=1),
    "terminal.txt": "$ ./report\n" + output("server.log"),
}


@pytest.mark.parametrize("name", LOOKALIKES)
def test_a_file_that_only_looks_wrapped_keeps_its_own_lines(distiller, name):
    text = LOOKALIKES[name]
    handle = checked(distiller, text, path=name, budget=300).handle
    assert distiller.expand(handle, lines="1-2") == window(text, 1, 2)


def test_a_file_on_disk_has_no_envelope(distiller, tmp_path):
    text = "File: notes.txt\n" + output("server.log")
    (tmp_path / "a.txt").write_text(text)
    handle = distiller.inspect_skeleton(tmp_path / "a.txt")[8:20]
    assert distiller.expand(handle) == text
    assert distiller.expand(handle, lines=10) == window(text, 10, 10)


def test_a_files_own_first_line_is_no_header(distiller):
    text = "File: other.txt\n" + "".join(f"entry {n} of the list\n" for n in range(2, 900))
    digest = distiller.digest(text, path="all.txt", budget=200)
    assert distiller.expand(digest.handle, lines=50) == "entry 50 of the list\n"
