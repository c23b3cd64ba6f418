#!/usr/bin/env Rscript
# Each station's number of readings, and their mean and median.
#
#     mrctl run --mapper mapper.R --reducer reducer.R --skip-header --input readings.csv

readings <- scan(file("stdin"), list(station = "", date = "", celsius = 0), sep = ",", quote = "\"", quiet = TRUE)
taken <- !is.na(readings$celsius)
writeLines(paste(readings$station[taken], readings$celsius[taken], sep = "\t"))
