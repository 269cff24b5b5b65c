"""Seeded random tables in every spelling, against answers that plain Python computes."""

import csv
import random
import re
from collections import Counter

import pytest
from samples import checked, shell, views
from spellings import SPELLINGS, records

each_spelling = pytest.mark.parametrize("spelling", SPELLINGS)


def table_in(spelling, seed, counts):
    chance = random.Random(f"{spelling} {seed}")
    rows = records(chance, chance.randint(*counts))
    return rows, SPELLINGS[spelling](rows)


@each_spelling
@pytest.mark.parametrize("seed", range(3))
def test_a_query_gives_what_python_computes(distiller, spelling, seed):
    rows, text = table_in(spelling, seed, (12, 300))
    handle = distiller.digest(text, budget=40).handle

    def answer(sql):
        return list(csv.reader(distiller.expand(handle, sql=sql).splitlines()))[1:]

    counts = Counter(row["country"] for row in rows)
    by_country = answer("select country, count(*) from t group by 1")
    assert {country: int(count) for country, count in by_country} == counts
    priced = sorted((row for row in rows if row["price"]), key=lambda row: -row["price"])
    dearest = answer("select id, zip, price from t order by price desc, id limit 3")
    assert dearest == [[row["id"], row["zip"], f"{row['price']:g}"] for row in priced[:3]]
    [[units, prices, known]] = answer("select sum(units), sum(price), count(price) from t")
    assert (int(units), int(known)) == (sum(row["units"] for row in rows), len(priced))
    assert float(prices) == pytest.approx(sum(row["price"] for row in priced))
    late = [[row["note"]] for row in rows if row["day"] > "2026-06" and row["units"] < 100]
    assert answer("select note from t where day > '2026-06' and units < 100") == late


@each_spelling
def test_grep_finds_every_record_and_no_other(distiller, spelling):
    rows, text = table_in(spelling, 0, (40, 300))
    found = distiller.expand(distiller.digest(text, budget=40).handle, grep="Peru.*cedar")
    wanted = [row["id"] for row in rows if row["country"] == "Peru" and "cedar" in row["note"]]
    assert re.findall(r"R-\d+", found) == wanted
    assert f"matches in {len(wanted)} of {len(rows)} records\n" in found or not wanted


@each_spelling
@pytest.mark.parametrize("seed", range(2))
def test_a_small_table_goes_whole(spelling, seed):
    rows, text = table_in(spelling, seed, (10, 140))
    [view] = views(shell("./report", text))
    assert re.findall(r"R-\d+", view) == [row["id"] for row in rows]


@each_spelling
def test_a_large_table_is_a_profile_with_what_was_asked_and_what_is_odd(distiller, spelling):
    chance = random.Random(spelling)
    rows = records(chance, chance.randint(400, 600))
    dear = chance.sample(rows, 5)
    for place, row in enumerate(dear):
        row["price"] = 700_000.5 + place
    asked = chance.sample(rows, 45)
    for row in asked:
        row["country"] = "Fiji"
    text = SPELLINGS[spelling](rows)
    [view] = views(shell("./report", text), task="What did we sell in Fiji?")
    assert f"profile of {len(rows)} rows" in view and "all 45 rows where" in view
    assert all(row["id"] in view for row in (*asked, *dear))
    assert checked(distiller, text).tokens_after < 1500


@each_spelling
def test_a_row_that_is_copied_from_a_view_is_found(distiller, spelling):
    for counts in ((60, 100), (400, 500)):
        _, text = table_in(spelling, 1, counts)
        digest = distiller.digest(text)
        shown = [line for line in digest.text.split("\n") if line.count("R-1") == 1]
        for line in shown[-2:] if digest.handle else ():
            pattern = re.sub(r"^ *\d+\t", "", line)
            assert re.search(r"R-\d+", line)[0] in distiller.expand(digest.handle, grep=pattern)


@each_spelling
@pytest.mark.parametrize("counts", [(100, 140), (400, 500)])
def test_a_repeated_call_shows_what_changed_with_the_old_values(spelling, counts):
    rows, before = table_in(spelling, 2, counts)
    was, gone = rows[7]["units"], rows.pop(20)
    rows[7]["units"] = 1_234_567
    rows.append({**rows[0], "id": "R-9999"})
    view = views(shell("./report", before), shell("./report", SPELLINGS[spelling](rows)))[1]
    assert re.search(rf"R-1007.*\[units: {was} \u2192 1234567\]", view, re.IGNORECASE)
    assert re.search(f'that is gone:\n"?{gone["id"]}', view) and "R-9999" in view
    assert len(view) < 3500


@pytest.mark.parametrize("budget", [32, 70, 150, 400, 1200])
@pytest.mark.parametrize("spelling", ["JSON in an envelope", "CSV from a spreadsheet", "psql -x"])
def test_a_profile_meets_any_budget(distiller, spelling, budget):
    checked(distiller, table_in(spelling, 0, (200, 300))[1], budget=budget, focus="Peru")
