"""Data sets by name. A tag lists blobs, which never change, and links to other tags and to paths."""
