"""The store's process: it answers calls, one after the other. See process.py."""

import gc
import os
import pickle
import sys
from contextlib import suppress
from typing import Any

from parity_bench.errors import InputError, StoreError


def serve() -> None:
    calls = sys.stdin.buffer
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not mix with the replies
    gc.disable()  # imports make no garbage, and collecting takes a fifth of their time
    from parity_bench.tracker.selection import select
    from parity_bench.tracker.store import Store
    from parity_bench.tracker.view import prepare_view
    from parity_bench.tracker.writer import Writer

    functions: dict[str, Any] = {"select": select, "prepare_view": prepare_view}
    store: Any = None
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while call := pickle.load(calls):
            method, arguments = call
            reply: object = None
            try:
                if method in ("read", "write"):
                    store = None
                    store = (Store if method == "read" else Writer)(*arguments)
                    gc.freeze()
                    gc.enable()
                elif method in functions:
                    reply = functions[method](store, *arguments)
                else:
                    reply = getattr(store, method)(*arguments)
            except (InputError, StoreError) as error:
                reply = error
            pickle.dump(reply, replies)
            replies.flush()
    if isinstance(store, Writer):  # however the parent went
        with suppress(StoreError):
            store.end_own("KILLED")
    os._exit(0)  # the last collection would keep the parent waiting
