"""The parts of scripts/live-run."""
