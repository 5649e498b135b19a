"""The nested tables of a parsed manifest."""

from typing import Any


def read_toml(text: str) -> dict[str, Any]:
    import tomli  # few queries need it, and the daemon imports this module as it starts

    return tomli.loads(text)


def table_at(data: object, *keys: str) -> dict[str, Any]:
    """The table itself and no copy, or an empty one if the keys lead to none."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}
