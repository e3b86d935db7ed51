rule plot:
    """Draw one plot, in every format."""
    input:
        tables=RUN.inputs("plot/{stem}"),
    output:
        [RUN.path("plots/{stem}." + ending) for ending in RUN.plot_formats],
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


rule finish:
    """Remove what left the config. Fails if a simulation disagreed: being last, that costs no table or report."""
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
