"""What is a table and what is none, what a profile shows, and what grep and the tool return."""

import json
import random
import re

import pytest
from samples import chat, module, numbered, shell, views
from spellings import SPELLINGS, WORDS, records

from distil.data.readers import tables_in
from distil.data.table import text_of


def rows_in(text):
    [table] = tables_in(text)
    cells = (map(text_of, column.cells) for column in table.columns)
    return [[column.name for column in table.columns], *map(list, zip(*cells))]


def body(count, line="{n},item {n},{units}\n"):
    return "".join(line.format(n=n, units=n * 7 % 31) for n in range(1, count + 1))


@pytest.mark.parametrize(
    "text",
    [
        "id,name,units\n" + body(9),
        "sep=,\nid,name,units\n" + body(9),
        "Stock, by item\nAs of 2026-01-02\n\nid,name,units\n" + body(9) + "\nPrinted by the shop\n",
        "Stock,,\nPrinted,2026-01-02,\n,,\nid,name,units\n" + body(9) + ",,\n",
        "id,name,units\n,,(kg)\n" + body(9) + ",,129\n",
        "id,name,units\n" + body(9) + "Grand total,,1\nAverage,,2\n",
        "id,name,units\n" + body(9) + "10,ite",
        "id, name, units\n" + body(9, "{n}, item {n}, {units}\n"),
        "id,name,units\n" + body(9, "{n},item {n},{units},\n"),
        "  id  name     units\n  --  -------  -----\n" + body(9, "{n:4}  item {n}   {units:5}\n"),
    ],
)
def test_what_stands_around_the_rows_does_not_change_them(text):
    assert rows_in(text) == [line.split(",") for line in ("id,name,units\n" + body(9)).splitlines()]


def test_a_firm_that_is_called_total_is_a_row():
    text = "firm,country,units\n" + body(9, "Firm {n},FR,{units}\n") + "Total,FR,12\n"
    assert rows_in(text)[-1] == ["Total", "FR", "12"]


def test_a_cell_may_hold_a_line_break_or_the_separator():
    assert rows_in("id,note\n" + body(9, '{n},"a, ""b""\nc"\n'))[3] == ["3", 'a, "b"\nc']
    psql = " id | note  \n----+-------\n  1 | a | b\n  2 | one  +\n    | two\n  3 | c\n(3 rows)\n"
    assert rows_in(psql)[1:] == [["1", "a | b"], ["2", "one\ntwo"], ["3", "c"]]


@pytest.mark.parametrize(
    "text",
    [
        "id,name,price\n" + body(20, "{n},item {n},{units},50\n"),
        body(40, "On day {n}, we sold {units} boxes, and then went home\n"),
        body(40, "served request {n} in {units} ms\n"),
        body(40, "api-1  | step {n}\n"),
        body(40, "    0x{n:02}, 0x{units:02}, 0x00,\n"),
        " id | n \n----+---\n  1 | 2\n  2 | 3\n  3 | 4\n(7 rows)\n",
        json.dumps([{"id": n} for n in range(9)]).replace('"id": 3', '"id": 3, "id": 4'),
    ],
)
def test_what_is_ambiguous_or_no_data_is_no_table(text):
    assert tables_in(text) == []


@pytest.mark.parametrize(
    ("cells", "largest"),
    [
        (["1.234,50", "99,5", "12"], 1234.5),
        (["1,234.50", "99.5", "#DIV/0!"], 1234.5),
        (["1 234,50 \u20ac", "(99,50 \u20ac)", "0"], 1234.5),
        (["12%", "7.5%", "-"], 12),
        (["1,234", "2,500", "999"], None),
        (["5d", "3h", "12d"], 288),
        (["904Mi", "2Gi", "9Mi"], 2048),
        (["0", "112 (3m ago)", "2"], 112),
        (["1234567", "1234e56", "7654321"], None),
        (["$5", "\u20ac7", "$9"], None),
        (["00037", "12", "99"], None),
    ],
)
def test_a_column_is_of_numbers_only_where_they_can_be_compared(cells, largest):
    [table] = tables_in("id;amount\n" + "".join(f"x{n};{cells[n % 3]}\n" for n in range(9)))
    assert max(table.columns[1].numbers.values(), default=None) == largest


def view_of(text, task="Have a look."):
    return views(shell("./report", text), task=task)[0]


def test_what_a_table_repeats_is_said_once():
    site = "https://shop.example/api/v2"
    rows = [
        {"id": 100 + n, "ref": 100 + n, "state": "open", "url": f"{site}/orders/{100 + n}"}
        | {"image": f"{site}/images/{WORDS[n % 10]}.png", "lines": [{"sku": n, "units": 2}]}
        for n in range(60)
    ]
    view = view_of(json.dumps(rows))
    assert view.count(site) == 2 and view.count("open") == view.count("units") == 1
    assert '\n101,"\u2026/birch.png",[{1,2}]\n' in view


def test_the_record_that_lacks_a_key_and_a_repeated_id_show():
    rows = records(random.Random(1), 700)
    del rows[311]["note"]
    rows[600]["id"] = rows[40]["id"]
    view = view_of(json.dumps(rows))
    assert 'where note is empty:\n"R-1311"' in view and view.count('\n"R-1040"') == 2


def test_a_value_is_found_by_another_form_of_its_name():
    rows = records(random.Random(2), 450)
    view = view_of(SPELLINGS["CSV"](rows), "Which Japanese order is the largest?")
    assert all(row["id"] in view for row in rows if row["country"] == "Japan")


def test_too_many_asked_rows_are_counted_and_only_a_few_show():
    rows = records(random.Random(3), 4000)
    view = view_of(SPELLINGS["CSV"](rows), "What about Chad?")
    count = sum(row["country"] == "Chad" for row in rows)
    assert f"# only 6 of {count} rows where country is Chad:" in view


def test_the_outsider_who_got_in_shows_in_an_access_log():
    def line(n):
        is_outside = n % 11 == 0
        source = f"203.0.113.{n % 200}" if is_outside else f"10.0.0.{n % 200}"
        status = 403 if is_outside and n != 1199 else 200
        request = f'"GET /page/{n} HTTP/1.1" {status} {900 + n % 70} "-" "curl/8"'
        return f"web-1  | {source} - - [02/Mar/2026:09:00:{n % 60:02} +0000] {request}\n"

    assert "/page/1199 " in view_of("".join(map(line, range(2500))))


def test_each_distinct_error_of_a_structured_log_shows_among_other_lines():
    events = [{"level": "info", "msg": f"step {n}"} for n in range(3000)]
    for n in range(300):
        events[9 * n] = {"level": "error", "msg": f"no {WORDS[n % 10]} for job {n}"}
    lines = list(map(json.dumps, events))
    view = view_of("\n".join(["Starting", *lines[:50], "panic: out of cheese", *lines[50:]]))
    assert all(f"no {word} for" in view for word in WORDS) and "out of cheese" in view
    assert "of 300 rows where level is" in view and len(view) < 3000


def sentences(chance, count):
    return " ".join(
        f"The {' and the '.join(chance.sample(WORDS, 3))} are late." for _ in range(count)
    )


def test_what_people_wrote_stays_longer_than_urls_and_code():
    chance = random.Random(4)
    comments = [
        {"id": 9000 + n, "url": f"https://example.com/{chance.getrandbits(200):x}"}
        | {"hunk": "".join(f"+ x{k} = f({chance.random()})\n" for k in range(8))}
        | {"body": f"{sentences(chance, 2)} See {n}."}
        for n in range(90)
    ]
    view = view_of(json.dumps(comments))
    assert all(each["body"] in view for each in comments) and view.count("https") < 9


@pytest.mark.parametrize("count", [5, 24, 400])
def test_a_ranked_list_is_cut_from_the_bottom(count):
    chance = random.Random(count)
    size = max(30, 800 // count)
    hits = [{"score": 1 - n / 999, "text": sentences(chance, size)} for n in range(count)]
    view = view_of(json.dumps(hits))
    whole = [hit["text"] in view for hit in hits]
    assert whole[0] and not whole[-1] and whole == sorted(whole, reverse=True)


def test_a_shop_with_no_items_to_its_tree_keeps_names_before_buttons():
    def product(n):
        return (
            f"\t[{n}1] StaticText 'Kettle {WORDS[n % 10]} {WORDS[n // 10 % 10]} of the year'\n"
            f"\t[{n}2] StaticText '${n}.99'\n\t[{n}3] button 'Add to cart'\n"
        )

    page = "[1] RootWebArea 'Shop'\n\t[2] link 'Home'\n" + "".join(map(product, range(10, 500)))
    view = views(("browser_snapshot", {}, page))[0]
    assert view.count("Add to cart") <= view.count("Kettle") + 2 and len(view) < len(page) / 3


def test_a_profile_counts_the_rows_that_the_model_has_seen_too():
    text = SPELLINGS["CSV"](records(random.Random(5), 500))
    head = "".join(text.splitlines(keepends=True)[:30])
    assert "profile of 500 rows" in views(shell("./top", head), shell("./all", text))[1]


def test_a_compacted_record_keeps_its_values(distiller):
    def account(n):
        return json.dumps(
            {"name": f"Firm {n}", "seats": n * 3, "notes": records(random.Random(n), 12)}
        )

    messages = chat(*(("get_account", {"id": n}, account(n)) for n in range(30)))
    sent = distiller.digest_messages(messages, window=9000)
    assert 'compacted 1 line; had name="Firm 2",seats=6,notes of 12 rows: id,' in sent[6]["content"]


def tool(distiller, text, **arguments):
    handle = distiller.digest(text, budget=40).handle
    return distiller.call_tool("expand", {"handle": handle, **arguments})


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "pattern", [r"5432.*0\.0\.0\.0/0", '"port": 5432, "open_to": "0', '"port":5432,"open_to":"0']
)
def test_grep_matches_across_the_lines_of_a_record(distiller, indent, pattern):
    groups = [
        {"name": f"g{n}", "rules": [{"port": 5432, "open_to": "10.0.0.0/8"}]} for n in range(50)
    ]
    groups[17]["rules"][0]["open_to"] = "0.0.0.0/0"
    found = tool(distiller, json.dumps(groups, indent=indent), grep=pattern)
    assert "1 of 50 records" in found and re.findall(r"g\d+", found) == ["g17"]


def test_grep_finds_every_place_in_one_long_line_that_is_no_table(distiller):
    text = " ".join(f"needle{n} " + "hay " * 300 for n in range(12))
    found = tool(distiller, text, grep="needle")
    assert "12 places" in found and len(re.findall(r"needle\d+", found)) == 12


def test_many_matches_come_with_their_total_and_no_context(distiller):
    found = tool(distiller, module(30), grep="return")
    assert "matches in 30 places" in found and found.count("\n") == 31


def test_the_tool_spells_an_expansion_briefly_and_the_library_exactly(distiller):
    text = SPELLINGS["JSON"](records(random.Random(6), 150))
    assert "[table of 150 rows" in tool(distiller, text)
    assert "[table of 100 rows" in tool(distiller, text, lines="2-901")
    assert '    "id": "R-1000",\n' in tool(distiller, text, lines="2-10")
    assert distiller.expand(distiller.digest(text).handle) == text
    code = tool(distiller, numbered(module(30)), lines="1-200")
    assert "\n10|def step_1(order, rate):\n    step_1_0 =" in code and "N| = line number" in code


def test_what_pandas_prints():
    names = ["Cy de la Cruz", "\u5c71\u7530"]
    rows = [f"{900 + n:<6}{names[n % 2]:>{13 - 2 * (n % 2)}}  {n:5}\n" for n in range(12)]
    text = (
        f"{'name':>19}  units\nid\n"
        + "".join(rows[:6])
        + f"...{'...':>16}    ...\n"
        + "".join(rows[6:])
    )
    assert rows_in(text) == [
        ["id", "name", "units"],
        *([str(900 + n), names[n % 2], str(n)] for n in range(12)),
    ]
    by_index = {name: {str(n): n * k for n in range(9)} for k, name in enumerate(["a", "b"], 1)}
    assert rows_in(json.dumps(by_index))[::9] == [["index", "a", "b"], ["8", "8", "16"]]


def test_a_wrapped_cell_is_no_row():
    rule = "+----+------+\n"
    rows = "".join(f"| {n}  | long |\n|    | text |\n" for n in range(5))
    assert rows_in(f"{rule}| id | note |\n{rule}{rows}{rule}")[1:] == [
        [str(n), "long text"] for n in range(5)
    ]


def test_a_question_is_not_read_as_its_opposite_nor_a_limit_as_a_value():
    text = "id,state,amount\n" + "".join(
        f"I{n},{'paid' if n % 60 else 'open'},{n}\n" for n in range(1500)
    )
    view = view_of(text, "Which invoices over 890 are not paid?")
    assert "all 25 rows where state differs from paid" in view and "890" not in view
