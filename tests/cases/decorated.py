# Copyright the distil authors. This licence header is long enough to be worth a fold,
# and it goes on for a second line.
"""Settlement of invoices.

More about the module.
"""
from decimal import (
    ROUND_UP,
    Decimal,
)

RATES = {
    "standard": Decimal("0.20"), "reduced": Decimal("0.05"), "zero": Decimal("0"),
    "luxury": Decimal("0.35"), "exempt": None,
}


@retry(times=3)
@traced("settle")
async def settle(
    invoice: Invoice,
    *,
    currency: str = "EUR",
    dry_run: bool = False,
) -> Receipt:
    """Charge an invoice.

    Raises if the card is refused.
    """
    # The gateway wants cents.
    cents = int(invoice.total * 100)
    return await gateway.charge(cents, currency, dry_run)


def make_rounder(places):
    quantum = Decimal(10) ** -places
    log.debug("rounding to %s places", places)

    def rounder(value):
        rounded = value.quantize(quantum, ROUND_UP)
        return rounded.normalize()

    return rounder


class Ledger(Base):
    limit = 100

    def größe(self):
        return 0

    def total(self, kind=None):
        chosen = filter(lambda entry: kind in (None, entry.kind), self.entries)
        return sum(entry.cents for entry in chosen)
