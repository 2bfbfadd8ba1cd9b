# config/README.md explains each setting. A protocol takes what it omits from `based_on`.

protocol_settings:
  # What the authors did, as far as it can be established.
  published:
    studies: [reduction, gmdl]

    distances: [euclidean, adaptive, hvdm]
    n_neighbors: [3]
    reduction_folds: 10
    repeats: 1
    scale_columns: beside_nominal
    label_noise: 0
    inferred_reducers: true # RNN, RENN and All-kNN as the slides' tables imply; not confirmed

    leak_label_on: [adult]
    unfinished_scores_zero: true

    offline_folds: 5
    shuffle_folds: false
    select_parameters: false

    gmdl_queues_every_row_on:
      - adult
      - contrac
      - covertype
      - fertility
      - hill-valley
      - ht-sensor
      - libras
      - miniboone
      - skin
      - susy
      - wine
      - wine-red
      - wine-white
    gmdl_warm_up_loses_labels: true
    gmdl_warm_up_moves_weights: true
    gmdl_min_weight: 2.3283064365386963e-10 # 2^-32
    warm_up_scale: whole_dataset
    table_cell: best_scaling
    prequential: false

  # What the slides describe.
  corrected:
    based_on: published
    studies: [reduction, gmdl, field, field/gmdl]

    repeats: 5
    scale_columns: always
    inferred_reducers: false

    leak_label_on: []
    unfinished_scores_zero: false

    offline_folds: 10
    shuffle_folds: true
    select_parameters: true

    gmdl_queues_every_row_on: []
    gmdl_warm_up_loses_labels: false
    gmdl_warm_up_moves_weights: false
    gmdl_min_weight: null
    warm_up_scale: own
    table_cell: each_scaling
    prequential: true # not on the slides; only for tables whose rows are in time order

  noisy:
    based_on: corrected
    studies: [reduction, field]
    distances: [hvdm]
    label_noise: 0.1

protocol_roles:
  replication: published # is set beside the slides' figures, and rerun with other seeds
  fair: corrected # gives the verdicts that count, and alone runs a user's tables
  noise: noisy # judges the filters' noise tolerance
