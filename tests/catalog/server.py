"""A loopback server that plays OpenML and the UCI archive, well or badly."""

import gzip
import hashlib
import io
import socket
import struct
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

from tests.conftest import ROOT

IRIS = gzip.decompress((ROOT / "data/bundled/iris.csv.gz").read_bytes())


def _openml_error(code, message):
    return 412, (
        f'<oml:error xmlns:oml="http://openml.org/openml"><oml:code>{code}</oml:code>'
        f"<oml:message>{message}</oml:message></oml:error>"
    ).encode()


REPLIES = {
    "busy": _openml_error(107, "Database connection error"),
    "unknown": _openml_error(111, "Unknown dataset"),
    "page": (200, b"<html><p>Down for maintenance</html>"),
}


class Server(ThreadingHTTPServer):
    """Serves ``files`` by path.

    ``faults`` maps a path to what befalls its next requests, in turn: a status, a key of `REPLIES`,
    "hang", "drop", "reset", "stall", "trickle", "cut" or "garble". ``outage`` befalls all other
    requests.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.files, self.faults, self.requests = {}, {}, []
        self.outage = None
        self.closing = Event()

    def __enter__(self):
        Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client that has stopped waiting is no fault."""

    def offer_uci(self, entry, content):
        path = f"/ml/machine-learning-databases/{entry.files[0]}"
        self.files[path] = content
        return path

    def offer_openml(self, dataset_id, arff, target, **more):
        path = f"/data/v1/download/{dataset_id}/dataset.arff"
        fields = {
            "id": dataset_id,
            "name": "sample",
            "version": 1,
            "description": "A sample.",
            "format": "ARFF",
            "url": self.address + path,
            "parquet_url": f"{self.address}/bucket/dataset.pq",
            "default_target_attribute": target,
            "md5_checksum": hashlib.md5(arff).hexdigest(),
            **more,
        }
        body = "".join(
            f"<oml:{key}>{value}</oml:{key}>"
            for key, values in fields.items()
            for value in (values if isinstance(values, list) else [values])
        )
        self.files[f"/api/v1/xml/data/{dataset_id}"] = (
            f'<oml:data_set_description xmlns:oml="http://openml.org/openml">{body}'
            "</oml:data_set_description>"
        ).encode()
        self.files[path] = arff
        return path


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append(self.path)
        fault = next(server.faults.get(self.path, iter(())), server.outage)
        if fault == "hang":
            server.closing.wait()
        if fault == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()
        if fault in ("hang", "drop", "reset"):
            return
        if fault not in REPLIES and (isinstance(fault, int) or self.path not in server.files):
            self.send_error(fault if isinstance(fault, int) else 404)
            return
        status, content = REPLIES.get(fault) or (200, server.files[self.path])
        self.send_response(status)
        if "gzip" in self.headers["Accept-Encoding"] and self.path.endswith(".arff") and not fault:
            content = gzip.compress(content)
            self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Type", "text/plain")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        while fault == "trickle" and len(content) > 400:
            self.wfile.write(content[:400])
            content = content[400:]
            server.closing.wait(0.1)
        half = content[: len(content) // 2]
        self.wfile.write({"stall": half, "cut": half, "garble": content[::-1]}.get(fault, content))
        if fault == "stall":
            server.closing.wait()

    def log_message(self, *_):
        pass


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def as_arff(rows):
    columns = "".join(f"@attribute {name} real\n" for name in "abcd")
    label = "@attribute class {Iris-setosa,Iris-versicolor,Iris-virginica}"
    return f"@relation iris\n{columns}{label}\n@data\n".encode() + rows
