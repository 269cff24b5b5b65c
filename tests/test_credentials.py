"""Credentials are neither served by the file tools nor stored."""

import json
import re

import pytest
from long_runs import FORMATS, requests, steps, tokens
from samples import chat, command, module, output, shell
from test_lifetimes import UnreliableStore

import distil
from distil.tokens import estimate_tokens

DOTENV = "".join(f"SERVICE_{n}_API_KEY=hunter2-{n:032}\n" for n in range(400))
OPAQUE = "".join(f"machine host{n}.example login ada password hunter2-{n}\n" for n in range(900))
KEY = "-----BEGIN PRIVATE KEY-----\n" + f"{'hunter2A' * 8}\n" * 300 + "-----END PRIVATE KEY-----\n"
ENVIRONMENT = "PATH=/usr/bin:/bin\n" + "".join(f"VAR_{n}=hunter2 {n}\n" for n in range(2000))
SECRETS = {".env": DOTENV, "a/.ENV.local": DOTENV, ".git/config": OPAQUE, "id_ed25519": KEY}
SECRETS |= {"deploy": KEY, ".netrc": OPAQUE, ".aws/credentials": OPAQUE}


@pytest.fixture
def root(tmp_path):
    top = tmp_path / "top"
    for name, text in {**SECRETS, ".env.example": "KEY=\n", "keys.py": module()}.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text)
    (top / "notes.txt").symlink_to(".env")
    return top


def stored(distiller):
    return b"".join(distiller.store.get(entry.key) for entry in distiller.store.entries())


@pytest.mark.parametrize("path", [*SECRETS, "notes.txt", "a/../.env"])
@pytest.mark.parametrize("tool", ["view_file", "inspect_skeleton"])
def test_the_file_tools_refuse_credentials_unless_allowed(root, tool, path):
    strict = distil.Distiller(store=distil.MemoryStore(), root=root)
    assert "holds credentials" in strict.call_tool(tool, {"path": path})
    allowing = distil.Distiller(store=distil.MemoryStore(), root=root, allow_paths=["*"])
    assert "hunter2" in allowing.call_tool(tool, {"path": path})
    assert b"hunter2" not in stored(allowing)


def test_other_files_are_served(root):
    distiller = distil.Distiller(store=distil.MemoryStore(), root=root, allow_paths=[".netrc"])
    assert distiller.view_file(".env.example") == "1\tKEY=\n" and distiller.view_file("keys.py")
    assert "hunter2" not in distiller.inspect_skeleton(".")
    with pytest.raises(distil.PathError):
        distiller.view_file(".env")


@pytest.mark.parametrize(
    "step",
    [
        shell("cat .netrc | sort", OPAQUE),
        shell("cd ~/.aws && grep -v '#' credentials", OPAQUE),
        shell("sh -c 'base64 < .env'", OPAQUE),
        shell("docker exec web printenv", OPAQUE),
        shell("env | sort", OPAQUE),
        shell("./debug.sh", ENVIRONMENT[:9000]),
        shell(
            "ssh web cat /srv/app/.pgpass", "".join(f"db{n}:*:*:a:hunter2\n" for n in range(900))
        ),
        shell("docker exec -it web cat .npmrc", DOTENV.lower()),
        shell("./debug.sh", json.dumps({"returncode": 0, "output": DOTENV})),
        ("Read", {"file_path": "/app/.npmrc"}, OPAQUE),
    ],
    ids=lambda step: str(step[1]),
)
def test_credentials_pass_through_and_are_not_stored(distiller, step):
    assert distiller.digest_messages(chat(step)) == chat(step)
    assert b"hunter2" not in stored(distiller)


@pytest.mark.parametrize("line", ["source .env && ./serve", "env PORT=1 ./serve", "ls -a; ./serve"])
def test_using_credentials_is_not_showing_them(distiller, line):
    assert (
        distiller.digest_messages(chat(shell(line, output("server.log"))))[2]["content"][0] == "["
    )
    assert stored(distiller)


def test_an_exempt_path_is_exempt_through_a_filter():
    policy = distil.Policy(exempt_paths=["private/*"])
    distiller = distil.Distiller(store=distil.MemoryStore(), policy=policy)
    messages = chat(shell("grep . private/a.txt | sort", OPAQUE))
    assert distiller.digest_messages(messages) == messages


def test_digest_says_why(distiller):
    for digest in (distiller.digest(DOTENV), distiller.digest(OPAQUE, path=".netrc")):
        assert "credentials" in digest.reason
    assert stored(distiller) == b""


def test_run_stores_no_credentials(root):
    assert command("run", "--", "cat", root / ".netrc").stdout == OPAQUE.encode()
    assert b"originals: 0\n" in command("store", "stats").stdout


SECRET = "hunter2-9f8e7d6c5b4a"
VARIABLES = {"HOME": "/root", "PATH": "/usr/bin:/bin", "BILLING_API_KEY": SECRET, "LANG": "C"}
VARIABLES |= {"PARTNER": f"{SECRET}-partner", "DEBUG": "1"}
ASSIGNED = [f"{name}={value}" for name, value in VARIABLES.items()]
KEY_LINES = [f"hunter2{n:02}" + "QUJD" * 14 for n in range(20)] + ["hunter2=="]
LABEL = "RSA PRIVATE KEY"
SPELLINGS = {
    "assignments": ASSIGNED,
    "declared": [f'declare -x {name}="{value}"' for name, value in VARIABLES.items()],
    "one line": [" ".join(ASSIGNED)],
    "JSON": json.dumps(VARIABLES, indent=2).split("\n"),
    "JSON on a line": [json.dumps(VARIABLES)],
    "JSON in JSON": [json.dumps({"message": json.dumps(VARIABLES)})],
    "a dict": [f"environ({VARIABLES!r})"],
    "a list": json.dumps(ASSIGNED, indent=2).split("\n"),
    "Node": [f"  {name}: '{value}'," for name, value in VARIABLES.items()],
    "columns": [f"{name:<24}{value}" for name, value in VARIABLES.items()],
    "Kubernetes": [json.dumps([{"name": n, "value": v} for n, v in VARIABLES.items()])],
    "one variable": [f"export DB_PASSWORD='{SECRET}'"],
    "a URL": [f"DATABASE_URL=postgres://ada:{SECRET}@db/shop"],
    **{
        f"as {form}": [form.format(name, value) for name, value in VARIABLES.items()]
        for form in ("{} = '{}'", "{} {}", "| {} | {} |", "('{}', '{}')", "[{}] => {}", "{}=$'{}'")
    },
    "in colour": [f"\x1b[1m{name}\x1b[0m={value}" for name, value in VARIABLES.items()],
    "an option": [f"JAVA_OPTS=-Xmx1g -DDB_PASSWORD={SECRET}"],
    "a key in JSON": [json.dumps("\n".join([*KEY_LINES, f"-----END {LABEL}-----"]))],
    "a key": [f"-----BEGIN {LABEL}-----", *KEY_LINES, f"-----END {LABEL}-----"],
    "a key's end": [*KEY_LINES, f"-----END {LABEL}-----"],
    "a hit": [f"./deploy/.env:3:partner={SECRET}"],
}
PREFIXES = ["", "    ", "api-1  | ", "2026-03-02T09:00:00.000Z INFO: "]
LOG = output("server.log")


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("prefix", PREFIXES)
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_secret_in_a_log_is_sent_but_never_stored(distiller, spelling, prefix, ending):
    middle = "".join(prefix + line + ending for line in SPELLINGS[spelling])
    messages = chat(shell("./serve", LOG[:20_000].rpartition("\n")[0] + "\n" + middle + LOG))
    sent = distiller.digest_messages(messages)
    view = sent[2]["content"]
    assert len(view) < 10_000 and b"hunter2" not in stored(distiller)
    assert set(re.findall(r"hunter2[\w-]*", middle)) <= set(re.findall(r"hunter2[\w-]*", view))
    assert "withheld]" in distiller.expand(view[8:20])
    restarted = distil.Distiller(store=distiller.store)
    assert restarted.digest_messages(messages) == restarted.digest_messages(sent) == sent
    assert restarted.restore(sent) == messages and b"hunter2" not in stored(distiller)


@pytest.mark.parametrize(
    "lines",
    [
        ".aws/credentials:2:aws_secret_access_key = hunter2\n",
        "home/.npmrc-4-//r.example/:_authToken=hunter2\nhome/.npmrc:5:email=hunter2@example.com\n",
        "==> config/.env <==\npartner=hunter2\n\n==> README <==\n",
        "diff --git a/.env b/.env\n--- a/.env\n+++ b/.env\n@@ -1 +1 @@\n+partner=hunter2\ndiff x\n",
    ],
)
def test_lines_quoted_from_a_credential_file_are_not_stored(distiller, lines):
    for text in (lines + LOG, lines):
        distiller.digest_messages(chat(shell("./look", text), *steps(40)), window=2500)
        distiller.digest(text * 9)
    assert b"hunter2" not in stored(distiller)


@pytest.mark.parametrize(
    "text",
    [
        "KEY_UP: 'ArrowUp',\nKEY_DOWN: 'ArrowDown',\nENTER_KEY: 'Return',\nTAB_KEY: 'Tabulate',\n",
        'API_KEY = os.environ["API_KEY"]\nexport TOKEN=$GITHUB_TOKEN\nPASSWORD=********\n',
        "OPENAI_API_KEY=your-key-goes-here-123\nCACHE_KEY=linux-9f8e7d6c5b4a\n",
        "    API_KEY=config.s3_access_key,\nrow.key:str = 1\nprocess.env:readonly thing\n",
        'HEADER = "-----BEGIN PRIVATE KEY-----"\n',
    ],
)
def test_what_only_names_a_secret_expands_byte_for_byte(distiller, text):
    view = distiller.digest_messages(chat(shell("./serve", text + LOG)))[2]["content"]
    assert distiller.expand(view[8:20]) == text + LOG


@pytest.mark.parametrize("command", ["cat .env", "./debug.sh", "cat .env; make"])
def test_the_ceiling_holds_for_a_flood_of_secrets(distiller, command):
    text = "".join(f"SERVICE_{n}_API_KEY=hunter2-{n * 7919:032}\n" for n in range(5000))
    view = distiller.digest_messages(chat(shell(command, text)))[2]["content"]
    assert estimate_tokens(view) <= 25_000 and "neither shown nor stored" in view
    assert b"hunter2" not in stored(distiller)


def test_a_failure_shows_after_a_credential_file(distiller):
    text = DOTENV * 4 + LOG + "FATAL: the ledger is locked\n"
    view = distiller.digest_messages(chat(shell("cat .env && ./serve", text)))[2]["content"]
    assert "FATAL: the ledger is locked" in view and estimate_tokens(view) <= 25_000


@pytest.mark.parametrize("form", FORMATS)
def test_the_window_holds_however_many_steps_have_secrets(distiller, form):
    def made():
        for n in range(12):
            text = "".join(f"PARTNER_{i}_TOKEN=hunter2-{n}-{i:09}\n" for i in range(25))
            yield shell(f"ssh web{n} cat .env", text.lower())
            yield "Write", {"file_path": ".env", "content": text.lower()}, "Written."
            yield shell(f"API_KEY=hunter2-{n:09} ./deploy", LOG[:3000] + "\n" + text[:41])
            yield "run", {"command": "./serve", "env": {"API_KEY": f"hunter2-{n:09}"}}, "ok"
            yield shell("printenv API_KEY", "hunter2\n")
        yield shell("cat .env", DOTENV)

    for history in requests(form, made()):
        sent = distiller.digest_messages(history, window=3000)
        assert tokens(sent) <= 3000
    assert b"hunter2" not in stored(distiller)
    assert len(distiller.restore(sent)) == len(history)


def test_a_changed_secret_is_never_called_the_same(distiller):
    first, second = (f"{module(6)}export API_KEY={SECRET}{n}\n{module(2, 'b')}" for n in (1, 2))
    sent = distiller.digest_messages(chat(shell("cat a.sh", first), shell("cat a.sh", second)))
    assert f"{SECRET}2" in sent[4]["content"] and "as shown" not in sent[4]["content"]


@pytest.mark.parametrize("has_outage", [False, True])
def test_a_history_with_secrets_restores_after_restarts(has_outage):
    store, kept, count = UnreliableStore(), [{"role": "user", "content": "Go."}], 1
    for n, (tool, arguments, result) in enumerate(steps(30)):
        store.can_read = store.can_write = not (has_outage and 12 < n < 20)
        result = f"{LOG[:3000]}\nAPI_KEY={SECRET}{n}\n{result}" if n % 4 == 2 else result
        new = list(FORMATS["chat"][0](n, tool, arguments, result))
        new += [{"role": "system", "content": "Mind the time."}] if n == 9 else []
        kept = distil.Distiller(store=store).digest_messages([*kept, *new], window=2500)
        count += len(new)
    assert len(distil.Distiller(store=store).restore(kept)) == count
