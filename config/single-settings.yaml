# `published` with one defect mended at a time, to find what changes a verdict:
# snakemake --cores all --configfile config/single-settings.yaml

protocol_settings:
  published-scaled:
    { based_on: published, studies: [reduction], scale_columns: always }
  published-repeated:
    { based_on: published, studies: [reduction], repeats: 5 }
  published-textbook:
    { based_on: published, studies: [reduction], inferred_reducers: false }
  published-no-leak:
    { based_on: published, studies: [gmdl], leak_label_on: [] }
  published-unfinished-left-out:
    { based_on: published, studies: [gmdl], unfinished_scores_zero: false }
  published-ten-folds:
    { based_on: published, studies: [gmdl], offline_folds: 10 }
  published-shuffled:
    { based_on: published, studies: [gmdl], shuffle_folds: true }
  published-selected:
    { based_on: published, studies: [gmdl], select_parameters: true }
  published-mistakes-only:
    { based_on: published, studies: [gmdl], gmdl_queues_every_row_on: [] }
  published-true-labels:
    { based_on: published, studies: [gmdl], gmdl_warm_up_loses_labels: false }
  published-still-weights:
    { based_on: published, studies: [gmdl], gmdl_warm_up_moves_weights: false }
  published-default-floor:
    { based_on: published, studies: [gmdl], gmdl_min_weight: null }
  published-own-scale:
    { based_on: published, studies: [gmdl], warm_up_scale: own }
  published-both-scalings:
    { based_on: published, studies: [gmdl], table_cell: each_scaling }
