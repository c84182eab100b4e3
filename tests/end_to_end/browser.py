"""Drives the console in headless Chromium, finding things by the names that a user sees or hears."""

import os
import shutil
import tempfile
from pathlib import Path

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service as Driver
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By

from program import ProgramTest, Service, eventually

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--no-proxy-server",
         "--window-size=1440,1000"]

# In the open dialog, if there is one.
FIND_CONTROL = """
    const name = (element) => (element.getAttribute('aria-label') ??
        (element.labels?.[0] ?? element).innerText.trim().split('\\n')[0]).trim();
    return [...(document.querySelector('dialog[open]') ?? document).querySelectorAll(
        'a, button, input, select, summary, textarea')].find(
        (element) => element.checkVisibility() && name(element) === arguments[0]) ?? null;"""


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    if not found:
        raise AssertionError(f"{names[0]} is not on PATH; scripts/install test installs it")
    return found


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = program("chromium", "chromium-browser")
        # Chromium does not start as root with its sandbox.
        for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        self.driver = webdriver.Chrome(service=Driver(program("chromedriver")), options=options)

    def close(self):
        self.driver.quit()

    def open(self, service, page=""):
        self.driver.get(f"http://{service.http}/#/{page}")

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return eventually(lambda: self.all(selector))[0]

    def text(self):
        return self.run("return document.body.innerText")

    def see(self, *texts):
        try:
            eventually(lambda: all(text in self.text() for text in texts))
        except AssertionError:
            raise AssertionError(f"{texts} never appeared in: {self.text()}") from None

    def has(self, name):
        return self.run(FIND_CONTROL, name)

    def control(self, name):
        return eventually(lambda: self.has(name))

    def click(self, name):
        def attempt():
            try:
                return self.control(name).click() or True
            except StaleElementReferenceException:
                return False
        eventually(attempt)

    def fill(self, name, text):
        control = self.control(name)
        control.clear()
        control.send_keys(text)

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def mouse(self, element, *places, drag=False):
        """Clicks at each place, from 0 to 1 across the element, or drags along them."""
        box = self.run("return arguments[0].getBoundingClientRect()", element)
        chain = ActionChains(self.driver, duration=0)
        for i, (x, y) in enumerate(places):
            chain.w3c_actions.pointer_action.move_to_location(
                round(box["left"] + x * box["width"]), round(box["top"] + y * box["height"]))
            if not drag:
                chain.click()
            elif i == 0:
                chain.click_and_hold()
        (chain.release() if drag else chain).perform()

    def download(self, name, folder):
        """Clicks, and returns the file that comes of it."""
        target = Path(tempfile.mkdtemp(dir=folder))
        self.driver.execute_cdp_cmd("Browser.setDownloadBehavior",
                                    {"behavior": "allow", "downloadPath": str(target)})
        self.click(name)
        return eventually(lambda: [file for file in target.glob("[!.]*") if file.suffix != ".crdownload"])[0]

    def errors(self):
        """Exceptions and breaches of the content policy since the last call. A refused call is neither."""
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["source"] != "network"]

    def unnamed_controls(self):
        """By Chromium's own tree of accessible names."""
        roles = "button link textbox searchbox combobox slider checkbox spinbutton tab".split()
        nodes = self.driver.execute_cdp_cmd("Accessibility.getFullAXTree", {})["nodes"]
        return [node for node in nodes
                if node.get("role", {}).get("value") in roles and not node.get("name", {}).get("value")]


class BrowserTest(ProgramTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        self.assertEqual(self.browser.unnamed_controls(), [])
        self.browser.driver.get("about:blank")
        self.assertEqual(self.browser.errors(), [])

    def serve(self, *flags):
        self.service = Service(self, "--media-root", ".", "--no-shedding", *flags)
