# shellcheck shell=bash
# Playwright's Python package, which drives the system's Chromium. Add this folder to sys.path.
python3 -m venv installer
installer/bin/pip install -q --disable-pip-version-check --no-compile --target . playwright==1.49.1
rm -r installer
