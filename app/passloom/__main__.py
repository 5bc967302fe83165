"""`python -m passloom`."""

import sys

from passloom.cli import main

sys.exit(main())
