BEGIN { n = split(ENVIRON["mapreduce_map_input_file"], path, "/") }
{ print path[n] "\t" NF }
