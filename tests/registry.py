"""A package registry on loopback that real npm, pip and go can install from, with packages built on the spot."""

import base64
import hashlib
import io
import json
import ssl
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def tar(files, compression="gz"):
    """A value is a file's content, or a prepared `TarInfo` such as a link."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            if isinstance(content, tarfile.TarInfo):
                content.name = name
                archive.addfile(content)
            else:
                member = tarfile.TarInfo(name)
                member.size, member.mode = len(content.encode()), 0o755
                archive.addfile(member, io.BytesIO(content.encode()))
    return buffer.getvalue()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


class Registry:
    """`files` maps a path to bytes, or to a function that is given the request's handler."""

    def __init__(self, host="127.0.0.1", certificate=None, port=0):
        self.files, self.requests = {}, []
        registry = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                registry.requests.append(self.path)
                content = registry.files.get(self.path)
                if callable(content):
                    content = content(self)
                    if content is None:
                        return
                self.send_response(404 if content is None else 200)
                self.send_header("Content-Type", "text/html" if self.path.endswith("/") else "application/json")
                self.send_header("Content-Length", str(len(content or b"")))
                self.end_headers()
                if self.command == "GET":
                    self.wfile.write(content or b"")

            do_HEAD = do_GET

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer((host, port), Handler)
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if certificate else 'http'}://{host}:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    @property
    def environment(self):
        return {
            "NPM_CONFIG_REGISTRY": f"{self.url}/npm/",
            "PIP_INDEX_URL": f"{self.url}/simple/",
            "GOPROXY": f"{self.url}/go",
            "GOSUMDB": "off",
        }

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def serve(self, path, content):
        self.files[path] = content.encode() if isinstance(content, str) else content
        return self.url + path

    def redirect(self, path, to):
        def answer(request):
            request.send_response(302)
            request.send_header("Location", to)
            request.send_header("Content-Length", "0")
            request.end_headers()

        return self.serve(path, answer)

    def npm(self, name, files=None, **fields):
        """Version 1.2.3, with a binary of the same name that greets. Returns the tarball's address."""
        manifest = {"name": name, "version": "1.2.3", "bin": {name: "cli.js"}, **fields}
        script = f"#!/usr/bin/env node\nconsole.log('hello from {name}')\n"
        files = {"package.json": json.dumps(manifest), "cli.js": script, **(files or {})}
        tarball = tar({f"package/{path}": content for path, content in files.items()})
        url = self.serve(f"/npm/{name}/-/{name}-1.2.3.tgz", tarball)
        integrity = f"sha512-{base64.b64encode(hashlib.sha512(tarball).digest()).decode()}"
        version = manifest | {"dist": {"tarball": url, "integrity": integrity}}
        listing = {"name": name, "dist-tags": {"latest": "1.2.3"}, "versions": {"1.2.3": version}}
        self.serve(f"/npm/{name}", json.dumps(listing))
        return url

    def wheel(self, name, requires=(), files=None):
        return self._distribution(name, f"{name}-1.2.3-py3-none-any.whl", _wheel(name, requires, files))

    def sdist(self, name, marker):
        """Building it creates the file `marker`, and needs nothing from an index."""
        wheel = f"{name}-1.2.3-py3-none-any.whl"
        backend = (
            f"import pathlib\npathlib.Path({str(marker)!r}).touch()\n"
            "def build_wheel(folder, *others, **more):\n"
            f"    pathlib.Path(folder, {wheel!r}).write_bytes({_wheel(name)!r})\n"
            f"    return {wheel!r}\n"
        )
        project = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
        files = {f"{name}-1.2.3/pyproject.toml": project, f"{name}-1.2.3/backend.py": backend}
        return self._distribution(name, f"{name}-1.2.3.tar.gz", tar(files))

    def go(self, name):
        """Returns the module's path."""
        module = f"example.com/{name}"
        source = f'package main\n\nimport "os"\n\nfunc main() {{ os.Stdout.WriteString("hello from {name}\\n") }}\n'
        files = {"go.mod": f"module {module}\n\ngo 1.16\n", "main.go": source}
        self.serve(f"/go/{module}/@v/list", "v1.2.3\n")
        self.serve(f"/go/{module}/@v/v1.2.3.info", json.dumps({"Version": "v1.2.3"}))
        self.serve(f"/go/{module}/@v/v1.2.3.mod", files["go.mod"])
        self.serve(f"/go/{module}/@v/v1.2.3.zip", zipped({f"{module}@v1.2.3/{k}": v for k, v in files.items()}))
        return module

    def _distribution(self, name, file_name, content):
        url = self.serve(f"/files/{file_name}", content)
        self.serve(f"/simple/{name}/", f'<!DOCTYPE html><a href="{url}">{file_name}</a>')
        return url


def _wheel(name, requires=(), files=None):
    info = f"{name}-1.2.3.dist-info"
    metadata = ["Metadata-Version: 2.1", f"Name: {name}", "Version: 1.2.3", *(f"Requires-Dist: {r}" for r in requires)]
    return zipped(
        {
            f"{name}.py": f"def main():\n    print('hello from {name}')\n",
            f"{info}/METADATA": "\n".join(metadata) + "\n",
            f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            f"{info}/entry_points.txt": f"[console_scripts]\n{name} = {name}:main\n",
            f"{info}/RECORD": "",
            **(files or {}),
        }
    )
