# shellcheck shell=bash
# YARN's resource manager needs these besides Hadoop's jars. The class path is this folder's jars.
for artifact in bcprov-jdk15on bcpkix-jdk15on; do
    mvn --quiet --batch-mode dependency:copy -DoutputDirectory=. \
        "-Dartifact=org.bouncycastle:$artifact:1.60"
done
