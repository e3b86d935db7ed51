import os

import pytest
from hypothesis import HealthCheck, settings

from support import ROOT, snakemake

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


@pytest.fixture(scope="session")
def standard(tmp_path_factory):
    """The standard analyses, run once by the real workflow: the folder, and what the run printed.

    Tests that use it belong to the xdist group "standard", so that one worker runs it.
    """
    folder = tmp_path_factory.mktemp("standard")
    return folder, snakemake(folder, "--configfile", str(ROOT / "config" / "config.yaml"))
