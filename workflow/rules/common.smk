from pathlib import Path

ENVIRONMENT = str(Path(workflow.basedir, "environment.yml"))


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
