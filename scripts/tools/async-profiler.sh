# shellcheck shell=bash
# async-profiler, the peer of the JVM agent, from its makers' Maven artifact.
mvn --quiet --batch-mode dependency:copy -DoutputDirectory=. -Dmdep.stripVersion=true \
    -Dartifact=tools.profiler:async-profiler:4.5
jar xf async-profiler.jar
case $(uname -m) in
aarch64) ln -s linux-arm64/libasyncProfiler.so . ;;
*) ln -s linux-x64/libasyncProfiler.so . ;;
esac
