"""`mrctl ui`: the cluster, its jobs and its data as local web pages."""
