"""HdrHistogram's logs and tables."""
