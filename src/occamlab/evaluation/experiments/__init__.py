"""The experiments: cross-validation of reducers and of classifiers, and learning from a stream."""
