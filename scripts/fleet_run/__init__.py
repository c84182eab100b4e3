"""The parts of scripts/fleet-run."""
