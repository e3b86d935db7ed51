rule tally:
    """Simulate a share of one cell's trials, where they are too many for one job."""
    output:
        RUN.path(".dicesweep/shards/{study}/{share}.counts.parquet"),
    log:
        RUN.path(".dicesweep/logs/tally/{study}/{share}.log"),
    conda:
        RUN.environment
    resources:
        mem_mb=RUN.megabytes,
        runtime=RUN.minutes("tally/{study}/{share}"),
    params:
        command=RUN.command("scripts/tally.py"),
    shell:
        "{params.command}"


rule compute:
    """Solve and simulate some cells. `shard` reads axis=value/…/hash, the hash being of all that decides them.

    Only this rule and `tally` are worth sending to a cluster.
    """
    input:
        counts=RUN.inputs("compute/{study}/{shard}"),  # of `tally`, if the trials were shared
    output:
        summary=RUN.path(".dicesweep/shards/{study}/{shard}.summary.parquet"),
        distribution=RUN.path(".dicesweep/shards/{study}/{shard}.distribution.parquet"),
    log:
        RUN.path(".dicesweep/logs/compute/{study}/{shard}.log"),
    conda:
        RUN.environment
    resources:
        mem_mb=RUN.megabytes,
        runtime=RUN.minutes("compute/{study}/{shard}"),
    params:
        command=RUN.command("scripts/compute.py"),
    shell:
        "{params.command}"


rule aggregate:
    """Merge a study's shards into its tables, each with a CSV beside it unless it is very long."""
    input:
        shards=RUN.inputs("aggregate/{study}"),
    output:
        summary=RUN.path("tables/{study}/summary.parquet"),
        distribution=RUN.path("tables/{study}/distribution.parquet"),
    log:
        RUN.path(".dicesweep/logs/aggregate/{study}.log"),
    localrule: True
    conda:
        RUN.environment
    params:
        command=RUN.command("scripts/aggregate.py"),
    shell:
        "{params.command}"


rule csv:
    """Let a CSV file, or a table that only some studies have, be asked for by name. `aggregate` writes it, but cannot promise to."""
    input:
        summary=RUN.path("tables/{study}/summary.parquet"),
        distribution=RUN.path("tables/{study}/distribution.parquet"),
    output:
        update(RUN.path("tables/{study}/{table}")),
    log:
        RUN.path(".dicesweep/logs/csv/{study}/{table}.log"),
    localrule: True
    conda:
        RUN.environment
    params:
        command=RUN.command_on_output("scripts/confirm_csv.py", "csv/{study}/{table}"),
    shell:
        "{params.command}"


rule workbook:
    """Write a study's tables for Excel, if `formats` has xlsx."""
    input:
        summary=RUN.path("tables/{book}/summary.parquet"),
        distribution=RUN.path("tables/{book}/distribution.parquet"),
    output:
        RUN.path("tables/{book}/{book}.xlsx"),
    log:
        RUN.path(".dicesweep/logs/workbook/{book}.log"),
    localrule: True
    conda:
        RUN.environment
    params:
        command=RUN.command("scripts/workbook.py"),
    shell:
        "{params.command}"
