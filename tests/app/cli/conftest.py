from typing import NamedTuple

import pytest

from noisebench_app.cli import main


class Result(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def noisebench(capsys, monkeypatch, tmp_path):
    """Runs a command in an empty folder. Words are split at spaces; further arguments are not."""
    monkeypatch.chdir(tmp_path)

    def run(words, *more):
        try:
            code = main([*words.split(), *map(str, more)])
        except SystemExit as stop:
            code = stop.code
        return Result(code, *capsys.readouterr())

    return run


@pytest.fixture
def refusal(noisebench, tmp_path):
    """The message of a command that must exit with 2 and change no file."""

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    def run(*arguments):
        before = contents()
        result = noisebench(*arguments)
        assert result.code == 2
        assert contents() == before
        return result.err

    return run
