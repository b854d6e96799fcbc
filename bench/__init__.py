"""Hookline's benchmark. docs/benchmarks.md describes the method."""
