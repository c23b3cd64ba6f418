"""`mrctl run --jar`: a Java program that submits its own jobs, staged and followed like any other."""
