import os
import stat
import subprocess
import sys

import pytest

from sawe.files.atomic import atomic_write, check_writable

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")


@pytest.fixture
def old(tmp_path):
    (tmp_path / "model").write_bytes(b"old")
    return tmp_path / "model"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def writer(path, body):
    code = f"import os, sys\nfrom sawe.files.atomic import *\nwith atomic_write(sys.argv[1]) as file: {body}"
    return [sys.executable, "-c", code, str(path)]


def test_the_file_changes_only_at_the_end(old):
    with atomic_write(old) as file:
        file.write(b"new")
        file.flush()
        assert old.read_bytes() == b"old"
    assert contents(old.parent) == {"model": b"new"}


def test_an_interrupt_leaves_the_old_file(old):
    with pytest.raises(KeyboardInterrupt), atomic_write(old) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert contents(old.parent) == {"model": b"old"}


@linux_only
def test_a_kill_leaves_the_old_file(tmp_path):
    (tmp_path / "model").write_bytes(b"old")
    command = writer(tmp_path / "model", "file.write(bytes(100_000)); os.kill(os.getpid(), 9)")
    assert subprocess.run(command).returncode == -9
    assert contents(tmp_path)["model"] == b"old"


@posix_only
def test_running_out_of_room_leaves_the_old_file(old):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError, match="model"), atomic_write(old) as file:
            file.write(bytes(100_000))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(old.parent) == {"model": b"old"}


@posix_only
def test_links_are_followed_and_permissions_kept(old):
    old.chmod(0o640)
    link = old.with_name("link")
    link.symlink_to(old)
    with atomic_write(link) as file:
        file.write(b"new")
    assert link.is_symlink()
    assert (old.read_bytes(), stat.S_IMODE(old.stat().st_mode)) == (b"new", 0o640)


def test_a_new_file_has_the_usual_permissions(old):
    with atomic_write(old.with_name("new")) as file:
        file.write(b"new")
    assert old.with_name("new").stat().st_mode == old.stat().st_mode


@posix_only
def test_standard_output_is_written_through(tmp_path):
    command = writer("/dev/stdout", "file.write(b'new')")
    assert subprocess.run(command, capture_output=True).stdout == b"new"
    (tmp_path / "log").write_bytes(b"old ")
    with open(tmp_path / "log", "ab") as log:
        subprocess.run(command, stdout=log, check=True)
    assert contents(tmp_path) == {"log": b"old new"}


def test_check_writable_names_the_obstacle(tmp_path, monkeypatch):
    check_writable(tmp_path / "model")
    assert contents(tmp_path) == {}
    with pytest.raises(FileNotFoundError, match="no folder"):
        check_writable(tmp_path / "missing" / "model")
    with pytest.raises(IsADirectoryError, match="add a file name"):
        check_writable(tmp_path)
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    with pytest.raises(PermissionError, match="not writable"):
        check_writable(tmp_path / "model")
