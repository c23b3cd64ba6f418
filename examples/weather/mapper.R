#!/usr/bin/env Rscript
# Each station's number of readings, and their mean and median. Both scripts hold all that they read.
#
#     mrctl run --mapper mapper.R --reducer reducer.R --skip-header --memory 1GB --input readings.csv

readings <- scan(file("stdin"), list(station = "", date = "", celsius = 0), sep = ",", quote = "\"", quiet = TRUE)
taken <- !is.na(readings$celsius)
writeLines(paste(readings$station[taken], readings$celsius[taken], sep = "\t"))
