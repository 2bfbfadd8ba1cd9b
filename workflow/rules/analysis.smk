# From each study's records to its scores, tables and figures. These jobs take seconds.

from occamlab.studies import outputs


localrules:
    scores,
    tables,
    figures,
    benchmark_figures,
    illustration,


rule scores:
    input:
        lambda wildcards: study_inputs(wildcards.study),
    output:
        report(
            f"{RESULTS}/{{study}}/scores.csv",
            caption="../report/scores.rst",
            category="Scores",
            labels={"study": "{study}"},
        ),
    log:
        f"{LOGS}/analysis/{{study}}.scores.log",
    priority: 90
    params:
        lambda wildcards: study_params(wildcards.study),
    run:
        save_scores(wildcards.study, output[0], log[0])


# The folders are no outputs, or Snakemake would delete the files that a user keeps in them.
rule tables:
    input:
        f"{RESULTS}/{{study}}/scores.csv",
    output:
        touch(f"{RESULTS}/{{study}}/tables/.complete"),
    log:
        f"{LOGS}/analysis/{{study}}.tables.log",
    priority: 90
    run:
        folder = Path(output[0]).parent
        POOL.call(log[0], outputs.write_tables, results_of(wildcards.study), folder)


rule figures:
    input:
        f"{RESULTS}/{{study}}/scores.csv",
    output:
        touch(f"{FIGURES}/{{study}}/.complete"),
    log:
        f"{LOGS}/analysis/{{study}}.figures.log",
    priority: 91  # The longest of this stage.
    run:
        folder = Path(output[0]).parent
        POOL.call(
            log[0], outputs.write_figures, results_of(wildcards.study), folder
        )


# A benchmark's folder holds all its files.
use rule figures as benchmark_figures with:
    output:
        touch(f"{RESULTS}/{{study}}/figures/.complete"),


rule illustration:
    input:
        lambda wildcards: compiled_files([f"occamlab.{ILLUSTRATIONS[wildcards.name]}"]),
    output:
        report(
            f"{FIGURES}/methods/{{name}}.png",
            caption="../report/illustration.rst",
            category="Methods",
        ),
        f"{FIGURES}/methods/{{name}}.pdf",
    log:
        f"{LOGS}/analysis/{{name}}.log",
    priority: 90
    params:
        methods=lambda wildcards: repr(illustrator(wildcards)),
        code=lambda wildcards: code_digest(illustrator(wildcards)[0].rpartition(".")[0]),
    run:
        folder = Path(output[0]).parent
        POOL.call(
            log[0], outputs.write_illustration, *illustrator(wildcards), folder
        )
