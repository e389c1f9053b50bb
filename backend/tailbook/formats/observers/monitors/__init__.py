"""Metrics systems: Prometheus and Datadog."""
