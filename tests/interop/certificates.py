"""Certificates that are made for the run, and the settings that use them."""

import ssl
import subprocess

from broker import Broker


def make_pems(directory):
    """`broker` and `client` are signed by `ca`; `stranger` by itself."""

    def openssl(command):
        subprocess.run(
            ["openssl", *command.split()], cwd=directory, check=True, capture_output=True
        )

    def issue(name, options):
        key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc"
        openssl(f"req -x509 {key} -subj /CN={name} -keyout {name}.key -out {name}.pem {options}")

    signed = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE"
    issue("ca", "-addext keyUsage=keyCertSign")
    issue("broker", f"{signed} -addext subjectAltName=IP:{Broker.host}")
    issue("client", signed)
    issue("stranger", "")
    openssl("pkey -in broker.key -aes256 -passout pass:phrase -out locked.key")
    return directory


def tls_config(pems, doors=("amqp", "stomp", "sqs"), **names):
    files = {"certificate": "broker.pem", "key": "broker.key", **names}
    keys = "".join(f'{key} = "{pems / name}"\n' for key, name in files.items())
    return "".join(f"[listeners.{door}.tls]\n{keys}" for door in doors)


def client_context(pems, identity=None):
    context = ssl.create_default_context(cafile=pems / "ca.pem")
    if identity:
        context.load_cert_chain(pems / f"{identity}.pem", pems / f"{identity}.key")
    return context
