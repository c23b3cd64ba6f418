#!/usr/bin/env Rscript
# For more lines than fit in memory, add --reducers N.

readings <- scan(file("stdin"), list(station = "", celsius = 0), sep = "\t", quote = "", quiet = TRUE)
stations <- split(readings$celsius, readings$station)
writeLines(sprintf(
  "%s\t%d\t%.1f\t%.1f",
  names(stations), lengths(stations), vapply(stations, mean, 0), vapply(stations, median, 0)
))
