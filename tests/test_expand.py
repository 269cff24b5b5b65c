import sqlite3
import zlib

import pytest
from samples import CASES, command, module, numbered, read, window

import distil
from distil.core import archive

TEXT = module()


@pytest.fixture
def handle(distiller):
    return distiller.digest(TEXT).handle


@pytest.mark.parametrize("lines", ["10-12", "10:12", " 10 - 12 ", (10, 12), [10, 12]])
def test_lines(distiller, handle, lines):
    assert distiller.expand(handle, lines=lines) == window(TEXT, 10, 12)


def test_a_range_may_run_past_the_end(distiller, handle):
    assert distiller.expand(handle, lines="107-999") == window(TEXT, 107, 108)


@pytest.mark.parametrize("lines", ["0", "12-3", "500-600", "abc", "", "3@9", -1])
def test_bad_ranges(distiller, handle, lines):
    with pytest.raises(distil.BadRangeError):
        distiller.expand(handle, lines=lines)


@pytest.mark.parametrize("name", ["0123456789ab", "nonsense", "view:" + "0" * 32])
def test_unknown_handles(distiller, name):
    with pytest.raises(distil.UnknownHandleError):
        distiller.expand(name)


def test_a_symbol_comes_with_its_decorators(distiller):
    text = read(CASES / "decorated.py")
    found = distiller.expand(distiller.digest(text).handle, symbol="settle")
    assert found == text[text.index("@retry") : text.index("\n\ndef make_rounder")]


@pytest.mark.parametrize(
    ("name", "symbol", "first"),
    [
        ("server.go", "Server.Handle", "func (s *Server) Handle("),
        ("macros.rs", "Timer::reset", "    "),
        ("wrappers.js", "keeps the order", '  it("keeps the order"'),
        ("Routes.kt", "Router.best", "    fun best("),
        ("decorated.py", "größe", "    def größe("),
    ],
)
def test_symbols_in_each_spelling(distiller, name, symbol, first):
    handle = distiller.digest(read(CASES / name), path=name).handle
    found = distiller.expand(handle, symbol=symbol)
    assert found.startswith(first) and found in read(CASES / name)


def test_unknown_and_ambiguous_symbols_list_the_near_ones(distiller):
    method = "    def save(self):\n        self.database.write(self.fields, flush=True)\n" * 1
    handle = distiller.digest(f"class A:\n{method}class B:\n{method}{TEXT}").handle
    with pytest.raises(distil.AmbiguousSymbolError, match=r"A.save \(lines 2-3\), B.save"):
        distiller.expand(handle, symbol="save")
    with pytest.raises(distil.UnknownSymbolError) as error:
        distiller.expand(handle, symbol="saev")
    assert error.value.candidates[:2] == ("A.save", "B.save")


def test_grep_gives_file_line_numbers_and_context(distiller):
    handle = distiller.digest(numbered(TEXT, first=101)).handle
    found = distiller.expand(handle, grep=r"rate \+ 302$").split("\n")
    assert found[0] == "matches in 1 place"
    assert [line[:4] for line in found[1:]] == ["129-", "130-", "131:", "132-", "133-", ""]


def test_grep_takes_plain_text_that_is_no_pattern(distiller, handle):
    assert "10:def step_1(order" in distiller.expand(handle, grep="step_1(order")
    assert distiller.expand(handle, grep="absent").startswith("no line matches")


def test_a_pattern_that_backtracks_is_stopped(distiller):
    handle = distiller.digest(TEXT + "# " + "a" * 60 + "!\n").handle
    with pytest.raises(distil.UsageError, match="simpler pattern"):
        distiller.expand(handle, grep="(a+)+$")
    assert "step_3_1" in distiller.expand(handle, grep="step_3_[1]")


def test_a_handle_expands_in_another_process():
    assert command("expand", distil.digest(TEXT).handle).stdout.decode() == TEXT


def test_an_edited_blob_is_an_error_and_is_not_overwritten(tmp_path):
    store = distil.SQLiteStore(tmp_path / "store.db")
    distiller = distil.Distiller(store=store)
    handle = distiller.digest(TEXT).handle
    database = sqlite3.connect(tmp_path / "store.db", isolation_level=None)
    database.execute("UPDATE entries SET value = ? WHERE key = ?", (zlib.compress(b"x"), handle))
    database.close()
    with pytest.raises(distil.CorruptEntryError):
        distiller.expand(handle)
    assert command("store", "check", "--store", tmp_path / "store.db").returncode == 1
    assert distiller.expand(distiller.digest(TEXT).handle) == TEXT


def test_colliding_texts_never_share_a_handle(distiller, monkeypatch):
    monkeypatch.setattr(archive, "fingerprint", lambda data: "f" * 32)
    digests = [distiller.digest(module(name=name)) for name in "abcd"]
    assert [len(digest.handle or "") for digest in digests] == [12, 20, 32, 0]
    assert [distiller.expand(d.handle) for d in digests[:3]] == [module(name=n) for n in "abc"]


def test_tenants_cannot_expand_each_other(distiller, handle):
    other = distil.Distiller(store=distiller.store.in_namespace("other"))
    with pytest.raises(distil.UnknownHandleError):
        other.expand(handle)


def test_a_failing_store_gives_the_text_back(tmp_path, caplog):
    (tmp_path / "store.db").write_bytes(b"not a database" * 100)
    digest = distil.Distiller(store=distil.SQLiteStore(tmp_path / "store.db")).digest(TEXT)
    assert (digest.text, digest.handle, digest.fault) == (TEXT, None, True)
    assert digest.reason in caplog.text


def test_the_released_store_format_still_opens(tmp_path):
    fixture = CASES.parent / "fixtures" / "store-format-1.db"
    (tmp_path / "old.db").write_bytes(fixture.read_bytes())
    old = distil.Distiller(store=distil.SQLiteStore(tmp_path / "old.db"))
    assert old.expand("8b9a15ed5f6d") == TEXT + "# caf\u00e9 \udcff\r\n"
    assert old.expand("8044c416240c", lines="309") == "def step_1(order, rate):\n"
    tenant = distil.Distiller(store=old.store.in_namespace("acme"))
    assert tenant.expand("bd1e8035f65f") == TEXT


@pytest.mark.parametrize(
    "options", [{"level": "all"}, {"budget": 0}, {"budget": 1.5}, {"language": "cobol"}]
)
def test_wrong_arguments_raise_even_on_small_text(distiller, options):
    with pytest.raises(ValueError):
        distiller.digest("x", **options)


def test_a_constant_is_a_symbol(distiller):
    handle = distiller.digest("LIMIT = 20\n" + TEXT).handle
    assert distiller.expand(handle, symbol="LIMIT") == "LIMIT = 20\n"
