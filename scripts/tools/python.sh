# shellcheck shell=bash
# The test runner, the Python linters, and the readers that tests check our output with.
python3 -m venv .
bin/pip install -q --disable-pip-version-check pytest==8.3.4 pytest-timeout==2.3.1 \
    ruff==0.8.4 mypy==1.14.0 zstandard==0.23.0 pillow==11.0.0 openpyxl==3.1.5
