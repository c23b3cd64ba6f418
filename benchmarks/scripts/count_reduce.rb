current = nil
total = 0
$stdin.binmode.each_line do |line|
  word, count = line.split("\t")
  if word != current
    puts "#{current}\t#{total}" if current
    current = word
    total = 0
  end
  total += count.to_i
end
puts "#{current}\t#{total}" if current
