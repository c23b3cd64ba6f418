#!/usr/bin/env ruby
# Add up each word's counts. The lines come sorted, so those of one word are neighbours.

current = nil
total = 0
$stdin.each_line do |line|
  word, count = line.split("\t")
  if word != current
    puts "#{current}\t#{total}" if current
    current = word
    total = 0
  end
  total += count.to_i
end
puts "#{current}\t#{total}" if current
