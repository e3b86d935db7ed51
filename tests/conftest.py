import gc
import os
import shutil
import signal
from contextlib import chdir

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright

from dicesweep.common.garbage import collect_garbage_seldom
from support import SNAKEMAKE, STANDARD, call

NO_BROWSER = (
    "these tests need Chromium or Chrome: `sudo apt-get install chromium`, `brew install chromium`, "
    "or set DICESWEEP_BROWSER to its path"
)

# Seeded, so that every run tries the same examples. DICESWEEP_EXAMPLES=5000 searches harder.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("DICESWEEP_EXAMPLES", 200)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


collect_garbage_seldom()


def pytest_collection_finish():
    """The libraries and the tests themselves stay to the end, so the garbage collector need not go through them."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def away_from_the_checkout(tmp_path_factory):
    """Tests work in an empty folder, so that a config's default `output` is never the checkout's results."""
    with chdir(tmp_path_factory.mktemp("working")):
        yield


@pytest.fixture(scope="session", autouse=True)
def children_hear_ctrl_c():
    """`make test &` starts with SIGINT ignored, which a child inherits. A signal with a handler is reset in a child."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, earlier)


@pytest.fixture(scope="session")
def standard(tmp_path_factory):
    """The standard analyses, run once by the real workflow: the folder, and what the run printed.

    Tests that use it belong to the xdist group "standard", so that one worker runs it.
    """
    folder = tmp_path_factory.mktemp("standard")
    return folder, call([*SNAKEMAKE, "--cores", "2", "--configfile", STANDARD], folder)


@pytest.fixture(scope="module")
def browser():
    names = filter(None, [os.environ.get("DICESWEEP_BROWSER"), "chromium", "google-chrome", "chromium-browser"])
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        (pytest.fail if os.environ.get("DICESWEEP_NEED_BROWSER") else pytest.skip)(NO_BROWSER)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-background-networking", "--disable-quic"]
        )
