"""Build the stand-alone application for this system, in dist/noisebench."""

import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import PyInstaller.__main__
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from PySide6.QtGui import QImageReader

ROOT = Path(__file__).resolve().parent.parent
WORK, APPLICATION = ROOT / "build", ROOT / "dist" / "noisebench"
_LICENSE_WORDS = ("LICEN", "COPYING", "NOTICE")


def main() -> None:
    WORK.mkdir(exist_ok=True)
    draw_icon(WORK / ("icon.icns" if sys.platform == "darwin" else "icon.ico"))
    spec = ROOT / "packaging" / "noisebench.spec"
    folders = [f"--workpath={WORK}", f"--distpath={APPLICATION.parent}"]
    PyInstaller.__main__.run([str(spec), *folders, "--noconfirm", "--log-level=WARN"])
    (APPLICATION / "THIRD-PARTY-NOTICES.txt").write_text(notices(), encoding="utf-8")
    for name in ("LICENSE", "resources/noisebench.svg"):
        shutil.copy(ROOT / name, APPLICATION)
    for name in ("noisebench.desktop", "add-to-menu.sh") if sys.platform == "linux" else ():
        shutil.copy(ROOT / "packaging" / name, APPLICATION)
    try_out()
    print(f"Built {APPLICATION}")


def draw_icon(path: Path) -> None:
    reader = QImageReader(str(ROOT / "resources" / "noisebench.svg"))
    reader.setScaledSize(reader.size() * (256 / reader.size().width()))
    if not reader.read().save(str(path)):
        sys.exit(f"Cannot write {path}.")


def notices() -> str:
    """The license texts that came with Python and with every package that the application needs."""
    sections = [(ROOT / "packaging" / "notices.txt").read_text(encoding="utf-8")]
    for name in sorted(dependencies("noisebench")):
        package = metadata.distribution(name)
        facts = package.metadata.json
        terms = facts.get("license_expression") or facts.get("license", "")
        texts = [
            file.read_text()
            for file in package.files or ()
            if any(word in file.name.upper() for word in _LICENSE_WORDS)
            and file.suffix not in (".py", ".pyc", ".pyi")
        ]
        sections.append("\n\n".join([f"{package.name} {package.version}", str(terms), *texts]))
    library = Path(shutil.__file__).parent
    python = [
        path for path in (library / "LICENSE.txt", library.parent / "LICENSE.txt") if path.exists()
    ]
    sections += [f"Python {sys.version.split()[0]}\n\n{path.read_text('utf-8')}" for path in python]
    return f"\n\n{'=' * 79}\n".join(sections)


def dependencies(name: str) -> set[str]:
    wanted = (Requirement(text) for text in metadata.requires(name) or ())
    direct = {
        canonicalize_name(r.name)
        for r in wanted
        if not r.marker or r.marker.evaluate({"extra": ""})
    }
    return set(direct).union(*map(dependencies, direct))


def try_out() -> None:
    """A missing module shows only when it is needed, so run each job once."""
    folder = WORK / "trial"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for command in (
        "calibrate demo --frames 12 --record run -o demo.json",
        "edges run --profile demo.json -o edges.mkv",
        "tonemap run/frame_000001.tif --denoise --depth float -o toned.exr",
        "export demo.json -o report.pdf",
    ):
        arguments = [str(APPLICATION / "noisebench"), *command.split()]
        subprocess.run(arguments, cwd=folder, stdout=subprocess.DEVNULL, check=True)


if __name__ == "__main__":
    main()
