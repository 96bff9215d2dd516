"""The `whospoke` command."""

import glob
import signal
import sys

from . import _native


def main() -> None:
    # Python would only hear Ctrl-C once the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    arguments = sys.argv[1:]
    if sys.platform == "win32":
        # Its shells leave wildcards to the program. A bracket is a letter there.
        arguments = [path for own in arguments for path in sorted(glob.glob(own.replace("[", "[[]"))) or [own]]
    sys.exit(_native.command(["whospoke", *arguments]))


if __name__ == "__main__":
    main()
