"""Certificates made with the openssl command, as users make them."""

import ssl
import subprocess
from dataclasses import dataclass
from pathlib import Path

EC = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256")
RSA = ("-newkey", "rsa:2048")


def openssl(*arguments, **options):
    return subprocess.run(["openssl", *map(str, arguments)], check=True, capture_output=True, **options).stdout


@dataclass
class Identity:
    cert: Path
    key: Path

    @property
    def server_flags(self):
        return ("--tls-cert", self.cert, "--tls-key", self.key)

    @property
    def client_flags(self):
        return ("--tls-client-cert", self.cert, "--tls-client-key", self.key)

    @property
    def der(self):
        return ssl.PEM_cert_to_DER_cert(self.cert.read_text())


class Authority:
    def __init__(self, home):
        home.mkdir(exist_ok=True)
        self.home, self.cert, self.key, self._issued = home, home / "ca.pem", home / "ca.key", 0
        usage = ("-addext", "keyUsage=critical,keyCertSign")
        openssl("req", "-x509", *EC, "-nodes", "-subj", "/CN=ca", *usage, "-keyout", self.key, "-out", self.cert)

    def issue(self, name, purpose="clientAuth", hosts="IP:127.0.0.1,DNS:localhost", days=2, kind=EC):
        self._issued += 1
        made = Identity(self.home / f"{self._issued}.pem", self.home / f"{self._issued}.key")
        extensions = ("-addext", f"subjectAltName={hosts}", "-addext", f"extendedKeyUsage={purpose}")
        request = openssl("req", *kind, "-nodes", "-subj", f"/CN={name}", *extensions, "-keyout", made.key)
        signer = ("-CA", self.cert, "-CAkey", self.key, "-copy_extensions", "copy")
        openssl("x509", "-req", *signer, "-days", days, "-out", made.cert, input=request)
        return made

    def issue_server(self, **options):
        return self.issue("skep", "serverAuth", **options)

    def context(self, identity=None):
        """For a client that trusts this authority."""
        context = ssl.create_default_context(cafile=self.cert)
        if identity:
            context.load_cert_chain(identity.cert, identity.key)
        return context
