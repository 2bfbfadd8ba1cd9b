# Replicates two studies: instance reduction, and the GMDL classifier. See README.md.


configfile: "config/config.yaml"
configfile: "config/protocols.yaml"
configfile: "config/methods.yaml"
configfile: "config/datasets.yaml"


include: "workflow/rules/plan.smk"
include: "workflow/rules/wildcards.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/experiments.smk"
include: "workflow/rules/analysis.smk"
include: "workflow/rules/hooks.smk"


rule all:
    default_target: True
    input:
        [study_inputs(study) + study_outputs(study) for study in STUDIES],
        REPORT_OUTPUTS,


rule reduction:
    input:
        study_inputs("reduction") + study_outputs("reduction"),


rule gmdl:
    input:
        study_inputs("gmdl") + study_outputs("gmdl"),
