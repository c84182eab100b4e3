"""Cameras on loopback that misbehave on demand, for the tests and the long runs."""
