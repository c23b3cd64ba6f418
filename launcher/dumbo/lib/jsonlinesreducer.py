"""A reducer that writes each value as a line of JSON."""

import json

from dumbo.hints import Any
from dumbo.lib.rawreducer import RawReducer


class JsonLinesReducer(RawReducer):
    def factory(self) -> Any:
        return lambda key, values: (json.dumps(value) + "\n" for value in values)
