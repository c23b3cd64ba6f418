"""The engine for this machine."""
