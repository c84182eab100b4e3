"""The Helm chart, installed on a real API server whose namespace enforces the `restricted` level."""

import base64
import json
import re
import subprocess
import unittest

from cluster_rig import CHART, ClusterTest, Refused
from program import SOURCE, eventually

CAMERAS, LEASES = "/apis/ocelli.io/v1", "/apis/coordination.k8s.io/v1"
APPS, RBAC = "/apis/apps/v1", "/apis/rbac.authorization.k8s.io/v1"
MONITORING = "/apis/monitoring.coreos.com/v1"
PROMETHEUS = {"podSelector": {"matchLabels": {"app": "prometheus"}}}
EVERYTHING = {
    "image": {"name": "registry.example/ocelli:1", "pullSecrets": ["registry"]},
    "worker": {"replicas": 3, "runtimeClassName": "nvidia", "secrets": ["mqtt.login"], "modelClaim": "yolox",
               "tolerations": [{"key": "site", "operator": "Exists"}], "podLabels": {"team": "7"}},
    "config": {"events": {"max_count": 5_000_000}, "log_level": "debug", "allowed_networks": ["fd00::/8"]},
    "networkPolicy": {"enabled": True, "monitoring": [PROMETHEUS]},
    **{part: {"enabled": True} for part in ("serviceMonitor", "prometheusRule", "dashboards")}}


def operator_definition(kind):
    """Only the name of one of Prometheus Operator's resources."""
    plural = kind.lower() + "s"
    anything = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
            "metadata": {"name": f"{plural}.monitoring.coreos.com"},
            "spec": {"group": "monitoring.coreos.com", "scope": "Namespaced",
                     "names": {"kind": kind, "plural": plural},
                     "versions": [{"name": "v1", "served": True, "storage": True, "schema": anything}]}}


class ChartTest(ClusterTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.cluster.start_controllers()
        cls.cluster.apply(*map(operator_definition, ("ServiceMonitor", "PrometheusRule")), {
            "apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": "nvidia"},
            "handler": "nvidia"})
        cls.cluster.kubectl("wait", "--for=condition=Established", "crd", "--all")
        cls.helm("install")

    @classmethod
    def helm(cls, verb, *flags):
        return cls.cluster.helm(verb, "ocelli", CHART, "--values=-", *flags, given=json.dumps(EVERYTHING))

    def get(self, path, api="/api/v1"):
        return self.cluster.request("GET", self.cluster.path(path, api))

    def pods(self, labels=None):
        return [pod for pod in self.get("pods")["items"]
                if (labels or {}).items() <= pod["metadata"]["labels"].items()]

    def test_its_pods_are_admitted_as_restricted_and_a_laxer_one_is_not(self):
        eventually(lambda: len(self.pods()) == 5)
        for pod in self.pods():
            [container] = pod["spec"]["containers"]
            self.assertTrue(container["securityContext"]["readOnlyRootFilesystem"])
            self.assertEqual(container["resources"].get("limits", {}).get("nvidia.com/gpu"),
                             "1" if container["name"] == "worker" else None)
        worker = self.get("pods/ocelli-worker-0")["spec"]
        self.assertEqual(worker["runtimeClassName"], "nvidia")
        self.assertIn({"name": "models", "persistentVolumeClaim": {"claimName": "yolox", "readOnly": True}},
                      worker["volumes"])
        self.assertLessEqual({"site", "nvidia.com/gpu"}, {each["key"] for each in worker["tolerations"]})

        def admit():
            self.cluster.request("POST", self.cluster.path("pods?dryRun=All"),
                                 {"metadata": {"name": "copy"}, "spec": worker})
        admit()
        del worker["securityContext"]["seccompProfile"]
        self.assertRaisesRegex(Refused, "violates PodSecurity .*restricted", admit)

    def test_every_selector_takes_the_pods_of_its_own_component(self):
        eventually(lambda: len(self.pods()) == 5)
        for component, count in ("worker", 3), ("controller", 2):
            name = f"ocelli-{component}"
            service = self.get(f"services/{name}")
            budget = self.get(f"poddisruptionbudgets/{name}", "/apis/policy/v1")["spec"]
            policy = self.get(f"networkpolicies/{name}", "/apis/networking.k8s.io/v1")["spec"]
            for labels in (service["spec"]["selector"], budget["selector"]["matchLabels"],
                           policy["podSelector"]["matchLabels"]):
                self.assertEqual([pod["spec"]["containers"][0]["name"] for pod in self.pods(labels)],
                                 [component] * count)
            self.assertEqual(policy["ingress"][-1]["from"], [PROMETHEUS])
            monitor = self.get(f"servicemonitors/{name}", MONITORING)["spec"]
            self.assertLessEqual(monitor["selector"]["matchLabels"].items(),
                                 service["metadata"]["labels"].items())
            [endpoint] = monitor["endpoints"]
            self.assertIn(("DNS", endpoint["tlsConfig"]["serverName"]), self.hosts(f"{name}-tls"))
            self.assertIn({"action": "replace", "targetLabel": "component", "replacement": component},
                          endpoint["relabelings"])
            token = endpoint["authorization"]["credentials"]
            self.assertIn(f"viewer {self.cluster.secret(token['name'])[token['key']]}\n",
                          self.cluster.secret("ocelli-tokens")["users" if count == 2 else "worker-users"])

    def hosts(self, secret):
        names = subprocess.check_output(["openssl", "x509", "-noout", "-ext", "subjectAltName"], text=True,
                                        input=self.cluster.secret(secret)["tls.crt"])
        return re.findall(r"(DNS|IP Address):([^,\s]+)", names)

    def test_alerts_dashboards_configuration_and_version_are_the_projects_own(self):
        rules = self.get("prometheusrules/ocelli", MONITORING)["spec"]["groups"]
        alerts = (SOURCE / "deploy/prometheus/alerts.yml").read_text()
        self.assertEqual(sum("alert" in rule for group in rules for rule in group["rules"]),
                         alerts.count("- alert:"))
        boards = (SOURCE / "deploy/grafana/dashboards").iterdir()
        self.assertEqual(self.get("configmaps/ocelli-dashboards")["data"],
                         {f"ocelli-{file.name}": file.read_text() for file in boards})
        config = self.write("ocelli.yaml", self.cluster.secret("ocelli-worker-config")["ocelli.yaml"])
        checked = json.loads(self.succeed("serve", "--config", config, "--check", "--json"))
        self.assertEqual(checked["events"]["max_count"], 5_000_000)
        self.assertEqual(checked["allowed_networks"], ["fd00::/8"])
        controller = self.get("deployments/ocelli-controller", APPS)["spec"]["template"]["spec"]
        self.assertIn("--allow-network=fd00::/8", controller["containers"][0]["args"])
        self.assertIn('absent(up{job="ocelli", namespace="video"})', str(rules))
        version = self.get("services/ocelli-worker")["metadata"]["labels"]["app.kubernetes.io/version"]
        self.assertIn(version, self.succeed("--version").split())

    def test_an_upgrade_keeps_secrets_added_users_and_an_autoscalers_count(self):
        users = self.cluster.secret("ocelli-tokens")["users"] + "ada viewer 0123456789abcdef\n"
        self.cluster.request("PATCH", self.cluster.path("secrets/ocelli-tokens"),
                             {"stringData": {"users": users}})
        kept = {name: self.cluster.secret(name)
                for name in ("ocelli-tokens", "ocelli-worker-tls", "ocelli-links")}
        self.cluster.kubectl("apply", "--server-side", "--force-conflicts", "-f", CHART / "crds")
        self.helm("upgrade", "--set=worker.autoscaled=true,worker.replicas=9",
                  "--set=tls.hosts={video.example,192.0.2.9}")
        self.assertEqual({name: self.cluster.secret(name) for name in kept}, kept)
        self.assertLessEqual({("DNS", "video.example"), ("IP Address", "192.0.2.9"), ("DNS", "localhost")},
                             set(self.hosts("ocelli-controller-tls")))
        self.assertEqual(self.get("statefulsets/ocelli-worker", APPS)["spec"]["replicas"], 3)

    def test_with_the_operators_secrets_it_renders_the_same_every_time(self):
        own = "--set=tls.workerSecret=own-a,tls.controllerSecret=own-b,tokens.secret=own-c,user=null"
        rendered = self.helm("template", own)
        self.assertEqual(self.helm("template", own), rendered)
        self.assertNotRegex(rendered, "ocelli-tokens|ocelli-links|-tls\\b(?!-)|runAsUser")

    def test_workers_and_controllers_share_the_key_and_the_address_of_links(self):
        eventually(lambda: len(self.pods()) == 5)
        self.assertGreaterEqual(len(self.cluster.secret("ocelli-links")["key"]), 32)
        for pod in self.pods():
            [volume] = [volume["secret"] for volume in pod["spec"]["volumes"] if volume["name"] == "links"]
            self.assertEqual(volume["secretName"], "ocelli-links")
            self.assertIn("--public-url=https://ocelli-controller.video.svc:8470",
                          pod["spec"]["containers"][0]["args"])
        for values, key in ("tokens.secret=own", "controller"), ("tokens.secret=a,links.secret=own", "key"):
            rendered = self.helm("template", f"--set=publicUrl=https://video.example/site,{values}")
            self.assertEqual(rendered.count("--public-url=https://video.example/site"), 2)
            self.assertEqual(re.findall(r'secretName: "own"\n.*\n.*\n.*key: (\w+), path: key', rendered),
                             [key] * 2)

    def test_wrong_values_are_refused(self):
        for values, words in (("image.name=", "image.name is required"), ("worker.device=gpu", "device"),
                              ("worker.replica=3", "replica"), ("config.insecure=true", "config.insecure"),
                              ("config.usersFile=a", "config.users_file"),
                              ("networkPolicy.monitoring=null", "must name Prometheus")):
            with self.subTest(values), self.assertRaisesRegex(Refused, words):
                self.helm("template", f"--set={values}")

    def test_allowed_networks_reach_workers_and_controllers_in_either_spelling(self):
        for key in "allowed_networks", "allowedNetworks":
            rendered = self.cluster.helm("template", CHART, f"--set=image.name=a,config.{key}={{10.0.0.0/8}}")
            config = base64.b64decode(re.search(r"ocelli.yaml: (\S+)", rendered)[1]).decode()
            checked = self.succeed("serve", "--config", self.write("a.yaml", config), "--check", "--json")
            with self.subTest(key):
                self.assertEqual(json.loads(checked)["allowed_networks"], ["10.0.0.0/8"])
                self.assertEqual(re.findall(r"--allow-network=([\d./]+)", rendered), ["10.0.0.0/8"])

    def test_the_values_file_takes_its_own_examples(self):
        values = (CHART / "values.yaml").read_text()
        edited = re.sub(r"# ?( *(allowed_networks|mqtt):)", r"\1", values)
        edited = edited.replace("allowed_networks: []", "allowed_networks: [192.0.2.0/24]")
        self.assertIn("--allow-network=192.0.2.0/24", self.cluster.helm(
            "template", CHART, "--values=-", "--set=image.name=a", given=edited))

    def test_a_worker_reads_none_of_the_fleets_secrets(self):
        token = self.cluster.account_token("ocelli-worker")
        names = {secret["metadata"]["name"] for secret in self.get("secrets")["items"]}
        self.assertLessEqual({"ocelli-tokens", "ocelli-controller-tls", "sh.helm.release.v1.ocelli.v1"},
                             names)
        for name in names:
            with self.subTest(name), self.assertRaisesRegex(Refused, "^403"):
                self.cluster.request("GET", self.cluster.path(f"secrets/{name}"), token=token)

    def refusal(self, token, method, path, body):
        """Of a dry run. Empty if it is allowed."""
        try:
            self.cluster.request(method, path + "?dryRun=All", body, token)
            return ""
        except Refused as refused:
            return str(refused)

    def test_a_controller_makes_and_deletes_only_passwords(self):
        token, secrets = self.cluster.account_token("ocelli-controller"), self.cluster.path("secrets")
        password = {"metadata": {"name": "a", "labels": {"ocelli.io/password-of": "door"}}}
        eventually(lambda: "only the Secrets of passwords" in self.refusal(
            token, "POST", secrets, {"metadata": {"name": "a"}}))
        self.assertEqual(self.refusal(token, "POST", secrets, password), "")
        password["metadata"]["annotations"] = {"kubernetes.io/service-account.name": "default"}
        self.assertRegex(self.refusal(token, "POST", secrets,
                                      {**password, "type": "kubernetes.io/service-account-token"}), "^403")
        self.assertRegex(self.refusal(token, "DELETE", f"{secrets}/ocelli-tokens", None), "^403")

    def test_a_worker_writes_only_its_own_lease(self):
        eventually(lambda: len(self.pods()) == 5)
        token = self.cluster.account_token("ocelli-worker", pod="ocelli-worker-0")

        def refusal(name):
            return self.refusal(token, "POST", self.cluster.path("leases", LEASES),
                                {"metadata": {"name": name}})
        eventually(lambda: "only its own Lease" in refusal("ocelli-controller"))
        self.assertRegex(refusal("worker-ocelli-worker-1"), "^403")
        self.assertEqual(refusal("worker-ocelli-worker-0"), "")

    def test_the_service_accounts_may_do_nothing_else(self):
        path = self.cluster.path
        neither = [("GET", path("secrets")), ("GET", path("pods")), ("POST", path("pods")),
                   ("GET", "/api/v1/nodes"), ("PATCH", "/api/v1/nodes/a"), ("GET", f"{CAMERAS}/cameras"),
                   ("GET", "/api/v1/namespaces/default/secrets/a"), ("POST", path("serviceaccounts/a/token")),
                   ("PUT", f"{LEASES}/namespaces/kube-system/leases/a"), ("PATCH", path("secrets/a")),
                   ("PATCH", path("statefulsets/ocelli-worker", APPS)),
                   ("POST", path("rolebindings", RBAC)), ("PATCH", path("roles/ocelli-worker", RBAC))]
        own = {"worker": [("POST", path("cameras", CAMERAS)), ("PATCH", path("cameras/a", CAMERAS)),
                          ("DELETE", path("cameras/a", CAMERAS)), ("POST", path("secrets")),
                          ("DELETE", path("leases/a", LEASES)),
                          ("PATCH", path("roles/ocelli-passwords-0", RBAC))],
               "controller": [("GET", "/api/v1/nodes/a"), ("GET", path("cameraviews/a", CAMERAS))]}
        for account, more in own.items():
            token = self.cluster.account_token(f"ocelli-{account}")
            self.cluster.request("GET", path("cameras", CAMERAS), token=token)
            for method, where in neither + more:
                with self.subTest((account, method, where)), self.assertRaisesRegex(Refused, "^403"):
                    self.cluster.request(method, where, None if method == "GET" else {}, token)

    def test_the_manuals_example_is_accepted(self):
        [example] = re.findall(r"```yaml\n(.*?)```", (SOURCE / "docs/how-to/kubernetes.md").read_text(), re.S)
        self.assertIn("camera.ocelli.io/door created",
                      self.cluster.kubectl("apply", "--dry-run=server", "-f", "-", given=example))

    def test_the_schema_refuses_a_bad_camera_by_its_field(self):
        def create(spec, name="door"):
            path = self.cluster.path("cameras?dryRun=All&fieldValidation=Strict", CAMERAS)
            self.cluster.request("POST", path, {
                "apiVersion": "ocelli.io/v1", "kind": "Camera", "metadata": {"name": name}, "spec": spec})
        good = {"uri": "rtsp://127.0.0.1/a", "analysis": {"maxSide": 640}, "nodeSelector": {"site": "north"}}
        create(good)
        self.assertRaisesRegex(Refused, "spec.uri: Required", create, {})
        self.assertRaisesRegex(Refused, "63", create, good, "a" * 64)
        for field, value in (("password", "hush"), ("uri", "rtsp://admin:hush@127.0.0.1/a"),
                             ("priority", 1001), ("transport", "SCTP"), ("analysis", {"fps": "fast"}),
                             ("analysis", {"maxsize": 1}), ("passwordSecretRef", {"key": "a"})):
            with self.subTest(field=field, value=value), self.assertRaisesRegex(Refused, f"spec.{field}"):
                create({**good, field: value})


if __name__ == "__main__":
    unittest.main()
