"""Texts and checks that several test files use."""

import importlib.util
import json
import subprocess
import sys
from pathlib import Path

import pytest

import distil
from distil.gates.inputs import History
from distil.gates.report import Report
from distil.gates.transcript import results_of
from distil.gates.trial import Pair
from distil.gates.truth import untruth
from distil.gates.validate import check_history

ROOT = Path(__file__).parent.parent
CASES = Path(__file__).parent / "cases"
CORPUS = ROOT / "corpus"
HAS_GRAMMARS = importlib.util.find_spec("tree_sitter") is not None
needs_grammars = pytest.mark.skipif(not HAS_GRAMMARS, reason="needs the [code] extra")


def has_grammar(language):
    return HAS_GRAMMARS and importlib.util.find_spec(language.grammars[0].split(":")[0]) is not None


def read(path):
    return Path(path).read_bytes().decode()


def output(name):
    return read(CORPUS / "outputs" / name)


def module(functions=12, name="step", lines=6):
    """Python in which every line is unique. Function N starts on line 1 + N * (lines + 3)."""
    return "".join(
        f"def {name}_{n}(order, rate):\n"
        + "".join(
            f"    {name}_{n}_{i} = order.price * rate + {n * 100 + i}\n" for i in range(lines)
        )
        + f"    return {name}_{n}_0 + order.shipping\n\n"
        for n in range(functions)
    )


def numbered(text, first=1, form="{:6}\t{}"):
    lines = text.removesuffix("\n").split("\n")
    return "".join(form.format(number, line) + "\n" for number, line in enumerate(lines, first))


def window(text, first, last):
    return "".join(line + "\n" for line in text.split("\n")[first - 1 : last])


def checked(distiller, text, **options):
    """Digest a text, and hold the view to every promise."""
    digest = distiller.digest(text, **options)
    assert not (digest.reason or "").startswith("internal error"), digest.reason
    assert digest == distiller.digest(text, **options)
    if digest.handle is None:
        assert digest.text == text and digest.reason
        return digest
    assert len(digest.text) < len(text) and digest.tokens_after <= digest.tokens_before
    assert digest.tokens_after <= options.get("budget", digest.tokens_after)
    assert distiller.expand(digest.handle) == text
    assert all(distiller.expand(fold.handle) for fold in digest.folds)
    assert distiller.digest(digest.text).text == digest.text
    problem = untruth(distiller, Pair("text", text, digest.text))
    assert problem is None, problem
    return digest


def chat(*steps, task="Fix the bug."):
    """OpenAI chat messages from (tool, arguments, result) steps."""
    messages = [{"role": "user", "content": task}]
    for index, (tool, arguments, result) in enumerate(steps):
        function = {"name": tool, "arguments": json.dumps(arguments)}
        call = {"id": f"call_{index}", "type": "function", "function": function}
        messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    return messages


def ranged(text, first, last, tool="Read"):
    arguments = {"file_path": "a.py", "offset": first, "limit": last - first + 1}
    return tool, arguments, numbered(window(text, first, last), first)


def shell(command, result):
    return "bash", {"command": command}, result


def validated(distiller, messages):
    """What is sent, once the gates' reader has rebuilt it."""
    report = Report("validate")
    check_history(report, distiller, History("history", messages, "test"))
    assert report.failures == [], report.failures
    return distiller.digest_messages(messages)


def views(*steps, task="Fix the bug.", **policy):
    distiller = distil.Distiller(store=distil.MemoryStore(), policy=distil.Policy(**policy))
    return [result.text for result in results_of(validated(distiller, chat(*steps, task=task)))]


def shows(view, text):
    return all(line in view for line in text.split("\n"))


def command(*words, **options):
    """Run `distil` as a process of its own."""
    return subprocess.run(
        [sys.executable, "-m", "distil", *map(str, words)], capture_output=True, **options
    )
