"""`mrctl compare`: times several implementations of one job on a sample, and compares their results."""
