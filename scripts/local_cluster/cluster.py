"""A real etcd and kube-apiserver on loopback, with RBAC, service-account tokens and pod security."""

import base64
import json
import os
import secrets
import shutil
import socket
import ssl
import subprocess
import time
from pathlib import Path

from certificates import issue
from running_program import PATIENCE, Api, Json, Refused

TOOLS = ("etcd", "kube-apiserver", "kube-controller-manager", "kubectl", "helm")


def free_ports(count: int) -> list[int]:
    """Below the range that the system hands out, so that none is taken while its server is down."""
    ports: set[int] = set()
    while len(ports) < count:
        with socket.socket() as trial:
            try:
                trial.bind(("127.0.0.1", 10000 + secrets.randbelow(20000)))
                ports.add(trial.getsockname()[1])
            except OSError:
                pass
    return list(ports)


class Cluster:
    """Its callers are administrators. Any thread may call it, but only one may start and stop things."""

    def __init__(self, folder: Path, namespace: str = "video", *api_flags: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.namespace, self.api_flags = folder, namespace, api_flags
        self.port, self.etcd_port, peer_port = free_ports(3)
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self.api_is_up = False
        self.token = secrets.token_hex(16)
        self.authority, _ = issue(folder / "ca.crt", "Cluster authority")
        self.trust = ssl.create_default_context(cafile=self.authority)
        # What a pod is told.
        self.pod_environment = {"KUBERNETES_SERVICE_HOST": "127.0.0.1",
                                "KUBERNETES_SERVICE_PORT": str(self.port)}
        # Nothing of the user's own clusters, repositories or proxies.
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(folder),
                            "KUBECONFIG": str(folder / "kubeconfig")}
        self._write_credentials()
        try:
            client, peer = (f"http://127.0.0.1:{port}" for port in (self.etcd_port, peer_port))
            self._spawn("etcd", f"--data-dir={folder / 'etcd'}", f"--listen-client-urls={client}",
                        f"--advertise-client-urls={client}", f"--listen-peer-urls={peer}",
                        f"--initial-advertise-peer-urls={peer}", f"--initial-cluster=default={peer}")
            self.start_api()
            self.request("POST", "/api/v1/namespaces", {"metadata": {
                "name": namespace, "labels": {"pod-security.kubernetes.io/enforce": "restricted"}}})
        except BaseException:
            self.close()
            raise

    def _write_credentials(self) -> None:
        issue(self.folder / "api.crt", "kube-apiserver", self.authority)
        issue(self.folder / "accounts.crt", "Service accounts")
        (self.folder / "tokens.csv").write_text(f"{self.token},admin,admin,system:masters\n")
        config = self.folder / "kubeconfig"
        config.touch(0o600)
        config.write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "local",
            "clusters": [{"name": "local", "cluster": {"server": f"https://127.0.0.1:{self.port}",
                                                       "certificate-authority": str(self.authority)}}],
            "users": [{"name": "admin", "user": {"token": self.token}}],
            "contexts": [{"name": "local", "context": {"cluster": "local", "user": "admin",
                                                       "namespace": self.namespace}}]}))

    def _spawn(self, program: str, *flags: str) -> None:
        with open(self.folder / f"{program}.log", "ab") as log:
            self.processes[program] = subprocess.Popen(
                [program, *flags], stdout=log, stderr=log, cwd=self.folder, env=self.environment)

    def _kill(self, program: str) -> None:
        process = self.processes.pop(program)
        process.kill()
        process.wait()

    def start_api(self) -> None:
        """Returns when it is ready. Its port and its objects are those from before."""
        self._spawn("kube-apiserver", f"--etcd-servers=http://127.0.0.1:{self.etcd_port}",
                    "--bind-address=127.0.0.1", f"--secure-port={self.port}",
                    # It refuses to list a loopback address as the endpoint of its own Service.
                    "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
                    "--tls-cert-file=api.crt", "--tls-private-key-file=api.key",
                    "--authorization-mode=RBAC", "--token-auth-file=tokens.csv",
                    "--service-account-issuer=https://kubernetes.default.svc",
                    "--service-account-key-file=accounts.crt",
                    "--service-account-signing-key-file=accounts.key",
                    "--service-cluster-ip-range=198.51.100.0/24", *self.api_flags)
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                self.text("GET", "/readyz")
                self.api_is_up = True
                return
            except (OSError, Refused) as failure:
                ended = [name for name, process in self.processes.items() if process.poll() is not None]
                if ended or time.monotonic() > deadline:
                    log = (self.folder / f"{(ended or ['kube-apiserver'])[0]}.log").read_text()
                    raise Refused(f"the cluster did not start: {log[-2000:]}") from failure
                time.sleep(0.2)

    def stop_api(self) -> None:
        """As a crash would."""
        self.api_is_up = False
        self._kill("kube-apiserver")

    def start_controllers(self) -> None:
        """Kubernetes' own, which make the pods of StatefulSets and Deployments and keep their budgets."""
        self._spawn("kube-controller-manager", "--kubeconfig=kubeconfig", "--secure-port=0",
                    "--leader-elect=false", "--root-ca-file=ca.crt",
                    "--controllers=statefulset,deployment,replicaset,disruption,serviceaccount,"
                    "root-ca-cert-publisher")

    def close(self) -> None:
        for program in reversed(list(self.processes)):
            self._kill(program)

    def text(self, method: str, path: str, body: Json | None = None, token: str = "") -> str:
        """It costs no process, as kubectl does."""
        api = Api(f"127.0.0.1:{self.port}", token or self.token,
                  lambda plain: self.trust.wrap_socket(plain, server_hostname="127.0.0.1"))
        with api.open(path, body, method=method) as reply:
            return reply.read().decode()

    def request(self, method: str, path: str, body: Json | None = None, token: str = "") -> Json:
        reply: Json = json.loads(self.text(method, path, body, token))
        return reply

    def path(self, plural: str, api: str = "/api/v1") -> str:
        return f"{api}/namespaces/{self.namespace}/{plural}"

    def _run(self, *command: str | Path, given: str | None = None) -> str:
        result = subprocess.run(command, input=given, capture_output=True, text=True, env=self.environment,
                                timeout=PATIENCE)
        if result.returncode:
            raise Refused(result.stderr or result.stdout)
        return result.stdout

    def kubectl(self, *arguments: str | Path, given: str | None = None) -> str:
        return self._run("kubectl", *arguments, given=given)

    def helm(self, *arguments: str | Path, given: str | None = None) -> str:
        return self._run("helm", *arguments, given=given)

    def apply(self, *objects: Json) -> str:
        return self.kubectl("apply", "-f", "-",
                            given=json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))

    def define(self, definition: Path) -> None:
        """Installs a custom resource, and waits until it is served."""
        self.kubectl("apply", "--server-side", "-f", definition)
        self.kubectl("wait", "--for=condition=Established", "-f", definition)

    def secret(self, name: str) -> dict[str, str]:
        data = self.request("GET", self.path(f"secrets/{name}"))["data"]
        return {key: base64.b64decode(value).decode() for key, value in data.items()}

    def add_node(self, name: str, labels: dict[str, str] | None = None) -> None:
        self.request("POST", "/api/v1/nodes", {"metadata": {"name": name, "labels": labels or {}}})

    def account_token(self, account: str, pod: str = "") -> str:
        """A new one at every call. A pod's names the pod, as the kubelet's does."""
        bound = {"boundObjectRef": {"apiVersion": "v1", "kind": "Pod", "name": pod}} if pod else {}
        return str(self.request("POST", self.path(f"serviceaccounts/{account}/token"),
                                {"spec": {"expirationSeconds": 7200, **bound}})["status"]["token"])

    def account_folder(self, account: str, folder: Path | None = None, pod: str = "") -> Path:
        """What a pod finds under /var/run/secrets. Another call rotates its token."""
        folder = folder or self.folder / "accounts" / account
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(self.authority, folder / "ca.crt")
        (folder / "namespace").write_text(self.namespace)
        (folder / "token.new").write_text(self.account_token(account, pod))
        (folder / "token.new").replace(folder / "token")
        return folder

    def admin_account(self, account: str = "admin") -> Path:
        """The folder of a new service account that may do anything."""
        self.request("POST", self.path("serviceaccounts"), {"metadata": {"name": account}})
        self.request("POST", "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings", {
            "metadata": {"name": f"account-{account}"},
            "roleRef": {"kind": "ClusterRole", "name": "cluster-admin"},
            "subjects": [{"kind": "ServiceAccount", "name": account, "namespace": self.namespace}]})
        return self.account_folder(account)
