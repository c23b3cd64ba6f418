"""What a job is: its spec, scripts, inputs, output and record."""
