"""The studies' tables, built once and written as CSV, Markdown, LaTeX and HTML."""
