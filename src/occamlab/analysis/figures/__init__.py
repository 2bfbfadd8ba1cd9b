"""The figures, each a sheet of panels that is saved as PNG and PDF."""
