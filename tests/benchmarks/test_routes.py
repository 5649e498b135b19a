import subprocess

from benchmarks.routes import index, score_requests, score_routes
from graphd.graph.run import Run

APP = """
from flask import Flask
app = Flask(__name__)

@app.route("/items/<int:number>")
def read(number): ...

@app.post("/items")
def add(): ...

def test_read(client):
    client.get("/items/4")
    client.post("/items")
"""


def test_what_the_table_or_the_trace_lacks_is_wrong_and_what_only_they_have_is_missed(tmp_path):
    (tmp_path / "app.py").write_text(APP)
    for command in ("init", "add ."):
        subprocess.run(["git", *command.split()], cwd=tmp_path, check=True, capture_output=True)
    table = [
        {"verb": "GET", "path": "/items/{id}", "handler": "app.py::read"},
        {"verb": "PUT", "path": "/items", "handler": "app.py::add"},
    ]
    trace = [{"callers": ["app.py::test_read"], "handler": f"app.py::{name}"} for name in ("read", "other")]
    run = Run(index(tmp_path), lambda graph: (score_routes(graph, table), score_requests(graph, trace)))
    run.advance()
    routes, requests = run.result
    assert routes == (2, ["PUT /items app.py::add"], 2, ["POST /items app.py::add"])
    assert requests == (2, ["app.py::test_read -> app.py::other"], 2, ["app.py::test_read -> app.py::add"])
