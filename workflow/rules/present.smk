rule plot:
    """Draw one plot, in every format."""
    input:
        tables=RUN.inputs("plot/{stem}"),
    output:
        [RUN.path(f"plots/{{stem}}.{ending}") for ending in RUN.plot_formats],
    log:
        RUN.path(".dicesweep/logs/plot/{stem}.log"),
    localrule: True
    conda:
        RUN.environment
    params:
        command=RUN.command("scripts/plot.py"),
    shell:
        "{params.command}"


rule report:
    """Write one page on all the studies."""
    input:
        tables=RUN.inputs("report"),
    output:
        RUN.path("report.html"),
    log:
        RUN.path(".dicesweep/logs/report.log"),
    localrule: True
    conda:
        RUN.environment
    params:
        command=RUN.command("scripts/report.py"),
    shell:
        "{params.command}"


if RUN.has_markdown:

    rule markdown:
        """Write the verdicts, the answers and the small tables as Markdown, if `formats` has md."""
        input:
            tables=RUN.inputs("markdown"),
        output:
            RUN.path("report.md"),
        log:
            RUN.path(".dicesweep/logs/markdown.log"),
        localrule: True
        conda:
            RUN.environment
        params:
            command=RUN.command("scripts/markdown.py"),
        shell:
            "{params.command}"


rule finish:
    """Remove what left the config. Fails for a failed check or expectation: being last, that costs no result."""
    input:
        plots_and_report=RUN.inputs("finish"),
    output:
        RUN.path(".dicesweep/finished"),
    log:
        RUN.path(".dicesweep/logs/finish.log"),
    localrule: True
    conda:
        RUN.environment
    params:
        command=RUN.command("scripts/finish.py"),
    shell:
        "{params.command}"
