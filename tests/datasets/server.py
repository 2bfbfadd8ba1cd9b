"""A loopback server that plays OpenML and the UCI archive, well or badly."""

import hashlib
import io
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread


class Server(ThreadingHTTPServer):
    """Serves ``files`` by path. ``faults`` maps a path to "hang", "stall" or "cut"."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.files, self.faults, self.requests = {}, {}, []
        self.silent = False
        self.closing = Event()

    def __enter__(self):
        Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def offer_uci(self, entry, content):
        path = f"/ml/machine-learning-databases/{entry['uci']['files'][0]}"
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
        body = "".join(f"<oml:{key}>{value}</oml:{key}>" for key, value in fields.items())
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
        fault = server.faults.get(self.path)
        if server.silent or fault == "hang":
            server.closing.wait()
        elif self.path not in server.files:
            self.send_error(404)
        else:
            content = server.files[self.path]
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content[: len(content) // 2] if fault else content)
            if fault == "stall":
                server.closing.wait()

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()
