import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;

/** A driver that starts no job. Its third argument says what it does instead. */
public class Faulty {
  public static void main(String[] args) throws Exception {
    Configuration conf = new Configuration();
    switch (args[2]) {
      case "library" -> System.out.println(org.example.Library.shout("x"));
      case "usage" -> {
        System.err.println("Usage: faulty <in> <out>");
        System.exit(2);
      }
      case "copy" -> {
        FileSystem hdfs = FileSystem.get(conf);
        FileUtil.copy(hdfs, new Path(args[0]), hdfs, new Path(args[1]), false, conf);
      }
      default -> FileSystem.get(conf).mkdirs(new Path(args[1] + "-1"));
    }
  }
}
