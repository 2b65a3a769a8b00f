# shellcheck shell=bash
# An S3 server that checks signatures. The program is env/bin/weed. Needs micromamba.
micromamba create --quiet --yes --prefix "$PWD/env" --channel conda-forge seaweedfs=4.18
