# What to run, and where. config/README.md explains every key.

datasets: default # small, default, all, own, or a list of names
protocols: all # or a list of names from protocols.yaml
methods: all # or a list of names
distances: all # or a list from euclidean, adaptive, hvdm, cosine
n_neighbors: null # a list of k, for the reducers and their vote
folds: null # a number replaces the protocols' own
repeats: null
seed: 123456789
reseeds: 4 # further seeds, which show how far chance alone moves a replicated figure
subset_rows: null # a number cuts every table down, for a trial run
time_budget_hours: 48 # for one method on one dataset
max_job_minutes: null # on a cluster, the partition's time limit

outdir: .
cache_dir: data/downloads
mirror: null
sources: [mirror, bundled, openml, uci]
openml_server: https://www.openml.org/api/v1/xml
uci_server: https://archive.ics.uci.edu
timeout_seconds: 10
require_all: false

# Each is a target of its own; `field` runs only when asked for.
studies:
  reduction: occamlab.studies.reduction.STUDY
  gmdl: occamlab.studies.gmdl.STUDY
  field: occamlab.studies.field.REDUCERS
  field/gmdl: occamlab.studies.field.CLASSIFIERS

# Your tables and your methods.
own_datasets: {}
own_methods: {}
