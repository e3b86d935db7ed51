"""Opens a report as someone who was sent it would: alone, with no network.

A `Tab` takes the same orders in Chromium and in Firefox.
"""

import base64
import io
import shutil

from marionette_driver import Wait
from marionette_driver.keys import Keys
from pypdf import PdfReader

from dicesweep.config.load import load_config
from dicesweep.run.plan.plan import Plan
from support import carry_out, wait_until, write_config

PHONE, LAPTOP = (390, 800), (1280, 720)
A4 = {"width": 21.0, "height": 29.7}  # centimetres


def report_of(config, folder):
    plan = Plan(load_config(write_config(folder, config), [f"output={folder / 'out'}"]))
    carry_out(plan, skipped=("plot", "finish"))
    return folder / "out" / "report.html"


def open_alone(browser, report, folder, size=LAPTOP, **options):
    """Gives Playwright's own page, in Chromium."""
    alone = shutil.copy(report, folder / "sent.html")
    viewport = dict(zip(("width", "height"), size, strict=True))
    page = browser.new_context(offline=True, viewport=viewport, **options).new_page()
    trouble = []
    page.on("pageerror", trouble.append)
    page.on("console", lambda message: trouble.append(message.text))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url.startswith(("data:", alone.as_uri())) or trouble.append(request.url))
    page.goto(alone.as_uri())
    assert trouble == []
    return page


class Tab:
    def each(self, selector, expression):
        """Gives a JavaScript expression's value for each visible `node` that matches."""
        nodes = f"[...document.querySelectorAll({selector!r})].filter(node => node.getClientRects().length)"
        return self.evaluate(f"{nodes}.map(node => {expression})")

    def texts(self, selector):
        return self.each(selector, "node.textContent.trim().replace(/\\s+/g, ' ')")

    def boxes(self, selector):
        return self.each(selector, "node.getBoundingClientRect().toJSON()")

    def rows(self, selector):
        return self.each(f"{selector} tbody tr", "[...node.cells].map(cell => cell.textContent)")

    def printed_pages(self):
        return [page.extract_text(extraction_mode="layout") for page in PdfReader(io.BytesIO(self.pdf())).pages]


class ChromiumTab(Tab):
    def __init__(self, browser, report, folder, size, dark):
        self.page = open_alone(browser, report, folder, size, color_scheme="dark" if dark else "light")

    def close(self):
        self.page.context.close()

    def evaluate(self, expression):
        return self.page.evaluate(expression)

    def click(self, selector):
        self.page.locator(selector).first.click()

    def choose(self, selector, value):
        self.page.select_option(selector, value)

    def press(self, selector, *keys):
        self.page.focus(selector)
        for key in keys:
            self.page.keyboard.press(key)

    def leave_and_come_back(self):
        self.page.goto("about:blank")
        self.page.go_back()

    def download(self, selector):
        with self.page.expect_download() as started:
            self.click(selector)
        return started.value.suggested_filename, started.value.path().read_bytes()

    def pdf(self):
        return self.page.pdf(format="A4")


class FirefoxTab(Tab):
    """Firefox is driven by Marionette, its own protocol, as Playwright needs a patched build."""

    def __init__(self, firefox, report, folder, size, dark):
        self.firefox, self.downloads = firefox, folder / "downloads"
        self.downloads.mkdir(exist_ok=True)
        scheme = {"layout.css.prefers-color-scheme.content-override": 0 if dark else 1}
        firefox.set_prefs(scheme | {"browser.download.folderList": 2, "browser.download.dir": str(self.downloads)})
        firefox.navigate("about:blank")
        bars = firefox.execute_script("return [outerWidth - innerWidth, outerHeight - innerHeight]")
        firefox.set_window_rect(width=size[0] + bars[0], height=size[1] + bars[1])
        firefox.navigate(shutil.copy(report, folder / "sent.html").as_uri())

    def close(self):
        self.firefox.navigate("about:blank")

    def _element(self, selector):
        return self.firefox.find_element("css selector", selector)

    def evaluate(self, expression):
        return self.firefox.execute_script(f"return {expression}", sandbox=None)

    def click(self, selector):
        self._element(selector).click()

    def choose(self, selector, value):
        self.click(f'{selector} option[value="{value}"]')

    def press(self, selector, *keys):
        codes = {"Home": Keys.HOME, "End": Keys.END, "ArrowRight": Keys.ARROW_RIGHT, "ArrowDown": Keys.ARROW_DOWN}
        self._element(selector).send_keys(*map(codes.get, keys))

    def leave_and_come_back(self):
        self.evaluate("addEventListener('unload', () => {})")  # so that the page is loaded anew, and not just thawed
        self.firefox.navigate("about:blank")
        self.firefox.go_back()
        Wait(self.firefox).until(lambda _: self.evaluate("document.readyState") == "complete")

    def download(self, selector):
        def finished():
            files = set(self.downloads.iterdir()) - earlier
            return len(files) == 1 and all(file.suffix != ".part" and file.stat().st_size for file in files) and files

        earlier = set(self.downloads.iterdir())
        self.click(selector)
        (file,) = wait_until(finished, 30)
        return file.name, file.read_bytes()

    def pdf(self):
        return base64.b64decode(self.firefox._send_message("WebDriver:Print", {"page": A4}, key="value"))
