#!/usr/bin/env ruby
# The clicks come in order, so nothing is sorted here.

$stdin.each_line(chomp: true).lazy.map { |line| line.split("\t") }.chunk(&:first).each do |user, clicks|
  puts "#{user}\t#{clicks.map(&:last).join(' > ')}"
end
