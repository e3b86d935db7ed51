# dicesweep: config → shards → tables → plots → report. Edit config/config.yaml, then run `snakemake --cores 8`.

from dicesweep.run.snakemake.start import start

# There is no `configfile:` directive, as Snakemake would merge a user's file into it. RUN reads the config itself.
# It also tells Snakemake which files are out of date, and holds the results folder while jobs run.
# A cluster runs each rule's command. On this machine, RUN hands the same task to a process that is already running.
# RUN.path(…) is a file in the config's `output` folder, which is results/ by default.
RUN = start(workflow)


rule all:
    input:
        RUN.results,
        RUN.path("report.html"),
        RUN.path(".dicesweep/finished"),
    localrule: True


include: "workflow/rules/common.smk"
include: "workflow/rules/tables.smk"  # tally, compute, aggregate, csv, workbook
include: "workflow/rules/present.smk"  # plot, report, markdown, finish
