$stdin.binmode.each_line { |line| line.split { |word| $stdout.write("#{word}\t1\n") } }
