def before(items):
    total = sum(item.price for item in items)
    return total * (1 + TAX_RATE) + shipping_for(items)


def broken(items):
    total = = sum(items)
    return total


def after(items):
    names = sorted(item.name for item in items)
    return ", ".join(names) + " and nothing else at all"


def last(items):
    weights = [item.weight for item in items if item.weight]
    return max(weights, default=0) + PACKAGING_WEIGHT
