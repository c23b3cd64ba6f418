current = nil
$stdin.binmode.each_line(chomp: true) do |line|
  word, number = line.split("\t")
  $stdout.write(word == current ? " #{number}" : current ? "\n#{line}" : line)
  current = word
end
puts if current
