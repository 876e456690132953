"""Where Chromium, Chrome or Edge is installed. Run as a module, it fails if none is."""

import os
import shutil
import sys

PLACES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"%ProgramFiles%\Google\Chrome\Application\chrome.exe",
    r"%ProgramFiles(x86)%\Microsoft\Edge\Application\msedge.exe",
)
INSTALLED = next(filter(None, (shutil.which(os.path.expandvars(each)) for each in PLACES)), None)

if __name__ == "__main__":
    sys.exit(INSTALLED is None)
