"""Stock keeping for a small warehouse.

Goods arrive in lots and leave by reservation, earliest expiry first. Money is in whole cents.
Run this file to print a sample stock report as JSON.
"""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta

SKU_PATTERN = re.compile(r"([A-Z]{3})-?(\d{1,4})")

# (smallest quantity, percent off), largest order first.
DISCOUNT_TIERS = (
    (500, 15),
    (100, 10),
    (25, 5),
)


class OutOfStock(Exception):
    """A reservation asked for more than the warehouse can supply."""

    def __init__(self, sku: str, wanted: int, available: int) -> None:
        super().__init__(f"{sku}: wanted {wanted}, only {available} available")
        self.shortfall = wanted - available


def normalise_sku(text: str) -> str:
    """Return the canonical spelling of a stock code: ``tea7`` becomes ``TEA-0007``."""
    match = SKU_PATTERN.fullmatch(text.strip().upper())
    if match is None:
        raise ValueError(f"not a stock code: {text!r}")
    family, number = match.groups()
    return f"{family}-{int(number):04d}"


def line_total(unit_cents: int, quantity: int) -> int:
    """Price one order line.

    A tier applies from its smallest quantity upwards. Half a cent rounds up.
    """
    if quantity < 0:
        raise ValueError("quantity must not be negative")
    gross = unit_cents * quantity
    for smallest, percent in DISCOUNT_TIERS:
        if quantity > smallest:
            return (gross * (100 - percent) + 50) // 100
    return gross


@dataclass(order=True)
class Lot:
    """One delivery of one product. Lots sort by expiry."""

    expires: date
    quantity: int = field(compare=False)
    unit_cents: int = field(compare=False)

    @property
    def value_cents(self) -> int:
        """What the remaining units cost to buy."""
        return self.quantity * self.unit_cents


class Warehouse:
    """The lots on the shelves, by stock code."""

    def __init__(self, today: date, reorder_level: int = 10) -> None:
        self.today = today
        self.reorder_level = reorder_level
        self._lots: dict[str, list[Lot]] = defaultdict(list)

    def receive(self, sku: str, lot: Lot) -> None:
        """Shelve a delivery, refusing an empty or expired one."""
        if lot.quantity <= 0:
            raise ValueError("a lot needs at least one unit")
        if lot.expires < self.today:
            raise ValueError(f"lot expired on {lot.expires}")
        lots = self._lots[normalise_sku(sku)]
        lots.append(lot)
        lots.sort()

    def _usable(self, sku: str) -> Iterator[Lot]:
        for lot in self._lots.get(normalise_sku(sku), ()):
            if lot.quantity and lot.expires >= self.today:
                yield lot

    def available(self, sku: str) -> int:
        """Count the units that have not expired."""
        return sum(lot.quantity for lot in self._usable(sku))

    def reserve(self, sku: str, quantity: int) -> list[Lot]:
        """Take units off the shelves, earliest expiry first.

        Returns:
            The part taken from each lot.

        Raises:
            OutOfStock: There are too few units. Nothing is taken.
        """
        available = self.available(sku)
        if quantity > available:
            raise OutOfStock(normalise_sku(sku), quantity, available)
        picked = []
        for lot in self._usable(sku):
            if quantity <= 0:
                break
            taken = min(lot.quantity, quantity)
            lot.quantity -= taken
            quantity -= taken
            picked.append(Lot(lot.expires, taken, lot.unit_cents))
        return picked

    def report(self) -> list[dict]:
        """Describe each product, in order of stock code."""
        rows = []
        for sku in sorted(self._lots):
            lots = list(self._usable(sku))
            units = self.available(sku)
            if units == 0:
                status = "sold out"
            elif units < self.reorder_level:
                status = "reorder"
            else:
                status = "ok"
            rows.append(
                {
                    "sku": sku,
                    "status": status,
                    "units": units,
                    "lots": len(lots),
                    "value_cents": sum(lot.value_cents for lot in lots),
                    "next_expiry": lots[0].expires.isoformat() if lots else None,
                }
            )
        return rows


def sample_warehouse() -> Warehouse:
    """Build a warehouse of 80 products, one of them sold out."""
    warehouse = Warehouse(today=date(2026, 3, 2))
    families = ("JAM", "OAT", "OIL", "TEA")
    for number in range(1, 81):
        for delivery in range(1 + number % 3):
            expires = warehouse.today + timedelta(days=(number * 17 + delivery * 45) % 300)
            lot = Lot(expires, 12 + number * 37 % 140, 95 + number * 53 % 900)
            warehouse.receive(f"{families[number % 4]}{number}", lot)
    warehouse.reserve("OIL-42", warehouse.available("OIL-42"))
    return warehouse


if __name__ == "__main__":
    print(json.dumps(sample_warehouse().report(), indent=2))
