"""Which config a command is to read."""

from pathlib import Path

from dicesweep.common.errors import ConfigError
from dicesweep.run.locations import DEFAULT_CONFIG, config_here, default_config


def own_config(named: Path | None, purpose: str) -> Path:
    """Gives the config of a command that has no use for the standard analyses. `purpose` is a verb, for a message."""
    config = named or config_here()
    if config is None:
        raise ConfigError(f"there is no {DEFAULT_CONFIG} here. Name a config, or start one with `dicesweep init`.")
    if not config.is_file():
        raise ConfigError(f"{config} is not a file. Name the config to {purpose}, such as {DEFAULT_CONFIG}.")
    return config


def own_or_standard_config(named: Path | None) -> Path:
    config = named or default_config()
    if not named and not config_here():
        print(
            f"There is no {DEFAULT_CONFIG} here, so these are the standard analyses. `dicesweep init` starts your own."
        )
    if config.is_dir():
        raise ConfigError(f"{config} is a folder. Name the config file, such as {config / DEFAULT_CONFIG}.")
    try:
        config.stat()  # so that a mistyped name is refused before Snakemake is started
    except OSError as error:
        raise ConfigError(f"{config}: cannot read this file: {error.strerror}.") from None
    return config
