"""Kubernetes on loopback, for tests."""
