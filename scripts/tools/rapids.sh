# shellcheck shell=bash
# The RAPIDS profiling tool, as tools.jar, from NVIDIA's own Python package of it.
python3 -m venv env
env/bin/pip install -q --disable-pip-version-check --no-deps --no-compile \
    spark-rapids-user-tools==25.2.3
cp env/lib/python3*/site-packages/spark_rapids_pytools/resources/tools-resources/*.jar tools.jar
