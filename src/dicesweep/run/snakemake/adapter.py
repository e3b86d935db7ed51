"""The one module that reaches into Snakemake's objects. If a new Snakemake breaks something, look here first.

It reads and changes some of the workflow's settings, and replaces four things:

- `_prepare_dag`, since Snakemake has no hook for saying which files are out of date.
- `execute`, since it ignores a module's `onstart`.
- On Windows, `_record_path`, whose paths would be too long.
- Our own rules' `run_func`, which saves a second for each job, and is left alone if it is not as expected.
"""

import hashlib
import inspect
import logging
import os
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from functools import wraps
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

TESTED_VERSION = "9.27.2"  # the only one that pyproject.toml allows
_COMMAND = "{params.command}"  # the `shell:` of each of our rules
# The arguments of a rule's function that say how its command is to be run, and so call for a real shell.
_OWN_SURROUNDINGS = ("conda_env", "container_img", "env_modules", "bench_record")


class Snakemake:
    """Wraps the `workflow` of a Snakefile, while that is being read."""

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        self.is_module: bool = not workflow.modifier.is_main_snakefile()
        self.module_config = workflow.config if self.is_module else None
        self.snakefile_folder = Path(str(workflow.current_basedir))
        # The Snakefile is read once for each `use rule` from a module, in the same order in a run and in its jobs.
        self.reading: int = next(self.shared("readings").setdefault("counter", count(1)))
        deployment = workflow.deployment_settings
        conda = {method for method in deployment.deployment_method if method.name == "CONDA"}
        self.wants_conda = bool(conda)
        if not self.is_module:  # then no rule has a use for it, and conda need not even be installed
            deployment.deployment_method = set(deployment.deployment_method) - conda

    @property
    def config_files(self) -> list[Path]:
        """Gives the files of --configfile. It and --config are for the main workflow, never for a module."""
        return [] if self.is_module else [Path(path) for path in self._workflow.overwrite_configfiles or ()]

    @property
    def importers_folders(self) -> list[Path]:
        """Where a module's config may have been written: the folders of its importer's config files, and Snakefile."""
        files = [*self._workflow.configfiles, self._workflow.main_snakefile]
        return [Path(file).parent for file in files]

    @property
    def overrides(self) -> Sequence[str]:
        return () if self.is_module else self._workflow.config_settings.config_args or ()

    @property
    def is_main_process(self) -> bool:
        """Is false in a cluster job, which reads the Snakefile only to find its own rule."""
        return bool(self._workflow.is_main_process)

    @property
    def may_run_jobs(self) -> bool:
        return self.is_main_process and not self._workflow.output_settings.dryrun

    @property
    def is_for_cluster(self) -> bool:
        """The profile says so, as Snakemake names its executor only after the jobs are planned."""
        return "dicesweep_cluster" in dict(self._workflow.resource_settings.resources.items())

    @property
    def cores(self) -> int:
        return self._workflow.resource_settings.cores or 1

    def moves(self, path: str) -> bool:
        """Whether a module's `prefix` or `replace_prefix` would have Snakemake look for this file elsewhere."""
        return bool(self._workflow.modifier.path_modifier.replace_prefix(path) != path)

    def shared(self, name: str) -> dict[Any, Any]:
        """Lasts from one reading of the Snakefile to the next: each `use rule` reads a module again."""
        return vars(self._workflow).setdefault(f"dicesweep_{name}", {})

    def set_for_jobs(self, variable: str, value: str) -> None:
        """Set an environment variable in every job, on a cluster too."""
        os.environ[variable] = value
        self._workflow.register_envvars(variable)

    def before_planning(self, outdated: Callable[[], Iterable[str]], spelling: Callable[[str], str]) -> None:
        """Have the jobs of `outdated` files run again wherever a target needs them, in a dry run too.

        Snakemake takes any file that exists as made, and its own --forcerun would also make targets of them.
        `spelling` gives each file that was asked for as the rules spell it.
        """
        workflow, prepare = self._workflow, self._workflow._prepare_dag

        def prepare_and_force(*arguments: Any, **options: Any) -> None:
            if not self.is_module:  # a module leaves its importer's settings alone
                self._leave_it_to_receipts(options)
                asked = workflow.dag_settings.targets
                workflow.dag_settings.targets = {name if workflow.is_rule(name) else spelling(name) for name in asked}
            prepare(*arguments, **options)
            workflow.dag.forcefiles.update(outdated())
            if os.name == "nt" and not self.is_module:
                workflow.persistence._record_path = _short_record_path

        workflow._prepare_dag = prepare_and_force

    def _leave_it_to_receipts(self, options: dict[str, Any]) -> None:
        """Changes settings here and not in a profile, since one in the working folder would replace ours."""
        options["nolock"] = True  # ours dies with its run, so after a crash the plain command carries on
        settings = self._workflow.dag_settings
        settings.force_incomplete = True
        settings.rerun_triggers = {trigger for trigger in settings.rerun_triggers if trigger.name == "MTIME"}

    def around_real_runs(self, context: Callable[[], AbstractContextManager[None]]) -> None:
        """Enters the context for as long as jobs may run, and so not for --dry-run, --summary or --dag."""
        workflow, execute = self._workflow, self._workflow.execute

        def execute_within(executor_plugin: Any, **options: Any) -> Any:
            executor = executor_plugin.common_settings
            if executor.dryrun_exec:
                return execute(executor_plugin, **options)
            if executor.local_exec and not self.is_module:
                # Its timer holds up the exit by a second. A profile cannot lift it without lifting it for clusters.
                workflow.scheduling_settings.max_jobs_per_timespan = None
            if not self.is_module:
                # Or a cluster's job would parse the --configfile, which may be half edited by then.
                workflow.config_settings.configfiles = ()
            with context():
                return execute(executor_plugin, **options)

        workflow.execute = execute_within

    def in_place_of_commands(self, quicker: Mapping[str, Callable[[], bool]]) -> None:
        """When a job on this machine has one of these commands, call its function, which says if it succeeded.

        `run:` rules would do much the same, but only by a setting that would also change an importer's own rules.
        """
        for rule in self._workflow.rules:
            in_shell = getattr(rule, "run_func", None)
            if rule.shellcmd == _COMMAND and in_shell and _takes(in_shell, {"params", *_OWN_SURROUNDINGS}):
                rule.run_func = _preferring(quicker, in_shell)


class _ProgressHandler(logging.Handler):
    """Reads the fields of Snakemake's log events, as a logger plugin would."""

    def __init__(self, tell: Callable[[int, int], None]) -> None:
        super().__init__()
        self._tell = tell

    def emit(self, record: logging.LogRecord) -> None:
        match vars(record):
            case {"event": "run_info", "stats": {"total": jobs}}:
                self._tell(0, jobs)
            case {"event": "progress", "done": done, "total": jobs}:
                self._tell(done, jobs)


def on_progress(tell: Callable[[int, int], None]) -> None:
    """From now on, calls `tell` with how many jobs are done, and how many there are."""
    from snakemake.logging import logger

    logger.addHandler(_ProgressHandler(tell))


def version_warnings() -> list[str]:
    """Warns of a Snakemake that was installed over the one that dicesweep asks for."""
    if (installed := version("snakemake")) == TESTED_VERSION:
        return []
    return [f"warning: dicesweep is tested with Snakemake {TESTED_VERSION} alone, and this is {installed}."]


def _takes(function: Callable[..., None], arguments: set[str]) -> bool:
    return arguments <= inspect.signature(function).parameters.keys()


def _preferring(quicker: Mapping[str, Callable[[], bool]], in_shell: Callable[..., None]) -> Callable[..., None]:
    signature = inspect.signature(in_shell)

    @wraps(in_shell)
    def run(*arguments: Any) -> None:
        job = signature.bind(*arguments).arguments
        function = quicker.get(job["params"].command)
        if function is None or any(job[name] for name in _OWN_SURROUNDINGS):
            in_shell(*arguments)
        elif not function():
            from snakemake.exceptions import SpawnedJobError

            raise SpawnedJobError  # a failure that needs no traceback

    return run


def _short_record_path(folder: str, output: str) -> str:
    """Snakemake names its marker for a file by the whole path in base64, which would use up what Windows allows."""
    return str(Path(folder, hashlib.sha256(str(output).encode()).hexdigest()[:32]))


def environment_for_cache(spare: Path) -> dict[str, str]:
    """The variables that move the user's cache folder to `spare`, if Snakemake could not write there.

    It would stop with a traceback, before it reads the Snakefile.
    """
    from platformdirs import user_cache_path

    folder = user_cache_path("snakemake", "snakemake") / "snakemake" / "source-cache" / "snakemake-runtime-cache"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return {}
    return {"WIN_PD_OVERRIDE_LOCAL_APPDATA" if os.name == "nt" else "XDG_CACHE_HOME": str(spare.absolute())}


def shell_command(words: Iterable[str]) -> str:
    """On Windows, Snakemake's own `:q` leaves & and ^ for cmd.exe to act on."""
    if os.name == "nt":
        return " ".join(f'"{word}"' for word in words)
    return shlex.join(words)
