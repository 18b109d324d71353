"""`python -m noisebench_app`, and the stand-alone application's entry point."""

import multiprocessing
import sys

from noisebench_app.cli import main

if __name__ == "__main__":
    multiprocessing.freeze_support()
    sys.exit(main())
