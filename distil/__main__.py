from distil.cli import script

raise SystemExit(script())
