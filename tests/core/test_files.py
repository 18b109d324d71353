import os
import signal
import subprocess
import sys
import textwrap
from functools import partial

import pytest

from noisebench import NoisebenchError, Profile, read_image
from noisebench.export import export
from noisebench.files import filling, read_text, replacing, write_text

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def run_python(code, folder):
    command = [sys.executable, "-B", "-c", textwrap.dedent(code)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@posix
def test_a_kill_during_a_save_leaves_the_old_file(tmp_path):
    (tmp_path / "camera.json").write_text("old")
    result = run_python(
        """
        import os, signal, noisebench as nb
        os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)
        nb.Profile.linear(1, 1, white_level=255, channels=3).save("camera.json")
        """,
        tmp_path,
    )
    assert result.returncode == -signal.SIGKILL
    assert (tmp_path / "camera.json").read_text() == "old"


@posix
def test_a_write_that_runs_out_of_room_leaves_the_old_file(tmp_path):
    (tmp_path / "camera.json").write_text("old")
    result = run_python(
        """
        import resource, noisebench as nb
        profile = nb.Profile.linear(1, 1, white_level=255, channels=3)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        profile.save("camera.json")
        """,
        tmp_path,
    )
    assert "NoisebenchError: Cannot write camera.json" in result.stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("camera.json", "old")
    ]


@posix
def test_saving_keeps_a_link_and_the_permissions(tmp_path):
    real, link = tmp_path / "real.json", tmp_path / "link.json"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    write_text(link, "new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
        True,
        "new",
        0o640,
    )


@pytest.mark.parametrize("guard", [replacing, filling])
def test_an_interrupted_write_leaves_nothing(guard, tmp_path):
    with pytest.raises(KeyboardInterrupt), guard(tmp_path / "out"):
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


def test_filling_adds_to_what_a_folder_holds(tmp_path):
    (tmp_path / "kept").touch()
    with filling(tmp_path) as scratch:
        (scratch / "new").touch()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["kept", "new"]


def test_unreadable_text_is_refused_with_the_cause(tmp_path):
    (tmp_path / "wide").write_text("text", encoding="utf-16")
    with (tmp_path / "huge").open("wb") as huge:
        huge.truncate(17 * 2**20)
    for name, cause in (("wide", "UTF-8"), ("huge", "16 MB"), ("missing", "No such file")):
        with pytest.raises(NoisebenchError, match=cause):
            read_text(tmp_path / name)


def test_a_read_only_file_is_not_replaced(tmp_path):
    golden = tmp_path / "golden.json"
    golden.write_text("old")
    golden.chmod(0o444)
    with pytest.raises(NoisebenchError, match="read-only"):
        write_text(golden, "new")
    assert golden.read_text() == "old"


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_replaced_by_a_file(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(NoisebenchError, match="device or pipe"):
        write_text(pipe, "new")
    assert pipe.is_fifo()


@pytest.mark.parametrize("wrong", [None, 3, b"a.json", [[1], [1, 2]], "a\0.yml"])
def test_what_is_no_path_is_refused(wrong):
    profile = Profile.linear(1, 1, white_level=255, channels=1)
    for use in (read_image, Profile.load, profile.save, partial(export, profile, format="dng")):
        with pytest.raises(NoisebenchError, match="is not a path"):
            use(wrong)
