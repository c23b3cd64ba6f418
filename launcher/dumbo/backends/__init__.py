"""Programs import `dumbo.backends.common`. The backends themselves are mrctl's engines."""

from dumbo.backends import common as common
