"""The Kubernetes files against the API's schema, and the container's command as local processes."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

import kubernetes_validate
import pytest
import yaml
from support import EXAMPLES, PARTS, assert_joins, run, writer_of

RELEASE = "1.37"


def manifest(name: str) -> Any:
    return yaml.safe_load((EXAMPLES / f"cluster/{name}.yaml").read_text())


@pytest.mark.parametrize("name", ["job", "volume"])
def test_the_schema_takes_the_file_but_not_a_misspelt_field(name: str) -> None:
    resource = manifest(name)
    kubernetes_validate.validate(resource, RELEASE, strict=True)
    resource["spec"]["retriesPerIndex"] = 3
    with pytest.raises(kubernetes_validate.ValidationError, match="retriesPerIndex"):
        kubernetes_validate.validate(resource, RELEASE, strict=True)


def test_the_command_can_be_killed_and_retried(
    patients_model: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.chdir(tmp_path)
    shutil.copy(patients_model, "model.loom")
    job = manifest("job")["spec"]
    (container,) = job["template"]["spec"]["containers"]
    assert {"name": "PARTS", "value": str(job["completions"])} in container["env"]

    def pod(index: int) -> subprocess.Popen[bytes]:
        variables = {"JOB_COMPLETION_INDEX": str(index), "PARTS": str(PARTS), "ROWS": "3e4"}
        return subprocess.Popen(container["command"] + container["args"], env=os.environ | variables)

    with pod(1):
        writer_of(2).kill()
    assert [pod(index).wait() for index in [*range(PARTS), 0]] == [0] * (PARTS + 1)
    run("synthloom", "sample", "model.loom", "-n", "3e4", "--seed", 7, "-o", "whole.parquet")
    parts = sorted(Path("parts").iterdir())
    assert len(parts) == PARTS
    assert_joins(parts, Path("whole.parquet"))
