"""What every estimator needs in order to run: compilation, threads and progress."""
