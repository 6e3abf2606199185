"""Which column holds what, judged from its name and a sample of its values."""
