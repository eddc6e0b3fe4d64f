"""Makes one call of the library in a Node.js process. src/python/wire.ts describes the messages."""

import json
import os
import shutil
import sys
import sysconfig
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from subprocess import PIPE, Popen, TimeoutExpired, run
from typing import IO, Any

import pandas as pd
from tqdm import tqdm

from ._frames import InputError, Parts, encode

PACKAGE = Path(__file__).with_name("_node")
SECONDS_TO_STOP = 1


def call(name: str, details: object, options: Mapping[str, Any], /, **arguments: Parts) -> tuple[Any, dict[str, Parts]]:
    """Gives the call's result, and its tables and model by role."""
    tables = {key: encode(value)[0] for key, value in options.items() if _holds_frame(value)}
    given = {key: value for key, value in options.items() if value is not None and key not in tables}
    listeners = {key: given.pop(key, None) for key in ("quiet", "on_progress", "on_note")}
    parts = [
        ({"role": role, "isOption": source is tables, "name": table, "size": len(data)}, data)
        for source in (arguments, tables)
        for role, named in source.items()
        for table, data in named.items()
    ]
    request = {"call": name, "details": details, "options": given, "parts": [part for part, _ in parts]}
    try:
        line = json.dumps(request, default=_plain, allow_nan=False) + "\n"
    except (TypeError, ValueError) as error:
        raise InputError(f"An option holds a value that none takes: {error}.") from None

    node = _node(os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")]))
    child: Any = Popen([node, PACKAGE / "dist/python/main.js"], stdin=PIPE, stdout=PIPE)
    try:
        # A child that refuses the request may not read the rest of it.
        with suppress(BrokenPipeError):
            child.stdin.writelines([line.encode(), *(data for _, data in parts)])
            child.stdin.flush()
        if reply := _listen(child.stdout, **listeners):
            return reply
    finally:
        _stop(child)
    raise RuntimeError(f"Node.js stopped before it answered, with status {child.returncode}. It may lack memory.")


def _listen(output: IO[bytes], quiet: Any, on_progress: Any, on_note: Any) -> tuple[Any, dict[str, Parts]] | None:
    is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    pace = {} if is_watched else {"delay": 10, "mininterval": 10, "maxinterval": 60}
    look: dict[str, Any] = {"leave": False, "bar_format": "{l_bar}{bar:30}| {remaining} left", **pace}
    bar = None
    with ExitStack() as shown:
        while (line := output.readline()).endswith(b"\n"):
            match json.loads(line):
                case {"progress": progress} if on_progress:
                    on_progress(progress)
                case {"progress": {"stage": stage, "done": done, "total": total}} if not quiet:
                    if bar is None or bar.desc != stage or bar.total != total or bar.n > done:
                        shown.close()
                        bar = shown.enter_context(tqdm(desc=stage, initial=done, total=total, **look))
                    bar.update(done - bar.n)
                case {"note": note} if on_note:
                    on_note(note)
                case {"note": note} if not quiet:
                    shown.close()
                    bar = None
                    print(note, file=sys.stderr)
                case {"error": error}:
                    raise InputError(**error)
                case {"crash": trace}:
                    raise RuntimeError(f"Synthloom failed, which is a bug.\n{trace}")
                case {"result": result, "parts": parts}:
                    received: dict[str, Parts] = {}
                    for part in parts:
                        data = received.setdefault(part["role"], {})[part.get("name")] = output.read(part["size"])
                        if len(data) < part["size"]:
                            return None
                    return result, received
    return None


def _stop(child: Popen[bytes]) -> None:
    """The child gets a moment to remove an unfinished file."""
    with suppress(OSError, TimeoutExpired), child:
        try:
            child.terminate()
            child.wait(SECONDS_TO_STOP)
        finally:
            child.kill()
    child.wait()


def _holds_frame(value: object) -> bool:
    return any(isinstance(one, pd.DataFrame) for one in (value.values() if isinstance(value, Mapping) else [value]))


def _plain(value: Any) -> object:
    if isinstance(value, os.PathLike):
        return str(Path(value).expanduser())
    if isinstance(value, Mapping):
        return dict(value)
    # NumPy's and pandas' scalars and arrays have `tolist`.
    return value.tolist() if hasattr(value, "tolist") else list(value)


@cache
def _node(path: str) -> str:
    needed = int(float(json.loads((PACKAGE / "package.json").read_bytes())["engines"]["node"].removeprefix(">=")))
    found = "none is on the PATH"
    for node in filter(None, (shutil.which("node", path=folder) for folder in path.split(os.pathsep))):
        version = run([node, "--version"], capture_output=True, text=True, check=False).stdout.strip()
        major = version.removeprefix("v").partition(".")[0]
        if major.isdigit() and int(major) >= needed:
            return node
        found = f"{node} is {version or 'broken'}"
    raise RuntimeError(
        f"Synthloom needs Node.js {needed} or later, and {found}. Get it from https://nodejs.org/en/download, or with "
        f"`conda install -c conda-forge 'nodejs>={needed}'`. Then start Python again."
    )
