$schema: https://json-schema.org/draft/2020-12/schema
description: One entry of own_datasets. config/README.md explains each key.
type: object
additionalProperties: false
if: {required: [openml]}
then: {propertyNames: {not: {const: path}}}
else: {required: [path, label]}
properties:
  path: {type: string, minLength: 1, description: "A CSV, TSV, ARFF, KEEL, Parquet or workbook file."}
  openml: {type: integer, minimum: 1, description: The id of a dataset on OpenML.}
  label:
    type: [string, integer]
    description: The column of classes, by name or position. For OpenML, its default target if absent.
  header: {type: boolean, description: False if the file has no row of names.}
  nominal: &texts
    type: array
    items: {type: [string, number]}
    description: Columns of categories that are written as numbers.
  ignore: {<<: *texts, description: Columns to leave out.}
  group:
    type: [string, integer]
    description: Rows that share a value of this column stay in one fold. It is not a feature.
  time:
    type: [string, integer]
    description: The column of numbers or dates that orders the rows. It is not a feature.
  missing: {<<: *texts, description: Further values that mark a missing one.}
  not_missing: {<<: *texts, description: "Usual missing markers, such as NA, that are real values here."}
  encoding: {type: string, description: Of a text file. UTF-8 if absent.}
  delimiter: {type: string, minLength: 1, maxLength: 1, description: Found from the header if absent.}
  decimal: {enum: [".", ","], description: Found from the numbers if absent.}
  sheet: {type: [string, integer], description: The name of a workbook's sheet.}
  studies: {type: array, minItems: 1, uniqueItems: true, items: {type: string}}
  distances:
    type: array
    minItems: 1
    uniqueItems: true
    items: {type: string}
  n_neighbors:
    type: [array, integer]
    minimum: 1
    items: {type: integer, minimum: 1}
    minItems: 1
    uniqueItems: true
  folds: {type: integer, minimum: 2}
  repeats: {type: integer, minimum: 1}
  ordered: {type: boolean, description: The rows are in time order, with no column that says so.}
  generated: {type: boolean, description: Labels the data as generated wherever it appears.}
