# snakemake --workflow-profile profiles/slurm. See docs/cluster.md.
executor: slurm
jobs: 50
latency-wait: 60
rerun-incomplete: true
show-failed-logs: true
scheduler: greedy
keep-going: true

# Jobs on small datasets take seconds, so sixteen share an allocation of at most four cores.
cores: 4
group-components:
  short: 16

# default-resources:
#   slurm_account: ...
#   slurm_partition: ...
