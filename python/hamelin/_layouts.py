"""A network's layout, as a checkpoint's metadata holds it. docs/networks.md lists the keys."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

import msgspec

from hamelin.spaces import Field

Layout = dict[str, Any]
Part = Mapping[str, Any]

_Count = Annotated[int, msgspec.Meta(ge=0)]
_Size = Annotated[int, msgspec.Meta(ge=1)]
_Depth = Annotated[int, msgspec.Meta(ge=0, le=8)]


class _TableSchema(msgspec.Struct, forbid_unknown_fields=True):
    offset: _Count
    rows: _Size
    width: _Size
    kind: Literal["", "grid", "edges"] = ""
    columns: _Count = 0
    empty: tuple[float, ...] = ()
    of: _Count = 0


class _PartSchema(msgspec.Struct, forbid_unknown_fields=True):
    plain: _Count
    table: _Count
    per_row: _Count
    low: float = 0
    high: float = 0


class _LayoutSchema(msgspec.Struct, forbid_unknown_fields=True):
    inputs: _Size
    tables: list[_TableSchema]
    parts: list[_PartSchema]
    hidden: Annotated[list[_Size], msgspec.Meta(min_length=1)]
    scorer: _Count
    row_layers: _Depth = 1
    pooling: Literal["", "max", "attention"] = ""
    heads: _Count = 0
    slopes: bool = False
    convolutions: _Depth = 0
    rounds: _Depth = 0
    layers: tuple[str, ...] = ()
    core: Literal["", "gru"] = ""


def parse(text: str) -> Layout:
    """Reads a layout, and raises for the faults that the shapes of its weights would not show."""
    checked = msgspec.json.decode(text, type=_LayoutSchema)
    layout: Layout = json.loads(text)
    if min(piece_sizes(layout)) < 0:
        raise ValueError("the tables must lie in order inside the observation")
    kinds = {index: table.kind or "entities" for index, table in enumerate(checked.tables)}
    for table in checked.tables:
        if table.kind == "grid" and (not table.columns or table.rows % table.columns):
            raise ValueError("a grid's cells must fill its columns")
        if len(table.empty) not in (0, table.width):
            raise ValueError("a grid's empty cell needs a value for each channel")
        if table.kind == "edges" and kinds.get(table.of) != "entities":
            raise ValueError("edges must join the rows of a table of entities")
    for part in checked.parts:
        if part.per_row and kinds.get(part.table) not in ("entities", "grid"):
            raise ValueError("a part of the action has no table of entities or grid for its rows")
        if not (part.plain or part.per_row or part.low < part.high):
            raise ValueError("a part of the action has neither choices nor bounds")
    return layout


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
