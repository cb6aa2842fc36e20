"""The `abduce` process: how it starts, and how it ends."""

import gc
import os
import signal
import sys


def run() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        # Python would hear Ctrl-C only between calls into C, and those can be long. Code that
        # must clean up says so with `files.unwinding`.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.set_threshold(100_000)  # A query makes millions of objects, and hardly any cycles.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # More would only spin as NumPy starts.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed by the caller
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115, PTH123

    import threading

    from abduce.cli import main

    try:
        status = main()
    except KeyboardInterrupt:
        os._exit(128 + signal.SIGINT)  # Freeing what a search holds can take seconds.
    if threading.active_count() > 1:  # Do not wait for a grounder that a budget left behind.
        os._exit(status)
    gc.freeze()  # Nor for a last collection.
    sys.exit(status)


if __name__ == "__main__":
    run()
