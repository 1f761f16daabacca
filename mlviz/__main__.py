"""Where the `mlviz` command starts."""

import signal


def run() -> None:
    # Python would hold Ctrl-C back until a compiled kernel returns. Nothing needs cleaning up: results are written
    # whole or not at all, and journals and projects as they grow.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    from mlviz.cli import main

    main()


if __name__ == "__main__":
    run()
