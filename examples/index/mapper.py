#!/usr/bin/env python3
"""An inverted index: each word, with the places of the lines that hold it as work@offset.

    mrctl run --mapper mapper.py --reducer reducer.py --input works/
"""  # fmt: skip

import os
import re
import sys

work = os.path.basename(os.environb[b"mapreduce_map_input_file"])
offset = int(os.environ["MRCTL_INPUT_OFFSET"])
for line in sys.stdin.buffer:
    if words := re.findall(rb"[a-z]+", line.lower()):
        place = b"\t%b@%d\n" % (work, offset)
        sys.stdout.buffer.write(place.join(words) + place)
    offset += len(line)
