"""What the tests against a real Kubernetes API server share."""

import tempfile
import unittest
from pathlib import Path

from program import SOURCE, ProgramTest  # first, since it makes scripts/ importable

from local_cluster.cluster import Cluster, Refused, missing_tools

__all__ = ["CHART", "ClusterTest", "Refused", "needs_cluster"]

CHART = SOURCE / "deploy/helm/ocelli"
needs_cluster = unittest.skipIf(missing_tools(), missing_tools())


@needs_cluster
class ClusterTest(ProgramTest):
    """The tests of one class share a cluster, whose start takes seconds."""

    api_flags = ()

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.cluster = Cluster(Path(folder.name), "video", *cls.api_flags)
        cls.addClassCleanup(cls.cluster.close)

    def setUp(self):
        super().setUp()
        self.environment.update(self.cluster.pod_environment)
