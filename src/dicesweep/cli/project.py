"""`dicesweep init` and `dicesweep check`."""

import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from dicesweep.cli.terminal import print_table
from dicesweep.common.errors import ConfigError
from dicesweep.common.writing import counted, listed
from dicesweep.config.load import load_config
from dicesweep.run.locations import DEFAULT_CONFIG, workflow_root
from dicesweep.run.plan.plan import Plan
from dicesweep.run.plan.remarks import remarks, routine_notes
from dicesweep.run.store.portable import ON_WINDOWS

_SCHEMA = "config.schema.json"
_FOR_EDITORS = f"# yaml-language-server: $schema={_SCHEMA}\n#\n"
_STARTER = Path(__file__).with_name("starter.yaml")
_GAME = Path("config", "examples", "lanternfall")


def write_starter(folder: Path, is_game: bool) -> None:
    config = folder / DEFAULT_CONFIG
    if is_game:
        game = workflow_root() / _GAME
        sources = {config.with_name(file.name): file for file in sorted(game.iterdir()) if file.is_file()}
    else:
        sources = {config: _STARTER}
    if taken := next((path for path in sources if path.exists() or path.is_symlink()), None):
        raise ConfigError(f"{taken} already exists, and is left as it is. Edit it, or name another folder.")
    try:
        config.parent.mkdir(parents=True, exist_ok=True)
        for path, source in sources.items():
            with path.open("x", encoding="utf-8") as file:
                file.write(_FOR_EDITORS * (path.suffix == ".yaml") + source.read_text(encoding="utf-8"))
        if not (schema := config.with_name(_SCHEMA)).exists():
            shutil.copyfile(workflow_root() / "workflow" / "schemas" / _SCHEMA, schema)
    except OSError as error:
        raise ConfigError(f"cannot write {config}: {error.strerror}.") from None
    beside = listed([path.name for path in sources if path != config])
    print(f"Wrote {config}{f', with {beside} beside it' * is_game}. Edit it, then: {_way_to(folder)}dicesweep run")
    if not is_game:
        print("`dicesweep init --game NEW_FOLDER` writes a whole game instead, with spreadsheets and shared rules.")


def _way_to(folder: Path) -> str:
    if folder == Path():
        return ""
    # The two shells of Windows have no way in common to join commands.
    return f'cd "{folder}", and ' if ON_WINDOWS else f"cd {shlex.quote(str(folder))} && "


def plan_for(config: Path, overrides: Sequence[str]) -> Plan:
    plan = Plan(load_config(config, overrides))
    plan.check()
    return plan


def describe(plan: Plan) -> None:
    studies = plan.config.studies
    rows = [
        (
            study.name,
            f"{study.grid.size:,}",
            f"{sum(1 + len(job.shares) for job in plan.aggregates[study.name].jobs):,}",
            ", ".join(plot.stem for plot in study.plots or ()) or "none",
        )
        for study in studies
    ]
    print_table(["study", "cells", "jobs", "plots"], rows, left=[0, 3])
    for remark in [*routine_notes(plan), *remarks(plan, cores=1)]:
        print(remark)
    totals = [
        counted(len(studies), "study", "studies"),
        counted(len(plan.tallies) + len(plan.computes), "compute job"),
        counted(len(plan.draws), "plot"),
    ]
    print(f"\nThe config is valid: {', '.join(totals)}.")
