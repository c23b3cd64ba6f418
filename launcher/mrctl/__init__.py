"""Run MapReduce jobs written in any language, on this machine or on Hadoop."""
