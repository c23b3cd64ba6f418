"""Files on this machine and in HDFS, behind one interface."""
