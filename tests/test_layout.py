import ast
import graphlib
import subprocess
import sys
from pathlib import Path

import distil

PACKAGE = Path(distil.__file__).parent
# A module may import from its own layer and from those before it.
LAYERS = [
    "errors patterns values ranges spans markers view tokens threads words worker credentials"
    " definitions lazy",
    "store unwrap code structure accounts",
    "selection data",
    "kinds",
    "core",
    "pipeline",
    "repository",
    "conversation",
    "distiller default",
    "gates integrations",
    "cli __main__ __init__",
]
RANK = {name: rank for rank, layer in enumerate(LAYERS) for name in layer.split()}


def imports():
    files = {
        ".".join(path.relative_to(PACKAGE).with_suffix("").parts): path
        for path in PACKAGE.rglob("*.py")
        if "corpus" not in path.relative_to(PACKAGE).parts
    }
    graph = {name: set() for name in files}
    for name, path in files.items():
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "distil":
                base = node.module.split(".")[1:]
                targets = {".".join(base), *(".".join([*base, a.name]) for a in node.names)}
                graph[name] |= targets & files.keys()
    return graph


def test_imports_point_one_way():
    graph = imports()
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) > 50  # raises on a cycle
    for name, targets in graph.items():
        assert all(RANK[t.split(".")[0]] <= RANK[name.split(".")[0]] for t in targets), name


def test_every_public_name_loads_and_no_module_shares_one():
    assert all(callable(getattr(distil, name)) for name in distil.__all__)
    assert not set(distil.__all__) & set(RANK)


def test_import_does_no_work(tmp_path):
    script = "from distil import *; import sys; assert 'subprocess' not in sys.modules"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert done.stdout == b"" and list(tmp_path.iterdir()) == []


def test_the_reader_shares_nothing_with_what_it_checks():
    for name, targets in imports().items():
        if name.startswith(("gates.reader", "gates.transcript", "gates.reading")):
            assert all(target.startswith("gates.") for target in targets), name
