# shellcheck shell=bash
# OpenJDK 17 from conda-forge. `home` is JAVA_HOME.
"$SCRIPTS/conda-jdk" 17
