# The reducers that the field benchmark adds to the papers'. See docs/field.md.

study_methods:
  field:
    reduction:
      ICF: { class: occamlab.reduction.ICF, batch: baselines }
      LSSm: { class: occamlab.reduction.LSSm, batch: baselines }
      LSBo: { class: occamlab.reduction.LSBo, batch: baselines }
      FCNN: { class: occamlab.reduction.FCNN, batch: baselines }
      HMNEI: { class: occamlab.reduction.HMNEI, batch: baselines }
      RMHC: { class: occamlab.reduction.RMHC, batch: baselines }
      # Its time and memory grow with the square of the rows.
      SSMA: { class: occamlab.reduction.SSMA, most_rows: 2500 }
      RandomSubset:
        class: occamlab.reduction.RandomSubset
        curve: &sizes { size: [0.01, 0.02, 0.05, 0.1, 0.2] }
        batch: baselines
      ClusterCentroids:
        class: occamlab.evaluation.experiments.sized.cluster_centroids
        batch: baselines
      MDLReducer:
        class: occamlab.reduction.MDLReducer
        runs_as: occamlab.evaluation.experiments.sized.SizedMDLReducer
        curve: *sizes
        shipped: true
