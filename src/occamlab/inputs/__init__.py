"""What users pass to any estimator: tables, labels and parameters, checked and made numeric.

scikit-learn's validation takes longer than predicting a row, or even a small table. So input that
is plainly right is taken as it is, and the rest goes to scikit-learn, for its messages.
"""
