"""The studies' datasets: where each comes from, and how its content is checked."""
