from pathlib import Path

ROOT = Path(workflow.basedir)
ENVIRONMENT = str(ROOT / "environment.yml")

# A shell command starts far sooner than `script:`, and this Python works in an environment that is not activated.
# -P keeps the scripts' own folder off the import path.
PYTHON = sys.executable
SCRIPTS = ROOT / "scripts"
JOB = "{PYTHON:q} -P {SCRIPTS:q}/{rule}.py {params.task:q} {log:q}"


wildcard_constraints:
    study="[A-Za-z0-9_-]+",
    stem="[A-Za-z0-9_-]+",


# Only `compute` is worth sending to a cluster.
localrules:
    all,
    outdated,
    aggregate,
    plot,
    report,
    finish,


rule outdated:
    """Make every job run again whose files exist, but are not what the config and the code now give."""
    output:
        touch(RUN.marker),
