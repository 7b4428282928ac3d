"""The kgen command, for `python -m kgen_gpu` and for the script that pip installs."""

import os
import signal
import sys

from ._c import PREFIX


def main() -> None:
    # Python ignores these two, and the command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(PREFIX / "bin" / "kgen", ["kgen", *sys.argv[1:]])


if __name__ == "__main__":
    main()
