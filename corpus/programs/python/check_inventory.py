"""Tests for the warehouse."""

from datetime import date, timedelta

import pytest
from inventory import Lot, OutOfStock, Warehouse, line_total, normalise_sku

TODAY = date(2026, 3, 2)


@pytest.fixture
def warehouse():
    stocked = Warehouse(TODAY)
    stocked.receive("TEA-1", Lot(TODAY + timedelta(days=30), 60, 210))
    stocked.receive("TEA-1", Lot(TODAY + timedelta(days=5), 40, 200))
    return stocked


@pytest.mark.parametrize("number", range(1, 9999, 251))
@pytest.mark.parametrize("family", ["tea", "Oat-", "JAM"])
def test_sku_is_normalised(family, number):
    assert normalise_sku(f"{family}{number}") == f"{family[:3].upper()}-{number:04d}"


@pytest.mark.parametrize("text", ["", "TEA", "12", "TEAS-1", "TEA-12345"])
def test_bad_sku_raises_error(text):
    with pytest.raises(ValueError, match="not a stock code"):
        normalise_sku(text)


@pytest.mark.parametrize("quantity", range(25))
@pytest.mark.parametrize("unit_cents", [1, 99, 1250])
def test_small_orders_pay_full_price(unit_cents, quantity):
    assert line_total(unit_cents, quantity) == unit_cents * quantity


@pytest.mark.parametrize(
    ("quantity", "expected"),
    [(25, 4750), (26, 4940), (99, 18810), (100, 18000), (101, 18180), (501, 85170)],
)
def test_bulk_discount(quantity, expected):
    assert line_total(200, quantity) == expected


@pytest.mark.parametrize("quantity", range(1, 101))
def test_reserve_reduces_stock(warehouse, quantity):
    warehouse.reserve("tea1", quantity)
    assert warehouse.available("tea1") == 100 - quantity


def test_earliest_expiry_goes_first(warehouse):
    picked = warehouse.reserve("TEA-1", 50)
    assert [(lot.quantity, lot.unit_cents) for lot in picked] == [(40, 200), (10, 210)]


def test_handles_failure(warehouse):
    with pytest.raises(OutOfStock) as caught:
        warehouse.reserve("TEA-1", 130)
    assert caught.value.shortfall == 30
    assert warehouse.available("TEA-1") == 100
