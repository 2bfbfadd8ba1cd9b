"""GMDL with local codes from a memory of rows, and a learnt blend of all its codes."""
