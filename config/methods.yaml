# The methods that come with occamlab, in the order of their tables. Yours go under `own_methods`.
# On small datasets, the methods of one `batch` share a job.

paper_methods:
  # `inferred` is the variant that the slides' tables imply; `inferred_reducers` turns it on.
  reduction:
    kNN: { class: occamlab.reduction.KeepAll, batch: reducers }
    CNN: { class: occamlab.reduction.CNN, batch: reducers }
    RNN:
      class: occamlab.reduction.RNN
      inferred: occamlab.reduction.inferred.InferredRNN
      batch: reducers
    ENN: { class: occamlab.reduction.ENN, batch: reducers }
    RENN:
      class: occamlab.reduction.RENN
      inferred: occamlab.reduction.ENN
      batch: reducers
    AllKNN:
      class: occamlab.reduction.AllKNN
      inferred: occamlab.reduction.inferred.InferredAllKNN
      batch: reducers
    IB2: { class: occamlab.reduction.IB2, batch: reducers }
    IB3: { class: occamlab.reduction.IB3, batch: reducers }
    DEL: { class: occamlab.reduction.DEL, batch: reducers }
    DROP1: { class: occamlab.reduction.DROP1, batch: reducers }
    DROP2: { class: occamlab.reduction.DROP2, batch: reducers }
    DROP3: { class: occamlab.reduction.DROP3, batch: reducers }
    DROP4: { class: occamlab.reduction.DROP4, batch: reducers }
    DROP5: { class: occamlab.reduction.DROP5, batch: reducers }

  # `parameters` hold where a protocol selects none; `grid` is slide 69's.
  offline:
    GMDL:
      class: occamlab.gmdl.GMDLClassifier
      parameters: { scale: false, sigma: 10, tau: 0 }
      grid: { sigma: [2, 5, 10], tau: [0, 5, 10] }
      sweep: { parameter: tau, by: rereading }
      keeps_gaps: true
    GNB:
      class: sklearn.naive_bayes.GaussianNB
      batch: baselines
    RF:
      class: sklearn.ensemble.RandomForestClassifier
      parameters: { n_estimators: 60, criterion: gini }
      grid:
        criterion: [gini, entropy]
        n_estimators: [10, 20, 30, 40, 50, 60, 70, 80, 90, 100]
      sweep: { parameter: n_estimators, by: first_trees }
      batch: baselines
    SVM:
      class: sklearn.svm.LinearSVC
      parameters: { C: 10 }
      grid: { C: [0.0001, 0.001, 0.01, 0.1, 1, 10, 100, 1000] }
      batch: baselines
    kNN:
      class: sklearn.neighbors.KNeighborsClassifier
      parameters: { n_neighbors: 11 }
      grid: { n_neighbors: [3, 5, 7, 9, 11, 13, 15, 17, 19] }
      sweep: { parameter: n_neighbors, by: nearest_neighbors }
      batch: baselines

  incremental:
    GMDL:
      class: occamlab.gmdl.GMDLClassifier
      parameters: { scale: false, sigma: 2, tau: 0 }
      keeps_gaps: true
      takes_gmdl_settings: true
    # `runs_as` is a class that predicts the same, with less overhead for each row.
    MLP:
      class: sklearn.neural_network.MLPClassifier
      runs_as: occamlab.evaluation.fast_baselines.StreamingMLPClassifier
      batch: baselines
    PA:
      class: sklearn.linear_model.SGDClassifier
      parameters: { learning_rate: pa1, penalty: null, eta0: 1.0 }
      runs_as: occamlab.evaluation.fast_baselines.StreamingSGDClassifier
      batch: baselines
    SGD:
      class: sklearn.linear_model.SGDClassifier
      runs_as: occamlab.evaluation.fast_baselines.StreamingSGDClassifier
      batch: baselines

# Our own two methods. They join the extended tables, and never the papers' tables or claims.
shipped_methods:
  reduction:
    MDLReducer:
      class: occamlab.reduction.MDLReducer
      parameters: { n_neighbors: 1 }
      protocols: [corrected]
  offline:
    RefinedGMDL: &refined
      class: occamlab.gmdl.RefinedGMDLClassifier
      keeps_gaps: true
      protocols: [corrected]
  incremental:
    RefinedGMDL: *refined

# The reducers that the field benchmark adds. An entry here replaces one of the same name above.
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
        class: occamlab.evaluation.sized.cluster_centroids
        batch: baselines
      MDLReducer:
        class: occamlab.reduction.MDLReducer
        curve: *sizes

# A study that is listed here runs only the tasks that meet one of its conditions. A condition gives
# the allowed values of axes and settings, of the `method` and its `origin`, and of `curve`, which
# is true for a point of a method's curve.
study_conditions:
  field:
    - { label_noise: [0], distance: [hvdm], curve: [false] }
    - { label_noise: [0], distance: [hvdm], n_neighbors: [1] }
    # These two serve the papers' claims.
    - { label_noise: [0], origin: [papers], n_neighbors: [3] }
    - { method: [kNN, ENN, RENN, AllKNN], n_neighbors: [3] }
