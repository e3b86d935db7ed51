rule plot:
    """Draw one plot, in every format."""
    input:
        RUN.tables_of_plot,
        RUN.marker_if_outdated("plot/{stem}"),
    output:
        RUN.plot("{stem}"),
    log:
        RUN.log("plot/{stem}"),
    conda:
        ENVIRONMENT
    params:
        command=RUN.command("plot/{stem}"),
    shell:
        "{params.command:q} {log:q}"


rule report:
    """Write one page on all the studies."""
    input:
        RUN.tables_and_plots,
        RUN.marker_if_outdated("report"),
    output:
        RUN.report,
    log:
        RUN.log("report"),
    conda:
        ENVIRONMENT
    params:
        command=RUN.command("report"),
    shell:
        "{params.command:q} {log:q}"


rule finish:
    """Remove what left the config. Fails if a simulation disagreed: being last, that costs no table or report."""
    input:
        RUN.report,
        RUN.marker_if_outdated("finish"),
    output:
        RUN.finished,
    log:
        RUN.log("finish"),
    conda:
        ENVIRONMENT
    params:
        command=RUN.command("finish"),
    shell:
        "{params.command:q} {log:q}"
