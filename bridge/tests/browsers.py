"""Chromium and Firefox behind the same few calls. Both prefer the dark scheme.

Playwright cannot drive a stock Firefox, so that one goes through Mozilla's Marionette.
"""

import base64
import shutil
import time
from contextlib import contextmanager

import pytest
from marionette_driver import By
from marionette_driver.marionette import Marionette
from playwright.sync_api import sync_playwright


def until(condition):
    """Returns the condition's first true value."""
    for _ in range(600):
        if value := condition():
            return value
        time.sleep(0.05)
    pytest.fail("the browser did not get there")


class Chromium:
    def __init__(self, page):
        self._page = page
        self.open, self.reload, self.click = page.goto, page.reload, page.click
        self.evaluate, self.print = page.evaluate, page.pdf

    def select(self, selector, value):
        self._page.select_option(selector, value=value)

    def press_end(self, selector):
        self._page.press(selector, "End")

    def save(self, selector):
        with self._page.expect_download() as download:
            self._page.click(selector)
        return download.value.path().read_text()


class Firefox:
    def __init__(self, driver, downloads):
        self._driver, self._downloads = driver, downloads
        self.open, self.reload = driver.navigate, driver.refresh

    def _find(self, selector):
        return self._driver.find_element(By.CSS_SELECTOR, selector)

    def click(self, selector):
        self._find(selector).click()

    def evaluate(self, expression):
        return self._driver.execute_script(f"return {expression}", sandbox=None)

    def print(self):
        # The client library has no method for this command of WebDriver.
        return base64.b64decode(self._driver._send_message("WebDriver:Print", {}, key="value"))

    def select(self, selector, value):
        self.click(f'{selector} option[value="{value}"]')

    def press_end(self, selector):
        self._find(selector).send_keys("\ue010")

    def save(self, selector):
        self.click(selector)
        file = until(lambda: next(self._whole_downloads(), None))
        text = file.read_text()
        file.unlink()
        return text

    def _whole_downloads(self):
        """Firefox makes an empty file first, and renames a .part file over it."""
        files = self._downloads.iterdir()
        return (file for file in files if file.suffix != ".part" and file.stat().st_size)


@contextmanager
def chromium(path):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
        yield Chromium(browser.new_page(offline=True, color_scheme="dark"))
        browser.close()


@contextmanager
def firefox(folder):
    path = shutil.which("firefox-esr") or pytest.skip("needs firefox-esr on the PATH")
    downloads = folder / "downloads"
    downloads.mkdir()
    prefs = {
        "browser.download.dir": str(downloads),
        "browser.download.folderList": 2,
        "browser.download.alwaysOpenPanel": False,
        "browser.download.viewableInternally.enabledTypes": "",
        "layout.css.prefers-color-scheme.content-override": 0,
    }
    log = str(folder / "gecko.log")
    driver = Marionette(bin=path, port=0, headless=True, prefs=prefs, gecko_log=log)
    try:
        driver.start_session()
        yield Firefox(driver, downloads)
    finally:
        driver.cleanup()
