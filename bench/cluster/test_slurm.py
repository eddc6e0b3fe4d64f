"""examples/cluster/sample.sbatch on a Slurm of one node."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest
from support import EXAMPLES, PARTS, assert_joins, run, wait_for, writer_of

CONFIGURATION = """
ClusterName=check
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
# A task that is requeued waits for its credential to expire.
AuthInfo=socket={home}/munge.socket,cred_expire=5
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
ProctrackType=proctrack/linuxproc
MailProg=/bin/true
SchedulerParameters=sched_interval=1,batch_sched_delay=0
# As large as the example asks for, whatever this machine is.
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=4096
PartitionName=all Nodes=ALL Default=YES
"""


@pytest.fixture(scope="module", autouse=True)
def slurm(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    home = tmp_path_factory.mktemp("slurm")
    (home / "slurm.conf").write_text(CONFIGURATION.format(home=home))
    (home / "spool").mkdir()
    # No plugin here uses control groups, and version 2 would need systemd.
    (home / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
    run("mungekey", "--create", f"--keyfile={home}/munge.key")
    with pytest.MonkeyPatch.context() as patch, ExitStack() as daemons:

        def start(*command: str) -> None:
            daemons.callback(daemons.enter_context(subprocess.Popen(command)).terminate)

        patch.setenv("SLURM_CONF", str(home / "slurm.conf"))
        patch.setenv("PARTS", str(PARTS))
        files = [f"--{kind}-file={home}/munge.{kind}" for kind in ("key", "pid", "seed")]
        # Only root can enter the folder, which munged takes for a mistake.
        start("munged", "--foreground", "--force", f"--socket={home}/munge.socket", *files)
        wait_for((home / "munge.socket").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D")
        wait_for(lambda: run("sinfo", "--noheader", "--format=%T") == "idle", pause=0.5)
        yield


def test_one_table(patients_model: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    options = [patients_model, "-n", 90_000, "--seed", 7]
    parts = draw_with_mishaps("part-%a.parquet", options)
    run("synthloom", "sample", *options, "-o", "whole.parquet")
    assert_joins(parts, Path("whole.parquet"))


def test_related_tables(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    run("synthloom", "fit", EXAMPLES / "shop", "-o", "shop.loom", "--effort", "quick", "--seed", 1)
    options = ["shop.loom", "--scale", 320, "--seed", 7, "--format", "parquet"]
    parts = draw_with_mishaps("part-%a", options)
    run("synthloom", "sample", *options, "-o", "whole")
    assert {file.name for part in parts for file in part.iterdir()} == set(os.listdir("whole"))
    assert all((part / "orders.parquet").stat().st_size > 100_000 for part in parts)
    for table in Path("whole").iterdir():
        assert_joins([part / table.name for part in parts if (part / table.name).exists()], table)


def draw_with_mishaps(pattern: str, options: list[object]) -> list[Path]:
    """While they write, task 1 is requeued and task 2 killed outright. Then the whole array is submitted again."""
    folder = Path("parts")
    folder.mkdir()
    parts = [folder / pattern.replace("%a", str(part)) for part in range(1, PARTS + 1)]
    script = EXAMPLES / "cluster/sample.sbatch"
    submit = ["sbatch", "--parsable", f"--array=1-{PARTS}", script, folder / pattern, *options]

    job = run(*submit)
    writer_of(1)
    run("scontrol", "requeue", f"{job}_1")
    writer_of(2).kill()
    wait_for(lambda: not run("squeue", "--noheader"), pause=0.5)
    tasks = run("squeue", "--noheader", "--states=all", f"--jobs={job}", "--Format=ArrayTaskID,State,RestartCnt")
    assert sorted(map(str.split, tasks.splitlines())) == [
        ["1", "COMPLETED", "1"],
        ["2", "FAILED", "0"],
        ["3", "COMPLETED", "0"],
    ]
    leftover, *finished = sorted(folder.iterdir())
    assert leftover.name.startswith(".")
    assert finished == [parts[0], parts[2]]
    written = [part.stat().st_mtime_ns for part in finished]

    run("sbatch", "--wait", *submit[1:])
    assert sorted(folder.iterdir()) == parts
    assert [part.stat().st_mtime_ns for part in finished] == written
    return parts
