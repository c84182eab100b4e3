"""The metrics, and the dashboards and alerts of deploy/, with a real Prometheus that scrapes the service."""

import json
import re
import shutil
import subprocess
import unittest
import urllib.parse
import urllib.request

from program import ANY_PORT, PATIENCE, SOURCE, ProgramTest, Service, eventually

RULES = SOURCE / "deploy/prometheus/alerts.yml"
OF_A_SERVICE = r"ocelli_(?!fleet_)\w+"  # fleet_api_test.py checks a controller's metrics
CONFIG = """
media_root: .
engine: {window_seconds: 1}
webhooks: [{id: hook, url: "http://127.0.0.1:1/", secret_file: secret}]
cameras:
  - {id: door, uri: walk.mp4, analysis: {lines: [{id: gate, start: {x: 0.5, y: 0}, end: {x: 0.5, y: 1}}]}}
  - {id: gone, uri: "rtsp://127.0.0.1:1/"}
"""


class Prometheus:
    def __init__(self, test, target):
        config = test.write("prometheus.yml", json.dumps({
            "global": {"scrape_interval": "2s", "evaluation_interval": "2s"}, "rule_files": [str(RULES)],
            "scrape_configs": [{"job_name": "ocelli", "static_configs": [{"targets": [target]}]}]}))
        log = test.folder / "prometheus.log"
        with log.open("w") as errors:
            process = subprocess.Popen(["prometheus", "--config.file", config, "--storage.tsdb.path", "tsdb",
                                        "--web.listen-address", ANY_PORT], cwd=test.folder, stderr=errors)
        test.addCleanup(process.wait)
        test.addCleanup(process.kill)
        eventually(lambda: "Server is ready" in log.read_text())
        self.address = eventually(lambda: re.search(r'Listening on" address=(\S+)', log.read_text()))[1]

    def get(self, path, **parameters):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        url = f"http://{self.address}/api/v1/{path}?{urllib.parse.urlencode(parameters)}"
        with direct.open(url, timeout=PATIENCE) as reply:
            return json.load(reply)["data"]

    def series(self, query):
        """The labels of each."""
        return [result["metric"] for result in self.get("query", query=query)["result"]]


@unittest.skipUnless(shutil.which("prometheus") and shutil.which("promtool"),
                     "scripts/test installs Prometheus")
class MonitoringTest(ProgramTest):
    def start(self):
        self.clip()
        self.write("secret", "0123456789abcdef0123456789abcdef\n")
        service = Service(self, "--config", self.write("ocelli.yaml", CONFIG))
        eventually(lambda: 'ocelli_real_time{device="cpu"}' in service.metrics())
        return service

    def test_the_page_is_clean_and_as_the_manual_says(self):
        service = self.start()
        eventually(lambda: service.metrics()['ocelli_line_crossings_total{camera="door",lines="gate"}'] > 0)
        page = eventually(lambda: 'camera_real_time{camera="door"}' in (text := service.page("/metrics"))
                          and text)
        lint = subprocess.run(["promtool", "check", "metrics"], input=page, capture_output=True, text=True)
        self.assertEqual((lint.returncode, lint.stdout + lint.stderr), (0, ""))
        self.assertEqual(set(re.findall(r"^# TYPE (\w+)", page, re.M)),
                         set(re.findall(f"`({OF_A_SERVICE})`", (SOURCE / "docs/metrics.md").read_text())))
        self.assertLessEqual(page.count('camera="door"'), 20)

    def check_query(self, prometheus, query, legend):
        for selector in re.findall(r"ocelli_\w+\{[^}]*\}", query):
            self.assertTrue(prometheus.series(f"count_over_time({selector}[10m])"),
                            f"nothing is called {selector}")
        prometheus.series(query)
        # A healthy service has nothing above zero for these, so they are also run without the filter.
        unfiltered = query.replace(" > 0", "")
        series = eventually(lambda: prometheus.series(unfiltered))
        if unfiltered == query:
            self.assertLessEqual(set(re.findall(r"{{(\w+)}}", legend)) - {"driver"}, set().union(*series))

    def test_every_panel_and_rule_finds_its_data(self):
        service = self.start()
        prometheus = Prometheus(self, service.http)
        eventually(lambda: prometheus.series("ocelli_camera_real_time and on () rate(up[5m])"))
        boards = sorted((SOURCE / "deploy/grafana/dashboards").glob("*.json"))
        self.assertEqual([board.stem for board in boards], ["camera", "fleet", "gpu"])
        for board in (json.loads(path.read_text()) for path in boards):
            values = {"__rate_interval": "5m"}

            def filled(query):
                return re.sub(r"\$(\w+)", lambda variable: values[variable[1]], query)
            for variable in board["templating"]["list"]:
                if variable["type"] == "query":
                    selector, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
                    values[variable["name"]] = min(labels[label]
                                                   for labels in prometheus.series(filled(selector)))
            for panel in board["panels"]:
                for target in panel["targets"]:
                    with self.subTest(board["title"], panel=panel["title"]):
                        self.check_query(prometheus, filled(target["expr"]), target["legendFormat"])
        with self.assertRaisesRegex(AssertionError, "nothing is called"):
            self.check_query(prometheus, "count(ocelli_cameras_up{}) or vector(0)", "")

        names = set(prometheus.get("label/__name__/values"))
        self.assertEqual(set(re.findall(OF_A_SERVICE, RULES.read_text())) - names, set())
        eventually(lambda: prometheus.series('ALERTS{alertname="OcelliCameraDown", camera="gone"}'))
        eventually(lambda: {rule["health"]
                            for rule in prometheus.get("rules")["groups"][0]["rules"]} == {"ok"})

    def test_each_alert_passes_its_tests_and_has_a_runbook(self):
        tests = SOURCE / "tests/monitoring/alerts_test.yml"
        result = subprocess.run(["promtool", "test", "rules", tests], capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stderr)
        alerts = set(re.findall(r"alert: (\w+)", RULES.read_text()))
        self.assertEqual(alerts, set(re.findall(r"alertname: (\w+)\n +exp_alerts", tests.read_text())))
        self.assertEqual(alerts,
                         set(re.findall(r"^## (\w+)$", (SOURCE / "docs/runbooks.md").read_text(), re.M)))


if __name__ == "__main__":
    unittest.main()
