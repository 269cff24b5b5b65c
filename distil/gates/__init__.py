"""Checks for CI. They drive a `Distiller` through its public methods, as a harness would."""
