import sys

from docalc.cli import main

sys.exit(main())
