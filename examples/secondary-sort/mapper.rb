#!/usr/bin/env ruby
# Each user's way through a site. The user is the key, and the sort puts a user's clicks in order of time.
#
#     mrctl run --mapper mapper.rb --reducer reducer.rb --sort '-k1,1 -k2,2n' --reducers 2 --input clicks.txt

$stdin.each_line do |line|
  seconds, user, page = line.split
  puts [user, seconds, page].join("\t") if page
end
