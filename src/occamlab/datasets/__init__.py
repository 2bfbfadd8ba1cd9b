"""Where a table comes from, and how it is read and checked."""
