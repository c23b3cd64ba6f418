"""Answers that YARN gives for a moment only, which no test can catch a real one at."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from mrctl.hadoop.access import Access
from mrctl.hadoop.yarn import Application, Yarn
from mrctl_cluster.rest import HttpError

RUNNING = Application("application_1_0023", "RUNNING", "UNDEFINED", "")


class HistoryPage(BaseHTTPRequestHandler):
    """Between a master's leaving and its application's end, the proxy passes on the history server's page."""

    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"<!DOCTYPE html>\n<title>MapReduce Job job_1_0023</title>")


def test_a_page_in_place_of_an_answer_counts_as_no_answer():
    with ThreadingHTTPServer(("127.0.0.1", 0), HistoryPage) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yarn = Yarn(Access("analyst1", "", "", f"127.0.0.1:{server.server_port}", None, "", "", "", ()))
        try:
            assert (yarn.job(RUNNING), yarn.counters(RUNNING), yarn.status(RUNNING)) == ({}, {}, "")
            with pytest.raises(HttpError) as raised:  # which whoever follows a job waits out
                yarn.refresh(RUNNING)
        finally:
            server.shutdown()
    assert "did not answer with JSON" in raised.value.what
