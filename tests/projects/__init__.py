"""Builds real projects with the flag, and runs their own test suites under the recorder."""
