"""The papers' claims, each a rule that is applied to the slides' figures and to ours."""
