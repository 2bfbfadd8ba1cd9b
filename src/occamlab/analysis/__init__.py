"""From records to scores, tables, significance tests, verdicts, figures and the report."""
