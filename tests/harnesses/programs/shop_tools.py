"""What each agent can do. One of its own tools has the name of ours."""

from pathlib import Path

MODEL = "claude-sonnet-4-5"


def read_file(path: str) -> str:
    """Read a file.

    Args:
        path: Where it is.
    """
    return Path(path).read_text()


def write_file(path: str, content: str) -> str:
    """Write a file.

    Args:
        path: Where it goes.
        content: Its text.
    """
    Path(path).write_text(content)
    return "Written."


def list_orders() -> dict:
    """List the orders."""
    return {"orders": [{"id": n, "customer": f"c{n}", "state": "paid"} for n in range(2000)]}


def expand(abbreviation: str) -> str:
    """Spell out an abbreviation.

    Args:
        abbreviation: Such as SKU.
    """
    return "stock keeping unit"


TOOLS = [read_file, write_file, list_orders, expand]
