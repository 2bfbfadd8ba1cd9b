# Every rule on tiny subsets, offline. It checks the machinery; its numbers mean nothing.
outdir: smoke
sources: [bundled]
datasets: [hepatitis, iris, wine]
subset_rows: 60
folds: 2
repeats: 1
reseeds: 0
