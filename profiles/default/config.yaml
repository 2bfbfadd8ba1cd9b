rerun-incomplete: true # A killed run resumes.
show-failed-logs: true
scheduler: greedy # Solving for the best next job takes longer than most of these jobs.
force-use-threads: true # Experiments then share one import of scikit-learn and numba.
nolock: true # Snakemake's lock would outlive a killed run. The workflow takes one that does not.
