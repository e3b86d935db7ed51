rule compute:
    """Solve and simulate some cells. `shard` reads axis=value/…/hash, the hash being of all that decides them."""
    input:
        RUN.marker_if_outdated("compute/{study}/{shard}"),
    output:
        RUN.shard("{study}", "{shard}"),
    log:
        RUN.log("compute/{study}/{shard}"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=RUN.megabytes,
        runtime=RUN.minutes,
    params:
        command=RUN.command("compute/{study}/{shard}"),
    shell:
        "{params.command:q} {log:q}"


rule aggregate:
    """Merge a study's shards into its two tables, each with a CSV beside it unless it is very long."""
    input:
        RUN.shards_of_study,
        RUN.marker_if_outdated("aggregate/{study}"),
    output:
        RUN.tables("{study}"),
    log:
        RUN.log("aggregate/{study}"),
    conda:
        ENVIRONMENT
    params:
        command=RUN.command("aggregate/{study}"),
    shell:
        "{params.command:q} {log:q}"
