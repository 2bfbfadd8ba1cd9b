"""GMDL as the thesis defines it."""
