"""Go's benchmarks, and benchstat's tables of them."""
