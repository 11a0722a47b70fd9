"""A network's layout, as a checkpoint's metadata holds it. docs/networks.md lists the keys."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from hamelin.spaces import Field

Layout = dict[str, Any]
Part = Mapping[str, Any]


def is_real(part: Part) -> bool:
    return not (part["plain"] or part["per_row"])


def bounds(part: Part) -> tuple[float, float]:
    return part.get("low", 0), part.get("high", 0)


def head_columns(part: Part) -> int:
    """Counts the part's plain logits, or its mean."""
    return 1 if is_real(part) else int(part["plain"])


def choices(layout: Layout, part: Part) -> int:
    rows = layout["tables"][part["table"]]["rows"] if part["per_row"] else 0
    return int(part["plain"] + part["per_row"] * rows)


def piece_sizes(layout: Layout) -> list[int]:
    """Cuts an observation into the vector before the first table, that table, the next vector, and so on."""
    sizes, end = [], 0
    for table in layout["tables"]:
        sizes += [table["offset"] - end, table["rows"] * table["width"]]
        end = table["offset"] + sizes[-1]
    return [*sizes, layout["inputs"] - end]


def vector_width(layout: Layout) -> int:
    return sum(piece_sizes(layout)[::2])


def resized(layout: Layout, fields: Sequence[Field], parts: Sequence[Field]) -> Layout:
    """The layout with the tables of these fields. It raises ValueError if its weights cannot read them."""
    candidates = {part.get("candidates") for part in parts}
    inputs, tables = 0, []
    for field in fields:
        shape: Sequence[int] = field["shape"] or []
        if field["kind"] == "grid":
            sizes = {"rows": shape[1] * shape[2], "width": shape[0], "columns": shape[2]}
            tables.append({"offset": inputs, "kind": "grid", **sizes})
        elif (field["kind"] != "vector" or field["name"] in candidates) and math.prod(shape):
            kind = {"kind": "edges"} if field["kind"] == "edges" else {}
            tables.append({"offset": inputs, "rows": shape[0], "width": shape[1], **kind})
        inputs += math.prod(shape)

    new = layout | {"inputs": inputs, "tables": tables}
    if _inputs(new) != _inputs(layout):
        raise ValueError(f"it takes {_inputs(layout)}, and the role observes {_inputs(new)}")
    new["tables"] = [old | table for old, table in zip(layout["tables"], tables, strict=True)]
    own = [choices(new, part) or bounds(part) for part in layout["parts"]]
    wanted = [part["choices"] or bounds(part) for part in parts]
    if own != wanted:
        raise ValueError(f"it chooses among {own}, and the role among {wanted}")
    return new


def _inputs(layout: Layout) -> str:
    """Describes all about an observation on which the weights depend."""
    tables = [f"{table.get('kind') or 'entities'} {table['width']} wide" for table in layout["tables"]]
    return ", ".join([f"{vector_width(layout)} inputs", *tables])
