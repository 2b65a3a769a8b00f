# shellcheck shell=bash
# OpenJDK 11 from conda-forge. `home` is JAVA_HOME.
"$SCRIPTS/conda-jdk" 11
