"""`expand(sql=)`: what a query can reach, what it may not do, and how it says so."""

import json
import re

import pytest
from samples import chat, checked, command, shell

import distil

ORDERS = [
    {
        "id": n,
        "owner": {"name": "ab"[n % 2], "age": 20 + n % 9},
        "paid": n % 3 == 0,
        "lines": [{"sku": f"S{k}", "units": k} for k in range(n % 4)],
    }
    for n in range(900)
]
PRICES = "code,price,weight\n" + "".join(
    f"{n:05},{'n/a' if n == 7 else n * 3},{n % 40} kg\n" for n in range(1, 1200)
)


@pytest.fixture
def ask(distiller):
    def answer(text, sql):
        return distiller.expand(distiller.digest(text, budget=40).handle, sql=sql).split("\n")[1:-1]

    return answer


@pytest.mark.parametrize(
    ("sql", "answer"),
    [
        ("select count(*) from t where owner.name = 'a'", "450"),
        ('select max("owner.age") from t', "28"),
        ("select count(*) from t o where o.owner.age = 20", "100"),
        ("select json_extract(owner, '$.age') from t where id = 4", "24"),
        ("select sum(json_extract(value, '$.units')) from t, json_each(t.lines)", "900"),
        ("select count(*) from t where paid", "300"),
        ("select count(*) from t where paid = 'true'", "300"),
        ("select count(*) from t where id = '12'", "1"),
        ("select count(*) from orders -- by its key", "900"),
        ("with a as (select * from t) select count(*) from a where id regexp '^89'; ", "11"),
    ],
)
def test_nested_values_and_what_models_write(ask, sql, answer):
    assert ask(json.dumps({"orders": ORDERS}), sql) == [answer]


@pytest.mark.parametrize(
    ("sql", "answer"),
    [
        ("select code from t order by price desc limit 1", "01199"),
        ("select code from t where price = 'n/a'", "00007"),
        ("select code from t where price is null", "00007"),
        ("select \"price:text\" from t where code = '00007'", "n/a"),
        ("select max(weight) from t", "39"),
        ("select count(*) from t where weight in ('3 kg', '4 kg')", "60"),
    ],
)
def test_numbers_sort_as_numbers_and_codes_keep_their_zeros(ask, sql, answer):
    assert ask(PRICES, sql) == [answer]


def test_the_tool_says_that_the_answer_is_computed_and_what_it_left_out(distiller):
    handle = distiller.digest(PRICES + "Total,,\n".replace(",,", ",5,")).handle
    answer = distiller.call_tool("expand", {"handle": handle, "sql": "select min(price) from t"})
    header, _, rows = answer.partition("\n")
    assert "computed" in header and "'Total,5,'" in header and "'n/a'" in header
    assert rows == "min(price)\n3\n"


@pytest.mark.parametrize("sql", ['select "cost" from t', "select * from prices", "selec 1", ""])
def test_an_error_names_the_tables_and_columns(ask, sql):
    with pytest.raises(distil.QueryError, match=r"t \(1199 rows\): code, price, weight"):
        ask(PRICES, sql)


@pytest.mark.parametrize(
    "sql",
    [
        "delete from t",
        "with a as (select 1) insert into t(code) select * from a",
        "select 1; drop table t",
        "attach '{}' as other",
        "vacuum into '{}'",
        "pragma temp_store_directory = '{}'",
        "select * from pragma_database_list",
        "select load_extension('{}')",
        "select readfile('{}')",
    ],
)
def test_a_query_cannot_write_or_reach_a_file(ask, tmp_path, sql):
    with pytest.raises(distil.QueryError):
        ask(PRICES, sql.format(tmp_path / "other.db"))
    assert not (tmp_path / "other.db").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    "sql",
    [
        "with recursive n(i) as (select 1 union all select i + 1 from n) select max(i) from n",
        "select randomblob(900000) from t a, t b order by 1",
        "select a.code, b.code, zeroblob(9000) from t a, t b",
    ],
)
def test_a_query_that_runs_away_is_stopped(ask, sql):
    with pytest.raises(distil.QueryError):
        ask(PRICES, sql)
    assert ask(PRICES, "select count(*) from t") == ["1199"]


def test_two_results_join_also_after_they_are_compacted(distiller):
    stock = json.dumps([{"code": f"{n:05}", "shelf": n % 7} for n in range(3, 1500)])
    others = (shell(f"job {n}", f"note {n}: " + "so on " * 700) for n in range(20))
    messages = chat(shell("./prices", PRICES), shell("./stock", stock), *others)
    first, second = (
        re.search("distil (\\w+)", m["content"])[1]
        for m in distiller.digest_messages(messages)[2:5:2]
    )
    assert "profile of" not in json.dumps(distiller.digest_messages(messages, window=4000))
    sql = f'select code from t where code not in (select code from "{second}")'
    assert distiller.expand(first, sql=sql) == "code\n00001\n00002\n"
    alone = {"sql": f'select count(*) from "{first}" join "{second}" using (code)'}
    assert distiller.call_tool("expand", alone).endswith("\n1197\n")


def test_another_tenant_cannot_be_joined(distiller):
    other = distil.Distiller(store=distiller.store.in_namespace("other")).digest(PRICES).handle
    with pytest.raises(distil.QueryError, match="no such table"):
        distiller.expand(
            distiller.digest(json.dumps(ORDERS)).handle, sql=f'select * from "{other}"'
        )


def test_each_profile_of_a_result_names_its_own_table(distiller):
    lists = {"left": ORDERS[:700], "right": ORDERS[100:], "third": ORDERS[:750]}
    digest = distiller.digest(json.dumps(lists))
    profiles = re.findall(r"profile of (\d+) rows.* from (\w+)", digest.text)
    assert len(profiles) == 3
    for count, name in profiles:
        assert (
            distiller.expand(digest.handle, sql=f"select count(*) n from {name}") == f"n\n{count}\n"
        )


def test_any_other_text_is_a_table_of_its_lines(ask):
    log = "".join(f"served request {n} {'slowly' * (n % 9 == 0)}\n" for n in range(900))
    assert ask(log, "select count(*), max(line) from t where text like '%slowly'") == ["100,892"]


def test_a_long_answer_comes_in_pages_that_each_name_the_columns(distiller):
    arguments, rows = (
        {"handle": distiller.digest(PRICES).handle, "sql": "select * from t, t u limit 3000"},
        [],
    )
    while arguments:
        header, names, *page = distiller.call_tool("expand", arguments).splitlines()
        assert "3000 rows" in header and names.startswith("code,price")
        rows += page
        arguments = (following := re.search(r"next: expand\((.*)\)", header)) and following[1]
    assert len(rows) == 3000


def test_the_command_and_the_shell_form_take_a_query(distiller):
    handle = distil.digest(PRICES).handle
    done = command("expand", handle, "--sql", "select count(*) from t")
    assert done.stdout == b"count(*)\n1199\n" and b"computed" in done.stderr
    assert command("expand", handle, "--sql", "drop table t").returncode == 2
    asked = f"distil expand {distiller.digest(PRICES).handle} --sql 'select count(*) from t'"
    assert distiller.call_in_shell(asked).endswith("\n1199\n")


@pytest.mark.parametrize("cell", ["{}.00 {}", "{}/2/2024"])
@pytest.mark.parametrize(
    "sql",
    ["select max(x) from t", "select id from t order by id, x", "select 1 from t where x > 5"],
)
def test_what_would_sort_wrongly_as_text_is_refused(ask, cell, sql):
    text = "id,x\n" + "".join(
        f"a{n},{cell.format(1 + n % 12, ['CR', 'DR'][n % 5 > 1])}\n" for n in range(90)
    )
    with pytest.raises(distil.QueryError, match='do not sort.*"x:text"'):
        ask(text, sql)
    assert ask(text, 'select count(distinct x) > 1, max(cast("x:text" as int)) from t') == ["1,12"]


def test_null_in_a_drawn_table_is_null(ask):
    rows = "".join(f"| {n} | {'NULL' if n % 3 else 'a@b'} |\n" for n in range(90))
    assert ask(f"| id | mail |\n|---|---|\n{rows}", "select count(mail) from t") == ["30"]


@pytest.mark.parametrize(
    "spell", [lambda page: json.dumps(page), lambda page: json.dumps({"items": page}) + "\n"]
)
def test_the_pages_of_an_answer_are_one_table(distiller, ask, spell):
    text = "".join(spell(ORDERS[at : at + 300]) for at in range(0, 900, 300))
    assert checked(distiller, text).handle and ask(text, "select count(*), max(id) from t") == [
        "900,899"
    ]


def test_both_sides_of_a_cut_are_one_table_and_the_answer_says_that_rows_are_missing(distiller):
    lines = PRICES.splitlines(keepends=True)
    text = "".join([*lines[:700], "\n... [100 lines truncated] ...\n\n", *lines[800:]])
    arguments = {
        "handle": checked(distiller, text).handle,
        "sql": "select count(*), max(price) from t",
    }
    answer = distiller.call_tool("expand", arguments)
    assert "rows are missing" in answer and answer.endswith("\n1099,3597\n")
