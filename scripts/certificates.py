"""Short-lived certificates for tests."""

import subprocess
from pathlib import Path


def issue(certificate: Path, name: str, issuer: Path | None = None,
          hosts: str = "IP:127.0.0.1") -> tuple[Path, Path]:
    """Writes the certificate, and its key beside it as .key. Without an issuer it is its own authority."""
    key = certificate.with_suffix(".key")
    signed = ["-CA", str(issuer), "-CAkey", str(issuer.with_suffix(".key")),
              "-addext", "basicConstraints=CA:FALSE"] if issuer else []
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                    "-nodes", "-days", "2", "-subj", f"/CN={name}", "-addext", f"subjectAltName={hosts}",
                    *signed, "-out", certificate, "-keyout", key], check=True, capture_output=True)
    return certificate, key
