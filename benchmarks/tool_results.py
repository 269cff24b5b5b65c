"""CI logs beside the peers and two baselines of equal size, and JSON arrays as tables."""

from __future__ import annotations

import json
import random
import re

import inputs
import peers

import distil
from distil.gates.reading import readable
from distil.gates.replay import saving
from distil.tokens import exact_counter

count = exact_counter()
KEYWORDS = re.compile(r"error|fail|fatal|panic|exception|traceback|assert|exit code", re.IGNORECASE)


def squeezed(text: str) -> str:
    return " ".join(re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", text).split())


def critical_signals(log: str, labels: dict) -> list[list[str]]:
    """The spellings of each critical signal that occurs in the log."""
    signals = [s for s in labels["required_signals"] if s["importance"] == "critical"]
    spellings = ([s.get("value") or s.get("file"), *s.get("aliases", [])] for s in signals)
    squeezed_log = squeezed(log)
    found = ([squeezed(text) for text in texts if text] for texts in spellings)
    return [texts for texts in found if any(text in squeezed_log for text in texts)]


def last_lines(lines: list[str], tokens: int) -> str:
    kept = []
    for line in reversed(lines):
        tokens -= count(line + "\n")
        if tokens < 0:
            break
        kept.append(line)
    return "\n".join(reversed(kept))


def logs() -> dict:
    paths = sorted((peers.DATA / "logs").glob("*.log"))
    texts = [path.read_bytes().decode() for path in paths]
    labels = [json.loads(path.with_suffix(".json").read_bytes()) for path in paths]
    signals = list(map(critical_signals, texts, labels))
    warm_up = [{"text": inputs.text_of("log", 50_000)}]
    raced = peers.race(
        ["distil", "headroom", "distil-llm"], "log", warm_up, [{"text": t} for t in texts]
    )
    raced.update({"tail": {"outputs": []}, "grep and tail": {"outputs": []}})
    for text, view in zip(texts, raced["distil"]["outputs"]):
        lines, size = readable(text).split("\n"), count(view)
        matches = last_lines(list(filter(KEYWORDS.search, lines)), size // 2)
        raced["tail"]["outputs"].append(last_lines(lines, size))
        raced["grep and tail"]["outputs"].append(
            f"{matches}\n{last_lines(lines, size - count(matches))}"
        )
    results = {"critical_signals": sum(map(len, signals))}
    for name, run in raced.items():
        views = run.pop("outputs")
        pairs = zip(map(squeezed, views), signals)
        kept = sum(
            any(text in view for text in texts) for view, wanted in pairs for texts in wanted
        )
        run["kept_percent"] = round(100 * kept / results["critical_signals"], 1)
        results[name] = {**run, "mean_tokens": round(sum(map(count, views)) / len(views))}
    return results


def arrays() -> dict:
    chance = random.Random(0)
    recorded = peers.HERE.parent / "corpus" / "outputs"
    events = (recorded / "job-events.jsonl").read_text().splitlines()
    sets = {
        "stock report": json.loads((recorded / "stock-report.json").read_text()),
        "job events": list(map(json.loads, events)),
        "generated, nested": [inputs.record(chance, number) for number in range(50)],
    }
    distiller, results = distil.Distiller(store=distil.MemoryStore()), {}
    for name, records in sets.items():
        text = json.dumps(records, indent=2)
        digest = distiller.digest(text, budget=10**6)
        assert not digest.folds
        results[name] = {
            "records": len(records),
            "saved_percent": saving(count(text), count(digest.text)),
        }
    return results


if __name__ == "__main__":
    peers.save("tool_results", {"logs": logs(), "arrays": arrays()})
