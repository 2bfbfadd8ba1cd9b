"""The plots. Each returns figures, or none where the scores give it nothing to show."""
