"""`python -m sawe`."""

import sys

from sawe.cli import main

if __name__ == "__main__":
    sys.exit(main())
