"""Python looks for garbage often as objects are made, yet nearly all that are made in loading a library are kept."""

import atexit
import gc


def collect_garbage_seldom() -> None:
    """Is for a process of our own. Saves a short one a third of its time, most of it as libraries load and unload."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
