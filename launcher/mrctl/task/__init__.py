"""The runtime around each mapper and reducer. It uses the standard library of Python 3.9 alone."""
