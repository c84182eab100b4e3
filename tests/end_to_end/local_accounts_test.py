"""Who is an admin where there is no users file."""

import json
import os
import shutil
import socket
import stat
import struct
import subprocess
import sys
import unittest

from program import BUILD, PATIENCE, SOURCE, ProgramTest, Refused, Service, eventually
from receivers import closed_address

STRANGER, SERVICE, MEMBER = 61001, 61002, 61003
LIST = "/api/v1/ListCameras", "{}"
OWN_MOUNTS = "OCELLI_OWN_MOUNTS" in os.environ


def as_account(uid, *command, group=None):
    groups = f"--groups={group}" if group else "--clear-groups"
    return ["setpriv", f"--reuid={uid}", f"--regid={uid}", groups, *map(str, command)]


def socket_of(uid, family=socket.AF_INET):
    os.seteuid(uid)
    try:
        return socket.socket(family)
    finally:
        os.seteuid(0)


def request(path, body=None, token=None):
    head = f"{'GET' if body is None else 'POST'} {path} HTTP/1.1\r\nHost: localhost\r\n"
    head += f"Authorization: Bearer {token}\r\n" if token else ""
    return f"{head}Content-Type: application/json\r\nContent-Length: {len(body or '')}\r\n\r\n{body or ''}"


def endpoint(address):
    host, port = address.rsplit(":", 1)
    return host.strip("[]"), int(port)


def status(uid, address, *what):
    with socket_of(uid, socket.AF_INET6 if "[" in address else socket.AF_INET) as client:
        client.settimeout(PATIENCE)
        client.connect(endpoint(address))
        client.sendall(request(*what).encode())
        return int(client.recv(12)[9:])


@unittest.skipUnless(os.geteuid() == 0, "only root can act as other accounts")
class LocalAccountsTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.folder.chmod(0o755)
        self.program = shutil.copy(BUILD / "ocelli", self.folder)

    def list_as(self, uid, server, group=None, **environment):
        command = as_account(uid, self.program, "cameras", "list", "--server", server, group=group)
        return subprocess.run(command, capture_output=True, text=True, env=self.environment | environment,
                              timeout=PATIENCE)

    def test_another_account_needs_the_token_but_for_metrics_and_probes(self):
        for host in "127.0.0.1", "127.0.0.2", "localhost":
            service = Service(self, grpc=f"{host}:0", http=f"{host}:0")
            self.assertEqual([status(uid, service.http, *LIST) for uid in (0, STRANGER)], [200, 401])
            self.assertEqual(self.list_as(0, service.grpc).returncode, 0)
            self.assertIn("needs a token", self.list_as(STRANGER, service.grpc).stderr)
            for path in "/metrics", "/healthz", "/readyz":
                self.assertEqual(status(STRANGER, service.http, path), 200)

            file = self.folder / "state/admin.token"
            self.assertIn(str(file), service.log())
            self.assertEqual(stat.S_IMODE(file.stat().st_mode), 0o600)
            token = file.read_text().strip()
            self.assertNotIn(token, service.log())
            self.assertEqual([status(STRANGER, service.http, *LIST, given)
                              for given in (token, token[::-1])], [200, 401])
            self.assertEqual(self.list_as(STRANGER, service.grpc, OCELLI_TOKEN=token).returncode, 0)
            self.assertEqual(service.stop(), 0)

    def test_a_socket_that_was_closed_does_not_pass_for_roots(self):
        service = Service(self)
        for number, reset in enumerate([False, True] * 10):
            body = json.dumps({"camera_id": f"c{number}", "camera": {"uri": f"rtsp://{closed_address()}/"}})
            with socket_of(STRANGER) as client:
                client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", reset, 0))
                client.connect(endpoint(service.http))
                client.sendall(request("/api/v1/CreateCamera", body, "x" * 16).encode())
        eventually(lambda: "outcome=" in service.log())
        self.assertEqual(service.stop(), 0)
        self.assertNotIn("outcome=OK", service.log())

    @unittest.skipUnless(OWN_MOUNTS, "this system allows no mount namespace")
    def test_the_package_and_the_image_make_a_token_that_their_clients_find(self):
        def words(file, start):
            text = (SOURCE / file).read_text().replace("\\\n", "")
            return next(line for line in text.splitlines() if line.startswith(start))[len(start):]
        package = words("deploy/debian/ocelli.service", "ExecStart=/usr/bin/ocelli ").split()
        image = json.loads(words("Dockerfile", "CMD "))

        # As postinst leaves them, and seen by this test alone.
        subprocess.run(["sh", "-ec", f"""
            mkdir upper work
            mount -t overlay -o lowerdir=/etc,upperdir=upper,workdir=work overlay /etc
            mount -t tmpfs tmpfs /var/lib
            install -D {SOURCE}/deploy/ocelli.yaml /etc/ocelli/ocelli.yaml
            install -d -o {SERVICE} -g {SERVICE} -m 700 /var/lib/ocelli
            install -d -o {SERVICE} -g {SERVICE} -m 750 /var/lib/ocelli-access"""],
                       cwd=self.folder, check=True)
        self.addCleanup(subprocess.run, ["umount", "--lazy", "/etc", "/var/lib"], check=True)

        def serve(command):
            process = subprocess.Popen(
                as_account(SERVICE, self.program, *command, "--device", "cpu", "--json"), text=True,
                stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                env={**self.environment, "HOME": "/var/lib/ocelli", "TMPDIR": "/var/lib/ocelli"})
            self.addCleanup(process.communicate)
            self.addCleanup(process.kill)
            ready = json.loads(process.stdout.readline().replace("0.0.0.0", "127.0.0.1"))
            return process, ready["grpc"], ready["http"]

        process, grpc, http = serve([*package, "--grpc", "127.0.0.1:0", "--http", "127.0.0.1:0"])
        self.assertEqual([self.list_as(*who).returncode for who in (
            (SERVICE, grpc), (MEMBER, grpc, SERVICE), (STRANGER, grpc))], [0, 0, 1])
        self.assertIn("from /var/lib/ocelli to",
                      self.succeed("backup", "copy.db", "--config", "/etc/ocelli/ocelli.yaml"))
        # It is sent to no other account's listener.
        other = Service(self)
        self.assertIn("needs a token", self.list_as(MEMBER, other.grpc, SERVICE).stderr)
        process.terminate()
        process.wait()

        os.remove("/var/lib/ocelli-access/admin.token")
        _, grpc, http = serve([word.replace(":50051", ":0").replace(":8470", ":0") for word in image])
        self.assertEqual([self.list_as(uid, grpc).returncode for uid in (SERVICE, STRANGER)], [0, 1])
        self.assertEqual([status(0, http, *LIST), status(0, http, "/metrics")], [401, 200])


class UsersFileTest(ProgramTest):
    def test_a_mistake_or_a_missing_file_keeps_no_revoked_token(self):
        ada, eve, bob = (name * 8 for name in ("ada", "eve", "bob"))
        self.write("users", f"ada admin {ada}\neve admin {eve}\nbob admin {bob}\n")
        service = Service(self, "--users-file", "users")

        def role(token):
            try:
                return service.call("GetSystem", token)["role"]
            except Refused:
                return None
        self.write("users", f"new amdin {'new' * 8}\nada admin {ada}\nbob admin {bob}\nbob viewer {bob}\n")
        eventually(lambda: "line 1" in service.log())
        eventually(lambda: [role(token) for token in (ada, eve, bob)] == ["ADMIN", None, "VIEWER"])
        (self.folder / "users").unlink()
        eventually(lambda: role(ada) is None)


if __name__ == "__main__":
    if not OWN_MOUNTS and os.geteuid() == 0 and subprocess.call(["unshare", "--mount", "true"]) == 0:
        os.execvpe("unshare", ["unshare", "--mount", sys.executable, "-B", *sys.argv],
                   {**os.environ, "OCELLI_OWN_MOUNTS": "1"})
    unittest.main()
