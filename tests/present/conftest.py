import os
import shutil

import pytest
from marionette_driver.marionette import Marionette

from present.browsers import LAPTOP, ChromiumTab, FirefoxTab

NO_FIREFOX = "these tests need Firefox: `sudo apt-get install firefox-esr`, or set DICESWEEP_FIREFOX to its path"
_SETTINGS = {
    "network.dns.disabled": True,  # so it can reach no host by name
    "browser.download.alwaysOpenPanel": False,
    "browser.download.viewableInternally.enabledTypes": "",  # else a saved SVG opens in a tab
    "dom.ipc.processPrelaunch.enabled": False,
}


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    names = filter(None, [os.environ.get("DICESWEEP_FIREFOX"), "firefox-esr", "firefox"])
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        (pytest.fail if os.environ.get("DICESWEEP_NEED_BROWSER") else pytest.skip)(NO_FIREFOX)
    home = tmp_path_factory.mktemp("firefox")
    options = {"app": "fxdesktop", "prefs": _SETTINGS, "workspace": str(home), "gecko_log": str(home / "log")}
    client = Marionette(bin=path, port=0, headless=True, **options)
    client.start_session()
    yield client
    client.quit(in_app=True)
    client.cleanup()


@pytest.fixture(params=["chromium", "firefox"])
def opened(request, tmp_path):
    """Opens a report in each browser in turn."""
    kind, fixture = (ChromiumTab, "browser") if request.param == "chromium" else (FirefoxTab, "firefox")
    browser, tabs = request.getfixturevalue(fixture), []

    def open_tab(report, size=LAPTOP, dark=False):
        tabs.append(kind(browser, report, tmp_path, size, dark))
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.close()
