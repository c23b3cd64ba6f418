#!/usr/bin/env ruby
# Print each word, a TAB and 1. A word is a run of the letters a to z, in either case.

$stdin.binmode.each_line do |line|
  line.downcase.scan(/[a-z]+/) { |word| $stdout.write("#{word}\t1\n") }
end
