"""`mrctl ui` as a process, and Chromium in front of it."""

import shutil
from dataclasses import dataclass

import pytest
from playwright.sync_api import Page, expect, sync_playwright

PATIENCE_MS = 180_000  # only so that a fault ends the test
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")  # a second Playwright cannot start while one runs
def browser():
    with sync_playwright() as playwright:
        program = shutil.which("chromium") or pytest.fail("chromium is not on PATH; `make test` installs it")
        yield playwright.chromium.launch(executable_path=program)


@dataclass
class Ui:
    page: Page
    process: object
    url: str  # as printed
    home: str

    def open(self, path=""):
        self.page.goto(self.home + path)

    def click(self, name):
        """Returns once the next page has its styles and its script."""
        with self.page.expect_navigation():
            self.page.get_by_role("link", name=name, exact=True).first.click()

    def sees(self, text, selector="main"):
        expect(self.page.locator(selector)).to_contain_text(text)

    def cells(self, selector):
        """Those of a preview, without the line numbers."""
        rows = self.page.locator(f"{selector} .preview tr")
        rows.first.wait_for()
        return rows.evaluate_all("rows => rows.map(row => [...row.cells].slice(1).map(c => c.textContent))")


@pytest.fixture
def open_ui(browser):
    """Each test also proves that no script failed, the policy held, and nothing left the page's origin."""
    opened, faults = [], []
    context = browser.new_context(viewport={"width": 1200, "height": 700})
    context.set_default_timeout(PATIENCE_MS)

    def open_ui(mrctl, *args):
        process = mrctl.start("ui", *args)
        url = process.stdout.readline().decode().strip()
        assert url.startswith("http://127.0.0.1:"), process.stderr.read()
        origin, _, token = url.partition("?token=")
        opened.append((process, token))
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.on("response", lambda answer: answer.status == 500 and faults.append(answer.url))
        page.on("request", lambda sent: sent.url.startswith(origin) or faults.append(sent.url))
        page.on("request", lambda sent: token in sent.headers.get("referer", "") and faults.append(sent))
        page.goto(url)
        return Ui(page, process, url, page.url)

    yield open_ui
    context.close()
    for process, token in opened:
        process.terminate()
        said = process.communicate()[1].decode()
        assert (process.returncode, token in said, "Traceback" in said) == (0, False, False), said
    assert not faults
