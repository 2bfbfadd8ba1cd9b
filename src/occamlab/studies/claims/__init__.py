"""Claims: rules that are applied to the published figures and to ours."""
