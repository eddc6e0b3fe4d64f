"""Turns private data frames into synthetic ones, and shows how faithful, useful and private the result is.

Every call takes the library's options in snake case. Related tables are a dict of frames by name.
"""

import html
import os
import warnings
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from . import _frames
from ._frames import InputError
from ._process import call

__all__ = ["Audit", "Evaluation", "InputError", "Inspection", "LeakWarning", "Model", "Synthesis"]
__all__ += ["audit", "evaluate", "fit", "inspect", "load_model", "synth"]

type Related = dict[str, pd.DataFrame]
type Tables = pd.DataFrame | Related


class LeakWarning(UserWarning):
    """The evaluation established a leak."""


@dataclass(frozen=True, repr=False)
class _Printable:
    data: dict[str, Any]
    text: str

    def __repr__(self) -> str:
        return self.text


class Inspection(_Printable):
    """How a table is understood, or what a model holds. `data["schema"]` can be edited and passed as `schema`."""


class Evaluation(_Printable):
    """Prints as a summary, and shows the report in a notebook. `data` is what `evaluate --json` prints."""

    @property
    def metrics(self) -> pd.DataFrame:
        """A row for each metric, with its `value`, `reference` and `interval`."""
        return pd.DataFrame.from_dict(self.data["metrics"], orient="index")

    @cached_property
    def html(self) -> str:
        """The report, as one page that works offline."""
        return str(call("report", self.data, {})[0])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the report."""
        Path(path).expanduser().write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        # The sandbox keeps the page from the notebook. Without a base, its links would lead to the notebook's address.
        page = html.escape(self.html.replace("<head>", '<head><base href="about:srcdoc">', 1))
        return f'<iframe sandbox title="Report" srcdoc="{page}" style="width:100%;height:44rem;border:0"></iframe>'


@dataclass(frozen=True, eq=False)
class Model[Data]:
    """A fitted model. It holds no real row and no process, and can be pickled."""

    _file: _frames.Parts = field(repr=False)
    _shapes: _frames.Shapes = field(repr=False)

    def sample(self, rows: int | None = None, **options: Any) -> Data:
        """Draws rows, as in `sample(1000, where="age>=65")`, or part 3 of 8 with `seed=1, shard=(3, 8)`."""
        _, parts = call("sample", None, {"rows": rows, **options}, model=self._file)
        synthetic: Data = _frames.decode(parts["synthetic"], self._shapes)
        return synthetic

    def impute(self, frame: pd.DataFrame, **options: Any) -> pd.DataFrame:
        """Fills the missing cells of a copy. Every other cell, and the index, comes back as it was."""
        return self.impute_many(frame, 1, **options)[0]

    def impute_many(self, frame: pd.DataFrame, draws: int, **options: Any) -> list[pd.DataFrame]:
        """Several independent completions, for multiple imputation."""
        table, shapes = _frames.encode(frame)
        _, parts = call("impute", draws, options, model=self._file, table=table)
        return [_frames.decode(filled, shapes).set_axis(frame.index) for filled in parts.values()]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model, whole or not at all, to a file that the command and the library open too."""
        call("save", {"path": Path(path), "pandas": _frames.dumps(self._shapes)}, {}, model=self._file)


@dataclass(frozen=True, eq=False)
class Synthesis[Data]:
    """If `leaks` is true, neither the rows nor the model may be shared."""

    synthetic: Data = field(repr=False)
    model: Model[Data] = field(repr=False)
    evaluation: Evaluation
    leaks: bool

    def _repr_html_(self) -> str:
        return self.evaluation._repr_html_()


@dataclass(frozen=True, eq=False)
class Audit[Data]:
    """The rows that passed, a finding for each row or subject, and how many were dropped for each reason."""

    kept: Data = field(repr=False)
    findings: pd.DataFrame = field(repr=False)
    dropped: dict[str, int]


def synth[Data: (pd.DataFrame, Related)](real: Data, **options: Any) -> Synthesis[Data]:
    """Fits a model, samples from it and evaluates the result. A leak gives a `LeakWarning`, and sets `leaks`."""
    model, result, parts = _fit("synth", real, options)
    if result["leak"]:
        warnings.warn(result["leak"], LeakWarning, stacklevel=2)
    synthetic = _frames.decode(parts["synthetic"], model._shapes)
    return Synthesis(synthetic, model, Evaluation(**result["evaluation"]), bool(result["leak"]))


def fit[Data: (pd.DataFrame, Related)](real: Data, **options: Any) -> Model[Data]:
    """Learns a model of a table, or of related tables."""
    return _fit("fit", real, options)[0]


def load_model(path: str | os.PathLike[str]) -> Model[Any]:
    """Opens a model that Python, the command or the library saved."""
    shapes, parts = call("load", Path(path), {})
    return Model(parts["model"], _frames.loads(shapes) if shapes else {})


def evaluate[Data: (pd.DataFrame, Related)](real: Data, synthetic: Data, **options: Any) -> Evaluation:
    """Measures synthetic data against what its generator learned from. The privacy attacks need a `holdout`."""
    tables = {"table": _frames.encode(real)[0], "synthetic": _frames.encode(synthetic)[0]}
    return Evaluation(**call("evaluate", None, options, **tables)[0])


def audit[Data: (pd.DataFrame, Related)](real: Data, synthetic: Data, **options: Any) -> Audit[Data]:
    """Drops the copies, near-copies and outliers from synthetic data, and says why for each row or subject."""
    judged, shapes = _frames.encode(synthetic)
    result, parts = call("audit", None, options, table=_frames.encode(real)[0], synthetic=judged)
    findings = pd.DataFrame(result["findings"])
    if not isinstance(synthetic, pd.DataFrame):
        return Audit(_frames.decode(parts["kept"], shapes), findings, result["dropped"])
    return Audit(synthetic[findings["kept"].to_numpy()], findings.set_axis(synthetic.index), result["dropped"])


def inspect(subject: Tables | Model[Any], /, **options: Any) -> Inspection:
    """How each column is understood, and why, or what a model holds."""
    given = {"model": subject._file} if isinstance(subject, Model) else {"table": _frames.encode(subject)[0]}
    return Inspection(**call("inspect", None, options, **given)[0])


def _fit(name: str, real: object, options: dict[str, Any]) -> tuple[Model[Any], Any, dict[str, _frames.Parts]]:
    table, shapes = _frames.encode(real)
    result, parts = call(name, _frames.listed(shapes), options, table=table)
    _frames.withhold(shapes, result["labels"], parts.get("probe", {}))
    return Model(parts["model"], shapes), result, parts
