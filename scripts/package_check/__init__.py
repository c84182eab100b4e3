"""The parts of scripts/check-packages."""
