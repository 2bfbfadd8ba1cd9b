# Replicates two studies: instance reduction, and the GMDL classifier. See README.md.


configfile: "config/config.yaml"
configfile: "config/protocols.yaml"
configfile: "config/methods.yaml"
configfile: "config/datasets.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/experiments.smk"
include: "workflow/rules/analysis.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/hooks.smk"


rule all:
    default_target: True
    input:
        files_behind_report,
        model_files,
        f"{RESULTS}/report.html",


# A target for each study, such as `snakemake reduction` or `snakemake field`.
for target in TARGETS:

    rule:
        name:
            target
        input:
            partial(target_files, target),
