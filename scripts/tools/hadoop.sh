# shellcheck shell=bash
# Hadoop's jars, for MiniDFSCluster and MiniYARNCluster. The class path is `jars/*`.
# The release is the one whose client Spark 3.5 carries. The miniclusters use the rest.
dependency() {
    echo "<dependency><groupId>$1</groupId><artifactId>$2</artifactId><version>$3</version></dependency>"
}
cat >pom.xml <<POM
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>flockprof</groupId><artifactId>hadoop</artifactId><version>1</version>
  <dependencies>
    $(dependency org.apache.hadoop hadoop-client-api 3.3.4)
    $(dependency org.apache.hadoop hadoop-client-runtime 3.3.4)
    $(dependency org.apache.hadoop hadoop-client-minicluster 3.3.4)
    $(dependency ch.qos.reload4j reload4j 1.2.22)
    $(dependency javax.xml.bind jaxb-api 2.3.1)
    $(dependency junit junit 4.13.2)
    $(dependency org.mockito mockito-core 2.28.2)
  </dependencies>
</project>
POM
mvn --batch-mode --quiet dependency:copy-dependencies -DoutputDirectory=jars
