# PyInstaller's recipe; run it through build.py.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules

root = Path(SPECPATH).parent
icon = str(root / "build" / ("icon.icns" if sys.platform == "darwin" else "icon.ico"))

analysis = Analysis(
    [str(root / "app" / "noisebench_app" / "__main__.py")],
    pathex=[str(root / "core"), str(root / "app")],
    datas=[(str(root / "resources"), "noisebench_resources")],
    # These load their modules by name.
    hiddenimports=[
        module
        for package in ("noisebench", "noisebench_app", "imagecodecs")
        for module in collect_submodules(package)
    ],
    # Optional imports of our dependencies, which a developer's environment would drag in.
    excludes=["hypothesis", "mypy", "PIL", "pytest", "setuptools", "skimage", "tkinter"],
    # numba keeps compiled kernels only if it can find their source files.
    module_collection_mode={"noisebench": "py"},
)
program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    exclude_binaries=True,
    name="noisebench",
    icon=None if sys.platform == "linux" else icon,
    hide_console="hide-early" if sys.platform == "win32" else None,
)
folder = COLLECT(program, analysis.binaries, analysis.datas, name="noisebench")
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Noisebench.app",
        icon=icon,
        info_plist={
            "LSBackgroundOnly": False,
            "NSCameraUsageDescription": "Noisebench measures this camera's noise.",
        },
    )
