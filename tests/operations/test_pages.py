"""`cluster ui`, in Chromium."""

import json
import signal
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.web.conftest import PATIENCE_MS, browser  # noqa: F401


def test_hadoops_pages_work_and_change_nothing(browser, cluster, on_cluster, files):  # noqa: F811
    files.put("page")
    home = f"/user/{cluster.user}/{files.folder}"
    with on_cluster.start("cluster", "ui", "--json") as process, browser.new_context() as context:
        try:
            urls = json.loads(b"".join(iter(process.stdout.readline, b"}\n")) + b"}")
            namenode, manager = (urls[name].partition("/?")[0] for name in ("namenode", "resourcemanager"))
            name = urlsplit(namenode).hostname

            def ask(url, method="GET", headers=None):
                """Only a browser is sure to know that the name means loopback."""
                cookies = "; ".join(f"{each['name']}={each['value']}" for each in context.cookies(url))
                headers = {"Host": urlsplit(url).netloc, "Cookie": cookies, **(headers or {})}
                return context.request.fetch(url.replace(name, "127.0.0.1"), method=method, headers=headers)

            assert ask(f"{namenode}/jmx").status == 403  # without the token
            context.set_default_timeout(PATIENCE_MS)
            page, hosts = context.new_page(), set()
            page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))

            page.goto(urls["namenode"])
            page.get_by_text("Safemode is off").wait_for()  # until then, the first tab would win
            page.get_by_role("link", name="Datanodes", exact=True).click()
            page.get_by_role("link", name="http://worker1:9864").click()
            expect(page.locator("body")).to_contain_text("DataNode on")

            page.goto(f"{namenode}/explorer.html#{home}")
            page.get_by_text("page", exact=True).click()
            page.get_by_text("Head the file").click()
            expect(page.locator("#file-info-preview-body")).to_have_value(files.contents["page"][:32768])
            assert ask(f"{namenode}/webhdfs/v1{home}/page?op=OPEN").text() == files.contents["page"]

            page.goto(f"{manager}/cluster/nodes")
            page.get_by_role("link", name="worker2:8042").click()
            expect(page.locator("body")).to_contain_text("NodeManager information")

            page.goto(urls["historyserver"])
            page.locator("#jobs a").first.click()
            expect(page.locator("body")).to_contain_text("Job Overview")
            assert hosts == {name}

            own = {"Origin": namenode, "Proxy-Hadoop-Client": "x"}
            assert (
                ask(
                    f"{namenode}/webhdfs/v1{home}?op=DELETE&recursive=true", method="DELETE", headers=own
                ).status
                == 405
            )
            submission = ask(
                f"{manager}/ws/v1/cluster/apps/new-application", method="POST", headers={"Origin": manager}
            )
            assert submission.status == 405
            assert ask(f"{namenode}/jmx", headers={"Host": "rebound.example"}).status == 403
            for path in (
                "fsck?path=/",
                "%66sck",
                "logLevel",
                "static/..%2ffsck",
                "static/..;/fsck",
                "imagetransfer",
            ):
                assert ask(f"{namenode}/{path}").status == 403, path
            assert ask(f"{namenode}/mrctl-via/http://master:22").status == 403
            as_hdfs = ask(f"{namenode}/webhdfs/v1/?op=GETHOMEDIRECTORY&user.name=hdfs")
            assert as_hdfs.json() == {"Path": f"/user/{cluster.user}"}
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait() == 0
