"""What the benchmarks share: data, targets, and the harness that saves each table."""
