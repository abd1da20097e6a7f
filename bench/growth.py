"""How time and memory grow with the size of an input: python -m bench.growth [readers|server]"""

import sys

from bench import growth_readers, growth_server
from bench.stack import publish

PARTS = {"readers": growth_readers.report, "server": growth_server.report}

if __name__ == "__main__":
    publish("growth.md", *(PARTS[name]() for name in sys.argv[1:] or PARTS))
