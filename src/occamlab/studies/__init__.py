"""The studies: what each runs and shows, the figures that it replicates, and its claims."""
