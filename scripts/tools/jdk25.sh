# shellcheck shell=bash
# OpenJDK 25 from conda-forge. `home` is JAVA_HOME.
"$SCRIPTS/conda-jdk" 25
