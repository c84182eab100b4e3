"""The metrics, and the dashboards and alerts of deploy/, with a real Prometheus that scrapes the service."""

import json
import re
import subprocess
import unittest
import urllib.parse
import urllib.request

from program import ANY_PORT, PATIENCE, SOURCE, ProgramTest, Service, eventually, needs
from receivers import closed_address

RULES = SOURCE / "deploy/prometheus/alerts.yml"
OF_A_SERVICE = r"ocelli_(?!fleet_)\w+"  # fleet_api_test.py checks a controller's metrics
CONFIG = """
media_root: .
engine: {window_seconds: 1}
webhooks: [{id: hook, url: "http://CLOSED/", secret_file: secret}]
cameras:
  - id: door
    uri: walk.mp4
    analysis:
      zones: [{id: yard, polygon: [{x: 0, y: 0}, {x: 1, y: 0}, {x: 1, y: 1}]}]
      lines: [{id: gate, start: {x: 0.5, y: 0}, end: {x: 0.5, y: 1}}]
  - id: two
    uri: walk.mp4
    main_uri: "rtsp://CLOSED/"
    evidence: {picture: true}
    analysis: {lines: [{id: gate, start: {x: 0.5, y: 0}, end: {x: 0.5, y: 1}}]}
  - {id: gone, uri: "rtsp://CLOSED/"}
""".replace("CLOSED", closed_address())


class Prometheus:
    def __init__(self, test, *targets):
        config = test.write("prometheus.yml", json.dumps({
            "global": {"scrape_interval": "2s", "evaluation_interval": "2s"}, "rule_files": [str(RULES)],
            "scrape_configs": [{"job_name": "ocelli", "static_configs": [{"targets": targets}]}]}))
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


def filled(query, values):
    return re.sub(r"\$(\w+)", lambda variable: values[variable[1]], query)


def shown(prometheus, panel, values):
    """The text and colour of each figure or row. Grafana gives no data the colour of the lowest threshold."""
    config = panel["fieldConfig"]["defaults"]
    steps = config.get("thresholds", {}).get("steps", [{"color": "green"}])
    results = prometheus.get("query", query=filled(panel["targets"][0]["expr"], values))["result"]
    if panel["type"] == "table":
        return sorted(row["metric"].get("camera", "") for row in results) or [config["noValue"]]
    return [(result["value"][1], [step["color"] for step in steps
                                  if float(result["value"][1]) >= (step["value"] or 0)][-1])
            for result in results] or [(config.get("noValue", "No data"), steps[0]["color"])]


@needs("prometheus", "promtool")
class MonitoringTest(ProgramTest):
    def start(self):
        self.clip()
        self.write("secret", "whsec_0123456789abcdef0123456789abcdef\n")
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
        reference = (SOURCE / "docs/reference/metrics.md").read_text()
        self.assertEqual(set(re.findall(r"^# TYPE (\w+)", page, re.M)),
                         set(re.findall(f"`({OF_A_SERVICE})`", reference)))
        own, main_stream, zone, line = 21, 2, 2, 3
        self.assertLessEqual(page.count('camera="door"'), own + zone + line)
        self.assertLessEqual(page.count('camera="two"'), own + main_stream + line)

    def check_query(self, prometheus, query, legend):
        for selector in re.findall(OF_A_SERVICE + r"\{[^}]*\}", query):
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
            for variable in board["templating"]["list"]:
                if variable["type"] == "query":
                    selector, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
                    values[variable["name"]] = min(
                        labels[label] for labels in prometheus.series(filled(selector, values)))
            for panel in board["panels"]:
                for target in panel["targets"]:
                    with self.subTest(board["title"], panel=panel["title"]):
                        self.check_query(prometheus, filled(target["expr"], values), target["legendFormat"])
        with self.assertRaisesRegex(AssertionError, "nothing is called"):
            self.check_query(prometheus, "count(ocelli_cameras_up{}) or vector(0)", "")

        names = set(prometheus.get("label/__name__/values"))
        self.assertEqual(set(re.findall(OF_A_SERVICE, RULES.read_text())) - names, set())
        eventually(lambda: prometheus.series('ALERTS{alertname="OcelliCameraDown", camera="gone"}'))
        eventually(lambda: prometheus.series('ALERTS{alertname="OcelliMainStreamDown", camera="two"}'))
        eventually(lambda: {rule["health"]
                            for rule in prometheus.get("rules")["groups"][0]["rules"]} == {"ok"})

    def test_no_panel_looks_healthy_for_want_of_data(self):
        self.clip()
        first = Service(self, "--config", self.write("a.yaml", "{media_root: ., engine: {window_seconds: 1}, "
                                                     "cameras: [{id: door, uri: walk.mp4}]}"))
        other = ProgramTest()
        other.setUp()
        self.addCleanup(other.doCleanups)
        second = Service(other)
        prometheus = Prometheus(self, first.http, second.http)
        panels = {(path.stem, panel["title"]): panel
                  for path in (SOURCE / "deploy/grafana/dashboards").glob("*.json")
                  for panel in json.loads(path.read_text())["panels"]
                  if panel["type"] in ("stat", "bargauge", "table")}

        def show(board, title):
            return shown(prometheus, panels[board, title], {
                "instance": ".*" if board == "fleet" else first.http, "camera": "door", "device": "cpu"})

        def answering(count):
            eventually(lambda: len(prometheus.series("up == 1")) == count
                       and prometheus.series("count(up) == 2"))

        answering(2)
        eventually(lambda: show("camera", "View") == show("fleet", "Down") == [("0", "green")])
        self.assertEqual(show("fleet", "Tampered"), [("0", "green")])
        with self.subTest("a camera that sends nothing"):
            first.text("cameras", "update", "door", "--pause")
            eventually(lambda: prometheus.series("ocelli_camera_up == 0"))
            self.assertEqual(show("camera", "View"), [("Not known", "gray")])
        self.assertEqual(show("fleet", "Cameras down") + show("fleet", "Cameras tampered with"), ["None"] * 2)

        second.stop()
        answering(1)
        for title in "Down", "Tampered", "Cameras down", "Cameras tampered with":
            with self.subTest("one of two services is stopped", panel=title):
                self.assertRegex(str(show("fleet", title)), "^[^,]*Not known")

        first.stop()
        answering(0)
        for board, title in panels:
            with self.subTest("both are stopped", board=board, panel=title):
                self.assertNotRegex(str(show(board, title)), "green|None")
        self.assertEqual(show("fleet", "Not answering"), [("2", "red")])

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
