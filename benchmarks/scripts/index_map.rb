$stdin.binmode.each_line do |line|
  number, *words = line.split
  words.each { |word| $stdout.write("#{word}\t#{number}\n") }
end
