$schema: https://json-schema.org/draft/2020-12/schema
description: The catalog in config/datasets.yaml. Positions count from 0.
type: object
additionalProperties: false
required: [catalog]
properties:
  catalog:
    type: object
    additionalProperties:
      type: object
      additionalProperties: false
      required: [studies, rows, features, classes]
      dependentRequired: {uci: [layout], openml: [uci]}
      properties:
        studies: {type: array, minItems: 1, items: {type: string}}
        protocols: {type: array, items: {type: string}, description: All if absent.}
        large: {type: boolean, description: Runs only when asked for.}
        ordered: {type: boolean, description: Also streamed in the order of its file.}
        rows: &count {type: integer, minimum: 1}
        features:
          <<: *count
          description: Before one-hot encoding. Of a file with more, the first are kept.
        classes:
          type: object
          description: The rows of each class, in ascending order of class.
          propertyNames: {type: string}
          additionalProperties: *count
        nominal: &positions
          type: array
          description: Positions among the features.
          items: {type: integer, minimum: 0}
        fingerprint: &fingerprint
          type: string
          description: A digest of the table's values and their order.
          pattern: ^[0-9a-f]{16}$
        layout:
          type: object
          description: How the UCI files are laid out.
          additionalProperties: false
          properties:
            reader: {enum: [delimited, class_sizes_first, joined_labels], description: Delimited if absent.}
            columns: {<<: *count, description: "Delimited: the columns in the file."}
            label: {type: integer, minimum: 0, description: "Delimited: the label's position."}
            drop: {<<: *positions, description: "Delimited: positions in the file to leave out."}
            delimiter: {type: string, minLength: 1, maxLength: 1, description: A comma if absent.}
            header: {type: boolean}
            class_order: &names
              type: array
              description: "Class sizes first: the classes, in the order of the first line."
              items: {type: string}
            members: {<<: *names, description: The files to read from a zip archive.}
            key: {type: string, description: "Joined labels: the column that both files have."}
            label_name: {type: string, description: "Joined labels: the label's column."}
        uci:
          type: object
          description: If absent, the table comes from data/bundled alone.
          additionalProperties: false
          required: [files]
          properties:
            files: {<<: *names, description: Paths under ml/machine-learning-databases/.}
            archive: {type: string, description: A path under static/public/. Absent if withdrawn.}
        openml:
          type: object
          additionalProperties: false
          required: [id]
          dependentRequired: {fingerprint: [caveat], mean: [caveat]}
          properties:
            id: *count
            label: {type: string, description: OpenML's default target if absent.}
            drop: {<<: *names, description: Columns to leave out.}
            keep_first: {<<: *count, description: How many features to keep.}
            caveat: {type: string, description: How the copy may differ. Such a source goes last.}
            fingerprint: {<<: *fingerprint, description: That of a copy which is known to differ.}
            mean:
              type: number
              description: The mean of the numeric columns' means, to check an unconfirmed copy.
