"""Stored models: their plain form, and the way from each older format to the present one."""
