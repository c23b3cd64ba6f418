"""Moving data into tags and out of them. This runs on the user's machine."""
