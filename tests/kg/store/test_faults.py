import random
import resource
import shutil
import signal
import subprocess

import pytest

from benchmarks import faults
from tests.support import COMMAND, Cli


@pytest.fixture(scope="module")
def location(tmp_path_factory):
    location = str(tmp_path_factory.mktemp("faults") / "store")
    faults.prepare(location)
    return location


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT], ids=["kill", "Ctrl-C"])
@pytest.mark.parametrize("work", faults.WORK)
def test_an_interrupted_writer_loses_nothing_and_leaves_nothing_half_done(location, work, how):
    before = faults.marks(location)
    faults.interrupt(location, work, random.Random(f"{work}{how}"), how)
    assert sum(faults.marks(location).values()) > sum(before.values())


def test_the_harness_notices_half_an_import(tmp_path):
    faults.prepare(str(tmp_path / "store"))
    faults.import_records(
        faults.open_store(str(tmp_path / "store")), lambda report: faults.plays(9)[:3]
    )
    with pytest.raises(AssertionError, match="part of an import"):
        faults.marks(str(tmp_path / "store"))


def big_table(write):
    return write("big.csv", "artist,plays\n" + "".join(f"band {n},{n + 1}\n" for n in range(9000)))


@pytest.mark.parametrize("command", ["import", "train"])
def test_a_write_that_finds_no_room_fails_in_one_line_and_changes_nothing(sample, write, command):
    before = sample.json("status")
    arguments = [big_table(write), "--user", "me"] if command == "import" else []
    failed = subprocess.run(
        [*COMMAND, command, *arguments, "--store", sample.store],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000)),
        capture_output=True,
        text=True,
    )
    assert (failed.returncode, "Traceback" in failed.stderr) == (1, False)
    assert "free space" in failed.stderr.splitlines()[-1]
    assert sample.json("status") == before
    assert faults.leftovers(str(sample.store)) == 0


def test_ctrl_c_ends_a_command_without_a_traceback(sample):
    with subprocess.Popen(
        [*COMMAND, "train", "--store", sample.store], stderr=subprocess.PIPE, text=True
    ) as process:
        assert "Reading" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130


def test_a_second_command_waits_and_says_for_whom(cli, small_hetrec, write):
    cli("import", small_hetrec)
    command = [
        *COMMAND,
        "import",
        write("p.csv", "artist,plays\nNina,2\n"),
        "--user",
        "me",
        "--store",
        cli.store,
    ]
    with faults.open_store(str(cli.store)).write("a training"):
        second = subprocess.Popen(
            command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True
        )
        assert "Waiting for a training (process" in second.stderr.readline()
    second.communicate()
    assert cli.json("status")["contents"]["people"] == 21


def test_a_backup_restores_to_the_same_store_at_its_own_address(sample, tmp_path):
    sample("rebase", "https://music.example.org/")
    sample("export", tmp_path / "backup.nq.gz")
    exported = Cli(tmp_path / "from-export")
    exported("rebase", "https://music.example.org/")
    exported("import", tmp_path / "backup.nq.gz")
    assert exported.facts() == sample.facts()
    with faults.open_store(str(sample.store)).write("a backup"):
        copied = Cli(shutil.copytree(sample.store, tmp_path / "from-copy"))
    assert copied.json("recommend", "listener 1") == sample.json("recommend", "listener 1")
