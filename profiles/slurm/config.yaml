# snakemake --workflow-profile profiles/slurm
executor: slurm
jobs: 50
latency-wait: 60
rerun-incomplete: true
show-failed-logs: true
scheduler: greedy
keep-going: true

# Jobs on small datasets take seconds, so four share an allocation. Keep the two numbers equal:
# Snakemake sums the run times of jobs that cannot run side by side.
cores: 4
group-components:
  short: 4

# default-resources:
#   slurm_account: ...
#   slurm_partition: ...
