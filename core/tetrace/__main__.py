"""`python -m tetrace`, the same as the `tetrace` command."""

import sys

from tetrace.cli import main

if __name__ == "__main__":
    sys.exit(main())
