"""Where the workflow's own files are, and which config a run reads."""

from pathlib import Path

DEFAULT_CONFIG = Path("config", "config.yaml")
# How `dicesweep run` names its config. Snakemake would parse a --configfile itself, by rules of its own.
CONFIG_VARIABLE = "DICESWEEP_CONFIG"


def workflow_root() -> Path:
    """The checkout if this is one, as an editable install's bundled copy goes stale; else the bundled copy."""
    package = Path(__file__).parents[1]
    checkout = package.parents[1]
    return checkout if package.parent.name == "src" and (checkout / "Snakefile").exists() else package / "bundled"


def config_here() -> Path | None:
    """The working directory's config, if it has one."""
    return next((path for path in (DEFAULT_CONFIG, DEFAULT_CONFIG.with_suffix(".yml")) if path.exists()), None)


def default_config() -> Path:
    """The working directory's config, or else the standard analyses."""
    return config_here() or workflow_root() / DEFAULT_CONFIG
