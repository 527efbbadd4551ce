"""Torch's threads, for code that uses torch only through other libraries."""

import os
import sys


def set_torch_threads(threads: int) -> None:
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(threads)


if hasattr(os, "register_at_fork"):
    # Torch's thread pool hangs in a forked child, once the parent has used it.
    os.register_at_fork(after_in_child=lambda: set_torch_threads(1))
