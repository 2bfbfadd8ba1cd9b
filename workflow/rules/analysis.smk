# From each study's records to its scores, tables and figures. These jobs take seconds.


localrules:
    scores,
    tables,
    figures,
    benchmark_figures,
    illustration,


rule scores:
    input:
        study_inputs,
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
        study_params,
    run:
        run_scores(wildcards.study, Path(output[0]), log[0])


# The folders are no outputs, or Snakemake would delete the files that a user keeps in them.
rule tables:
    input:
        study_inputs,
    output:
        touch(f"{RESULTS}/{{study}}/tables/.complete"),
    log:
        f"{LOGS}/analysis/{{study}}.tables.log",
    priority: 90
    params:
        study_params,
    run:
        folder = Path(output[0]).parent
        POOL.call(log[0], outputs.save_tables, results_of(wildcards.study), folder)


rule figures:
    input:
        study_inputs,
    output:
        f"{FIGURES}/{{study}}/.index.json",
    log:
        f"{LOGS}/analysis/{{study}}.figures.log",
    priority: 91  # The longest of this stage.
    params:
        study_params,
    run:
        POOL.call(log[0], outputs.save_study_figures, results_of(wildcards.study))


use rule figures as benchmark_figures with:
    output:
        f"{RESULTS}/{{study}}/figures/.index.json",


rule illustration:
    input:
        lambda wildcards: compiled_files(
            [method.module for method in illustrator(wildcards)[1]]
        ),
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
            log[0], outputs.save_illustration, *illustrator(wildcards), folder
        )
