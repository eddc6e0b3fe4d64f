"""Data frames to Arrow and back. What Arrow does not carry is kept in a description of each column."""

import json
import re
from base64 import b64decode, b64encode
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

NO_ARROW_TYPE = (pa.ArrowException, OverflowError, TypeError, ValueError)

# Several tables are by name. One table, or a model, is under `None`.
type Parts = dict[str | None, bytes]
type Shapes = dict[str | None, Shape]


class InputError(ValueError):
    """The input or the options are at fault. `code` says which, and `option` names the one to change, if any."""

    def __init__(self, message: str, code: str = "option", option: str | None = None) -> None:
        super().__init__(message)
        self.code, self.option = code, option


class Column(NamedTuple):
    label: Hashable
    dtype: Any  # For a categorical, that of its categories.
    is_index: bool
    ordered: bool | None  # `None` unless it is a categorical.
    is_text: bool  # The library has no type for the values, so they travel as their `str`.
    values: Sequence[Any] | None  # The categories, or the distinct values that travel as text. Real until `withhold`.


class Shape(NamedTuple):
    columns: dict[str, Column]  # By the names that the library knows them by.
    axis_names: Sequence[Hashable]


def encode(data: object) -> tuple[Parts, Shapes]:
    is_related = isinstance(data, Mapping) and data and all(isinstance(name, str) for name in data)
    frames: Any = data if is_related else {None: data}
    if not all(isinstance(frame, pd.DataFrame) for frame in frames.values()):
        raise InputError("Give a pandas DataFrame, or for related tables a dict of them by name.", "table")
    parts, shapes = {}, {}
    for name, frame in frames.items():
        parts[name], shapes[name] = _encode(frame)
    return parts, shapes


def decode(parts: Parts, shapes: Shapes) -> Any:
    """One frame, or a dict of them."""
    frames = {name: _decode(_read(data), shapes.get(name)) for name, data in parts.items()}
    return frames.get(None, frames)


def listed(shapes: Shapes) -> list[tuple[str | None, str]]:
    return [(table, name) for table, shape in shapes.items() for name, column in shape.columns.items() if column.values]


def withhold(shapes: Shapes, labels: list[list[str] | None], probe: Parts) -> None:
    """Keeps only the values that a model gives out: its `labels` for each `listed` column, and those in a sample."""
    samples = {table: _read(data) for table, data in probe.items()}
    for (table, name), known in zip(listed(shapes), labels, strict=True):
        column, seen = shapes[table].columns[name], set[object](known or [])
        if known == [] and name in samples[table].column_names:
            seen.update(_plain(samples[table][name], column).dropna())
        values = [value for value in column.values or [] if (str(value) if column.is_text else value) in seen]
        shapes[table].columns[name] = column._replace(values=values)


def dumps(shapes: Shapes) -> str:
    """As JSON, since a pickle in a model file could run code. What JSON lacks is a tiny Arrow table."""

    def packed(value: Any) -> object:
        is_dtype = isinstance(value, np.dtype | pd.api.extensions.ExtensionDtype)
        with suppress(*NO_ARROW_TYPE):
            table = pa.Table.from_pandas(pd.DataFrame({"": pd.Series([], dtype=value) if is_dtype else [value]}))
            return {"class": type(value).__name__, "arrow": b64encode(_write(table)).decode()}
        return str(value)

    return json.dumps(list(shapes.items()), default=packed)


def loads(text: str) -> Shapes:
    def unpacked(value: Any) -> Any:
        match value:
            case {"class": "ArrowDtype", "arrow": str(data)}:
                return pd.ArrowDtype(_read(b64decode(data)).field(0).type)
            case {"class": _, "arrow": str(data)}:
                series = _read(b64decode(data)).to_pandas()[""]
                return series.iloc[0] if len(series) else series.dtype
        # A label must be hashable.
        return tuple(map(unpacked, value)) if isinstance(value, list) else value

    return {
        table: Shape({name: Column(*unpacked(fields)) for name, fields in columns.items()}, unpacked(axis_names))
        for table, (columns, axis_names) in json.loads(text, object_hook=unpacked)
    }


def _encode(frame: pd.DataFrame) -> tuple[bytes, Shape]:
    levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    # As in the library's readers, whole numbers without a name are only the rows' old places.
    series = [(pd.Series(level), True) for level in levels if level.name is not None or level.dtype.kind not in "iu"]
    arrays, columns = {}, {}
    for cells, is_index in series + [(cells, False) for _, cells in frame.items()]:
        label = cells.name
        name = " ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label)
        name = "index" if is_index and label is None else name
        while name in columns:
            name += "_"
        arrays[name], columns[name] = _describe(cells, is_index)
    # Arrow's libraries read the index from here, so that the command writes it back as one.
    metadata = {"index_columns": [name for name, column in columns.items() if column.is_index], "columns": []}
    return _write(pa.table(arrays, metadata={"pandas": json.dumps(metadata)})), Shape(columns, [*frame.columns.names])


def _describe(cells: pd.Series[Any], is_index: bool) -> tuple[Any, Column]:
    label, dtype, ordered, values = cells.name, cells.dtype, None, None
    if isinstance(dtype, pd.SparseDtype):
        cells = cells.astype(dtype := dtype.subtype)
    if isinstance(dtype, pd.CategoricalDtype):
        ordered, values, dtype = dtype.ordered, list(dtype.categories), dtype.categories.dtype
    with suppress(*NO_ARROW_TYPE):
        array = pa.array(cells, from_pandas=True)
        kind = getattr(array.type, "value_type", array.type) if ordered is not None else array.type
        if not (isinstance(dtype, pd.IntervalDtype) or kind in (pa.uuid(), pa.binary())):
            # The library then reads each distinct text once.
            array = array.dictionary_encode() if kind in (pa.string(), pa.large_string()) else array
            return array, Column(label, dtype, is_index, ordered, False, values)
    cells = cells.astype(object)
    values = values or list({str(value): value for value in cells.dropna()}.values())
    texts = pa.array([None if missing else str(cell) for cell, missing in zip(cells, cells.isna(), strict=True)])
    # The order in which real values came must not stay in a model.
    return texts, Column(label, dtype, is_index, ordered, True, sorted(values, key=str) if ordered is None else values)


def _decode(table: pa.Table, shape: Shape | None) -> pd.DataFrame:
    if shape is None:
        return table.to_pandas()
    columns = [shape.columns[name] for name in table.column_names]
    series = [(_restore(array, column), column) for array, column in zip(table.columns, columns, strict=True)]
    frame = pd.DataFrame(dict(enumerate(cells for cells, column in series if not column.is_index)))
    labels = pd.Index([column.label for column in columns if not column.is_index])
    if len(labels):
        frame.columns = labels.set_names(shape.axis_names) if labels.nlevels == len(shape.axis_names) else labels
    index = [pd.Index(cells, name=column.label, dtype=cells.dtype) for cells, column in series if column.is_index]
    return frame.reindex(range(len(table))).set_index(index) if index else frame


def _restore(array: Any, column: Column) -> pd.Series[Any]:
    cells = _plain(array, column)
    if column.is_text:
        known = {str(value): value for value in column.values or []}
        fresh = _number if column.ordered is None else lambda text: text
        cells = pd.Series([known[cell] if cell in known else fresh(cell) for cell in cells], dtype=object)
    if column.ordered is None:
        with suppress(TypeError, ValueError):
            return cells.astype(column.dtype) if column.is_text else cells
        return cells
    categories = pd.Index(column.values or [], dtype=column.dtype, tupleize_cols=False)
    # What stands in for withheld values comes last, or in its place if the categories are sorted.
    if len(new := pd.Index(cells.dropna().unique()).difference(categories).sort_values()):
        categories = categories.union(new, sort=None if categories.is_monotonic_increasing else False)
    return cells.astype(pd.CategoricalDtype(categories, column.ordered))


def _plain(array: Any, column: Column) -> pd.Series[Any]:
    """Cells that do not fit the real dtype, such as missing ones among plain integers, keep the type that they have."""
    dtype = column.dtype
    if column.is_text:
        array = array.cast(pa.string())
    if column.is_text or dtype == np.dtype(object):
        return pd.Series(array.to_pylist(), dtype=object)
    with suppress(*NO_ARROW_TYPE):
        typed = array.cast(pa.array(pd.Series([], dtype=dtype)).type)
        array = pd.Series(dtype.__from_arrow__(typed)) if hasattr(dtype, "__from_arrow__") else typed
    cells: pd.Series[Any] = array if isinstance(array, pd.Series) else array.to_pandas()
    return cells


def _number(text: str | None) -> object:
    """A number among objects of mixed types is one again."""
    return json.loads(text) if text and re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?", text) else text


def _write(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()


def _read(data: bytes) -> pa.Table:
    return pa.ipc.open_stream(data).read_all()
