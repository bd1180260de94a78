"""`python -m proofcheck`."""

from proofcheck.cli import main

raise SystemExit(main())
