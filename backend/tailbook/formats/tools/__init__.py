"""Formats of the tools that make a workload: a file for each, and a folder for a tool that has several."""
