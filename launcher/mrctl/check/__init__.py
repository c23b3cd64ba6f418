"""`mrctl check`: experiments on a sample, which find the mistakes that only a split-up job exposes."""
