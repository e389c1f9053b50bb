"""What bpftrace and the BCC tools print."""
