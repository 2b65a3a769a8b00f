# shellcheck shell=bash
# OpenJDK 8 from conda-forge. `home` is JAVA_HOME.
"$SCRIPTS/conda-jdk" 8
