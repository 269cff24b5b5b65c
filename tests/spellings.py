"""Seeded random tables, and each way in which a tool or a spreadsheet spells one."""

import csv
import io
import json

import yaml

WORDS = "amber birch cedar delta ember fjord grove heath inlet juniper".split()
COUNTRIES = ["Japan", "Peru", "New Zealand", "Chad", "Norway"]


def records(chance, count):
    """`price` is None where it is not known."""
    return [
        {
            "id": f"R-{1000 + n}",
            "zip": f"{chance.randrange(3000):05}",
            "country": chance.choice(COUNTRIES),
            "units": chance.randrange(-5, 400),
            "price": None if chance.random() < 0.03 else chance.randrange(100, 900_000) / 100,
            "day": f"2026-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}",
            "note": " ".join(chance.sample(WORDS, chance.randint(1, 3))),
        }
        for n in range(count)
    ]


def cells(rows, gap="", price="{:.2f}".format):
    def cell(name, value):
        return gap if value is None else price(value) if name == "price" else str(value)

    return [list(rows[0]), *([cell(*pair) for pair in row.items()] for row in rows)]


def delimited(lines, delimiter=",", **options):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, **{"lineterminator": "\n", **options}).writerows(lines)
    return out.getvalue()


def german(amount):
    return f"{amount:,.2f}".translate(str.maketrans(",.", ".,"))


def spreadsheet(rows):
    """With a title, units, a gap, error cells and totals."""
    names, *lines = cells(rows, gap="#N/A", price="${:,.2f}".format)
    blank = [""] * len(names)
    units = ["", "", "", "pcs", "USD", "", ""]
    totals = ["Total", "", "", str(sum(row["units"] for row in rows)), "", "", ""]
    half = len(lines) // 2
    table = [["Sales report", *blank[1:]], blank, names, units, *lines[:half], blank, *lines[half:]]
    return "\ufeff" + delimited([*table, totals], lineterminator="\r\n")


def padded(lines, right=("units", "price")):
    widths = [max(map(len, column)) for column in zip(*lines)]
    sides = [str.rjust if name.lower() in right else str.ljust for name in lines[0]]
    return [[side(x, w) for side, x, w in zip(sides, line, widths)] for line in lines]


def aligned(rows):
    names, *lines = cells(rows)
    table = padded([[name.upper() for name in names], *lines])
    return "".join("   ".join(line).rstrip() + "\n" for line in table)


def psql(rows):
    head, *lines = padded(cells(rows))
    rule = "+".join("-" * (len(name) + 2) for name in head)
    body = "".join(f" {' | '.join(line)}\n" for line in lines)
    return f" {' | '.join(head)}\n{rule}\n{body}({len(rows)} rows)\n\n"


def framed(rows, bar="|", corner="+", dash="-"):
    head, *lines = padded(cells(rows, gap="NULL"))
    rule = corner + corner.join(dash * (len(name) + 2) for name in head) + corner + "\n"
    head, *lines = (f"{bar} {f' {bar} '.join(line)} {bar}\n" for line in (head, *lines))
    return rule + head + rule + "".join(lines) + rule


def markdown(rows):
    head, *lines = cells(rows)
    table = [head, ["---"] * len(head), *lines]
    return "# Sales\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in table)


def expanded(rows):
    names, *lines = cells(rows)
    return "".join(
        f"-[ RECORD {n} ]---\n" + "".join(f"{a:8}| {b}\n" for a, b in zip(names, line))
        for n, line in enumerate(lines, 1)
    )


def by_columns(rows):
    return {name: [row[name] for row in rows] for name in rows[0]}


def as_lists(rows):
    return [list(row.values()) for row in rows]


def numbered(text):
    return "".join(f"{n:6}\t{line}\n" for n, line in enumerate(text.splitlines(), 1))


SPELLINGS = {
    "JSON": lambda rows: json.dumps(rows, indent=2),
    "JSON on one line": json.dumps,
    "JSON in an envelope": lambda rows: json.dumps({"ok": True, "data": {"items": rows}}, indent=1),
    "JSON in a string": lambda rows: json.dumps({"status": 200, "body": json.dumps(rows)}),
    "JSON below headers": lambda rows: f"HTTP/2 200\r\nserver: shop\r\n\r\n{json.dumps(rows)}\n",
    "JSON by columns": lambda rows: json.dumps({"sales": by_columns(rows)}),
    "JSON lists": lambda rows: json.dumps({"columns": list(rows[0]), "data": as_lists(rows)}),
    "JSON lists under names": lambda rows: json.dumps([list(rows[0]), *as_lists(rows)]),
    "JSON Lines": lambda rows: "".join(json.dumps(row) + "\n" for row in rows),
    "CSV": lambda rows: delimited(cells(rows)),
    "CSV, all quoted": lambda rows: delimited(cells(rows, "n/a"), quoting=csv.QUOTE_ALL),
    "CSV with decimal commas": lambda rows: delimited(cells(rows, price=german), ";"),
    "CSV from a spreadsheet": spreadsheet,
    "CSV with a gutter": lambda rows: numbered(delimited(cells(rows))),
    "TSV": lambda rows: delimited(cells(rows), "\t"),
    "bars": lambda rows: delimited(cells(rows), "|"),
    "aligned": aligned,
    "psql": psql,
    "MySQL": framed,
    "box drawing": lambda rows: framed(rows, "\u2502", "\u253c", "\u2500"),
    "Markdown": markdown,
    "psql -x": expanded,
    "YAML": lambda rows: yaml.safe_dump({"kind": "List", "items": rows}, sort_keys=False),
    "Python": repr,
}
