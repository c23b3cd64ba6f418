BEGIN { print "this mapper always fails" > "/dev/stderr"; exit 3 }
