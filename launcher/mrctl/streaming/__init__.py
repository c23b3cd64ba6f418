"""`hadoop jar hadoop-streaming.jar`, with its own flags and its exact bytes, from the user's machine."""
