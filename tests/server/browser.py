"""Headless Chromium and Firefox."""

import os
import shutil
from contextlib import contextmanager

from selenium import webdriver
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from tests.server.service import wait_until

_NAMES = [os.environ.get("BIDAF_BROWSER", "chromium"), "chromium-browser", "google-chrome"]
BROWSER = next(filter(None, map(shutil.which, _NAMES)), None)
DRIVER = shutil.which("chromedriver")
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
GECKODRIVER = shutil.which("geckodriver")

_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
]


class Page:
    def __init__(self, driver):
        self.driver = driver

    def open(self, url, width=900, height=700, theme="light"):
        self.driver.get("about:blank")  # so that an address with a fragment is loaded afresh
        if self.driver.name == "firefox":
            self.driver.set_window_size(width, height)
        else:
            size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 500}
            self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
            self.set_theme(theme)
            self.driver.get_log("browser")  # which empties it
        self.driver.get(url)

    def set_theme(self, theme):
        features = [{"name": "prefers-color-scheme", "value": theme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def one(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        """As they are drawn, and all at one moment."""
        return self.run("return [...document.querySelectorAll(arguments[0])].map(one => one.innerText)", selector)

    def shown(self, selector):
        """An element, once it is displayed."""
        # In one script, since the page may replace an element between two calls.
        is_shown = "return [...document.querySelectorAll(arguments[0])].some(one => one.checkVisibility())"
        wait_until(lambda: self.run(is_shown, selector))
        return self.one(selector)

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def paste(self, selector, text):
        self.run("arguments[0].value = arguments[1]", self.one(selector), text)

    def ask(self, question, text=None):
        if text is not None:
            self.paste("#text", text)
        self.paste("#question", question)
        self.one("#question").send_keys(Keys.ENTER)

    def status(self, state):
        """The status line, once it is in this state."""
        wait_until(lambda: self.all(f"#status[data-state={state}]"))
        return self.one("#status").text


@contextmanager
def open_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = BROWSER
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # for whom Chromium will not start its sandbox
    # No name resolves, so the browser can reach nothing but the service.
    for flag in [*_FLAGS, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"] + ["--no-sandbox"] * is_root:
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as driver:
        yield Page(driver)


@contextmanager
def open_firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = FIREFOX
    options.add_argument("--headless")
    # No name resolves here either.
    for name, value in {"network.dns.disabled": True, "network.proxy.type": 0}.items():
        options.set_preference(name, value)
    with webdriver.Firefox(options, webdriver.FirefoxService(GECKODRIVER)) as driver:
        yield Page(driver)
