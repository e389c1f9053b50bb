"""sysstat's iostat, as text and as JSON."""
