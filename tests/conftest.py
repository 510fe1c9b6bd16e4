import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from chat_server import ChatServer
from silicon_audit.calling import caller

settings.register_profile("quick", max_examples=150, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

# The Hub's client fails on a slow connection if its timeout is longer than the system can wait, about 24 days.
os.environ["HF_HUB_ETAG_TIMEOUT"] = str(min(int(os.environ.get("HF_HUB_ETAG_TIMEOUT", "10")), 3600))

ROOT = Path(__file__).parents[1]
OUTSIDE_DATA = Path(os.environ.get("SILICON_AUDIT_DATA") or ROOT.parent / "shared" / "data")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test has its own folder, store and cache, and no key."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.endswith("_API_KEY") or name.startswith("SILICON_AUDIT"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SILICON_AUDIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(caller, "RETRY_PAUSE", 0.01)


@pytest.fixture
def outside():
    """The path of some outside data, or a skip where it is absent."""

    def find(name):
        if not (OUTSIDE_DATA / name).exists():
            pytest.skip(f"needs the outside data '{name}'; set SILICON_AUDIT_DATA to a folder that holds it")
        return OUTSIDE_DATA / name

    return find


def as_options(values):
    return [str(part) for pair in values.items() for part in ("-p", *pair)]


@pytest.fixture
def server():
    with ChatServer() as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    from selenium import webdriver

    firefox, driver = shutil.which("firefox"), shutil.which("geckodriver")
    if not (firefox and driver):
        assert not os.environ.get("CONDA_PREFIX"), "`make test` should have installed Firefox"
        pytest.skip("needs Firefox and geckodriver, which `make test` installs with conda")
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.enable_bidi = True  # which alone can make a window as narrow as a phone
    options.binary_location = os.path.realpath(firefox)
    options.set_preference("network.dns.disabled", True)  # the page must work offline
    libraries = {"LD_LIBRARY_PATH": str(Path(firefox).parents[1] / "lib")}  # the environment's GTK
    with webdriver.Firefox(options, webdriver.FirefoxService(driver, env=os.environ | libraries)) as running:
        yield running
