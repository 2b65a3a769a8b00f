import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;
import org.apache.hadoop.hdfs.MiniDFSNNTopology.NNConf;
import org.apache.hadoop.hdfs.MiniDFSNNTopology.NSConf;

/** Usage: Hdfs.java FOLDER SITE. Serves a copy of FOLDER, and writes the settings to SITE. */
public class Hdfs {
    public static void main(String[] arguments) throws Exception {
        Configuration settings = new Configuration();
        NSConf service = new NSConf("cluster")
                .addNN(new NNConf("nn1").setIpcPort(8021).setHttpPort(9871))
                .addNN(new NNConf("nn2").setIpcPort(8022).setHttpPort(9872));
        MiniDFSCluster cluster = new MiniDFSCluster.Builder(settings)
                .nnTopology(new MiniDFSNNTopology().addNameservice(service)).build();
        cluster.transitionToActive(1);

        FileSystem files = cluster.getFileSystem(1);
        files.copyFromLocalFile(new Path(arguments[0]), new Path("/"));
        files.mkdirs(new Path("/closed"), new FsPermission("700"));

        settings.set("fs.defaultFS", "hdfs://cluster");
        try (OutputStream site = Files.newOutputStream(Paths.get("site.tmp"))) {
            settings.writeXml(site);
        }
        Files.move(Paths.get("site.tmp"), Paths.get(arguments[1]));
        Thread.sleep(Long.MAX_VALUE);
    }
}
