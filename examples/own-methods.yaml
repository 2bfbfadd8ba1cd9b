# snakemake --cores all --configfile examples/own-methods.yaml --config datasets=[iris,wine]
own_methods:
  reduction:
    BorderFirst:
      class: examples.own_reducer.BorderFirst
    TomekLinks:
      class: imblearn.under_sampling.TomekLinks
      parameters: { sampling_strategy: all }
  offline:
    TrimmedCentroids:
      class: examples.own_classifiers.TrimmedCentroids
      grid: { trim: [0, 0.1, 0.25] }
  incremental:
    RunningMeans:
      class: examples.own_classifiers.RunningMeans
