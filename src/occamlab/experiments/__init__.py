"""The three experiments: arrays and estimators in, records out."""
