"""What `cockroach workload` writes."""
