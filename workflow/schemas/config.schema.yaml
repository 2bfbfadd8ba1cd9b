$schema: https://json-schema.org/draft/2020-12/schema
description: The merged config. config/README.md explains each key.
type: object
additionalProperties: false
properties:
  datasets: &selection
    type: [string, array]
    items: { type: string }
    minItems: 1
  protocols: *selection
  methods: *selection
  distances: { <<: *selection, uniqueItems: true }
  n_neighbors:
    type: [array, integer, "null"]
    minimum: 1
    # On the command line, the items of a list arrive as text.
    items: { type: [integer, string], minimum: 1, pattern: "^[1-9][0-9]*$" }
    minItems: 1
    uniqueItems: true
  folds: { type: [integer, "null"], minimum: 2 }
  repeats: { type: [integer, "null"], minimum: 1 }
  seed: { type: integer, minimum: 0, maximum: 4000000000 }
  reseeds: { type: integer, minimum: 0, maximum: 1000 }
  subset_rows: { type: [integer, "null"], minimum: 20 }
  time_budget_hours: { type: number, exclusiveMinimum: 0 }
  max_job_minutes: { type: [integer, "null"], minimum: 10 }

  outdir: { type: string, minLength: 1, pattern: "^[^{}]*$" }
  cache_dir: { type: string, minLength: 1 }
  mirror: { type: [string, "null"] }
  sources:
    type: array
    items: { enum: [mirror, bundled, openml, uci] }
    uniqueItems: true
  openml_server: &address { type: string, pattern: "^https?://" }
  uci_server: *address
  timeout_seconds: { type: number, exclusiveMinimum: 0 }
  require_all: { type: boolean }

  catalog: { type: object } # See datasets.schema.yaml.
  own_datasets:
    type: object
    propertyNames: &name { type: string, minLength: 1 }
    additionalProperties: { $ref: own_dataset.schema.yaml }

  studies:
    type: object
    propertyNames: { pattern: "^[A-Za-z]\\w*(/\\w+)?$" }
    additionalProperties: &import_path { type: string, pattern: "^\\w+(\\.\\w+)+$" }

  paper_methods: &methods_by_experiment
    type: object
    additionalProperties:
      type: object
      propertyNames: *name
      additionalProperties:
        type: object
        additionalProperties: false
        required: [class]
        properties:
          class: *import_path
          parameters: { type: object }
          protocols: &names { type: array, items: { type: string } }
          batch: { type: string }
          encoding: { enum: [codes, one-hot, frame] }
          keeps_gaps: { type: boolean }
          runs_as: *import_path
          takes_gmdl_settings: { type: boolean }
          inferred: *import_path
          most_rows: { type: integer, minimum: 1 }
          grid: &grid
            type: object
            additionalProperties: { type: array, minItems: 1 }
          curve: *grid
          sweep:
            type: object
            additionalProperties: false
            required: [parameter, by]
            properties:
              parameter: { type: string }
              by: { enum: [rereading, first_trees, nearest_neighbors] }
  shipped_methods: *methods_by_experiment
  study_methods: { type: object, additionalProperties: *methods_by_experiment }
  own_methods: *methods_by_experiment
  study_conditions:
    type: object
    additionalProperties:
      type: array
      items: { type: object, additionalProperties: { type: array } }

  protocol_roles:
    type: object
    additionalProperties: false
    properties:
      replication: { type: string }
      fair: { type: string }
      noise: { type: string }
  protocol_settings:
    type: object
    propertyNames: { <<: *name, not: { const: slides } } # claims.csv uses that name
    additionalProperties:
      type: object
      # Other keys are checked against the settings that the studies' experiments declare.
      if: { not: { required: [based_on] } }
      then: { required: [studies] }
      properties:
        based_on: { type: string }
        studies: *names
        distances: { <<: *names, minItems: 1, uniqueItems: true }
        n_neighbors: { type: array, items: { type: integer, minimum: 1 }, minItems: 1, uniqueItems: true }
        reduction_folds: { type: integer, minimum: 2 }
        repeats: { type: integer, minimum: 1 }
        scale_columns: { enum: [always, beside_nominal, never] }
        label_noise: { type: number, minimum: 0, exclusiveMaximum: 1 }
        inferred_reducers: { type: boolean }
        leak_label_on: *names
        unfinished_scores_zero: { type: boolean }
        offline_folds: { type: integer, minimum: 2 }
        shuffle_folds: { type: boolean }
        select_parameters: { type: boolean }
        gmdl_queues_every_row_on: *names
        gmdl_warm_up_loses_labels: { type: boolean }
        gmdl_warm_up_moves_weights: { type: boolean }
        gmdl_min_weight: { type: [number, "null"], exclusiveMinimum: 0, exclusiveMaximum: 1 }
        warm_up_scale: { enum: [own, whole_dataset] }
        prequential: { type: boolean }
        table_cell: { enum: [best_scaling, each_scaling] }
