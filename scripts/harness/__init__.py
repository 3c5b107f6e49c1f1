"""What scripts/conformance and bench/run are made of."""
