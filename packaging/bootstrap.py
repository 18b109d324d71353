"""Set Noisebench up in an environment of its own, with nothing but Python 3.11 or later.

python packaging/bootstrap.py run [ARGUMENTS]    open the window, or run any command
python packaging/bootstrap.py test [ARGUMENTS]   lint, check types and imports, and run pytest
python packaging/bootstrap.py build              build the stand-alone application in dist/
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")


def main(arguments: "list[str]") -> int:
    if sys.version_info[:2] < (3, 11):  # noqa: UP036 (this file runs before pip can check)
        sys.exit("Noisebench needs Python 3.11 or later. Install one from python.org.")
    task, *rest = arguments or [""]
    if task == "run":
        install("")
        return subprocess.call([PYTHON, "-m", "noisebench_app", *rest])
    if task == "test":
        install("[dev]")
        checks: list[list[str | Path]] = [
            [PYTHON, "-m", "ruff", "check"],
            [PYTHON, "-m", "ruff", "format", "--check"],
            [PYTHON, "-m", "mypy"],
            [PROGRAMS / "lint-imports"],
            [PYTHON, "-m", "pytest", "--numprocesses=auto", *rest],
        ]
        failures = [check for check in checks if subprocess.call(check, cwd=ROOT)]
        return int(bool(failures))
    if task == "build":
        install("[build]")
        return subprocess.call([PYTHON, ROOT / "packaging" / "build.py"], cwd=ROOT)
    print(__doc__, file=sys.stderr)
    return 2


def install(extra: str) -> None:
    """Do nothing if the environment already holds this version of what `extra` asks for."""
    inputs = [ROOT / "pyproject.toml", *sorted((ROOT / "resources").iterdir())]
    state = hashlib.sha256(bytes(ROOT) + b"".join(path.read_bytes() for path in inputs)).hexdigest()
    stamp = ENVIRONMENT / f"installed{extra}"
    if stamp.exists() and stamp.read_text() == state and PYTHON.exists():
        return
    print(f"Installing Noisebench into {ENVIRONMENT}. This takes a minute or two.", file=sys.stderr)
    if subprocess.call([sys.executable, "-m", "venv", ENVIRONMENT], stdout=sys.stderr):
        sys.exit("Cannot make an environment. On Debian: sudo apt-get install python3-venv")
    pip: list[str | Path] = [PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".{extra}"]
    if subprocess.call(pip, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; pip gave the cause above. Mend that, and try again.")
    for done in (stamp, ENVIRONMENT / "installed"):
        done.write_text(state)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
