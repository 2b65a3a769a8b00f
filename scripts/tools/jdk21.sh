# shellcheck shell=bash
# OpenJDK 21 from conda-forge. `home` is JAVA_HOME.
"$SCRIPTS/conda-jdk" 21
