"""`noisebench [SOURCE]`."""

import sys
from argparse import Namespace

from noisebench_app import desktop
from noisebench_app.cli.options import levels
from noisebench_app.cli.parser import parse


def window(options: Namespace) -> int:
    if desktop.has_display():
        desktop.require_libraries()
        from noisebench_app.gui import run

        return run(options.source, **levels(options))
    from noisebench_app.cli.measuring import calibrate

    print("There is no display, so Noisebench measures in the terminal.", file=sys.stderr)
    chosen = vars(options) | {"source": options.source or "demo"}
    calibrate(Namespace(**vars(parse(["calibrate", "demo"])) | chosen))
    return 0
