"""What the tests against a real Kubernetes API server share."""

import tempfile
from pathlib import Path

from program import SOURCE, ProgramTest, needs  # first, since it makes scripts/ importable

from local_cluster.cluster import TOOLS, Cluster, Refused

__all__ = ["CHART", "ClusterTest", "Refused", "needs_cluster"]

CHART = SOURCE / "deploy/helm/ocelli"
needs_cluster = needs(*TOOLS)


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
