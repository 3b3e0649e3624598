"""Numba kernels over plain arrays. They are cached on disk, and release the GIL."""

import logging
import os

from numba.core import event


class _CompileNotice(event.Listener):
    """Numba compiles each kernel at its first use after an install, which is a wait that a user should be told of."""

    _told = False

    def on_start(self, compiling: event.Event) -> None:
        if not self._told and compiling.data["dispatcher"].py_func.__module__.startswith(__name__):
            self._told = True
            level = logging.WARNING if os.isatty(2) else logging.INFO  # unless logging is set up, only warnings show
            logging.getLogger("earmark").log(level, "Compiling this kind of search, once...")

    def on_end(self, compiling: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())  # type: ignore[no-untyped-call]
