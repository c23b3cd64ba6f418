import java.io.IOException;
import java.util.StringTokenizer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;

/** A word count with a plain main, as in tutorials. Some words make its mapper do other things. */
public class Count {
  public static class Words extends Mapper<Object, Text, Text, IntWritable> {
    private static final IntWritable ONE = new IntWritable(1);

    @Override
    public void map(Object offset, Text line, Context context) throws IOException, InterruptedException {
      for (StringTokenizer words = new StringTokenizer(line.toString()); words.hasMoreTokens(); ) {
        context.write(new Text(meaning(words.nextToken(), context)), ONE);
      }
    }

    private String meaning(String word, Context context) throws InterruptedException {
      switch (word) {
        case "FILE":
          Path path = ((FileSplit) context.getInputSplit()).getPath();
          System.out.println("looked at its name");
          context.getCounter("Mine", "names").increment(1);
          return path.getParent().getName() + "/" + path.getName();
        case "SETTING":
          return context.getConfiguration().get("seen.in.main");
        case "FAIL":
          return "" + Integer.parseInt(word);
        case "WAIT":
          context.setStatus("at the gate");
          Thread.sleep(600_000);
          return word;
        default:
          return word;
      }
    }
  }

  public static void main(String[] args) throws Exception {
    Configuration conf = new Configuration();
    conf.set("seen.in.main", conf.get("my.setting", "unset"));
    Job job = Job.getInstance(conf, "count");
    job.setJarByClass(Count.class);
    job.setMapperClass(Words.class);
    job.setReducerClass(IntSumReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
    FileInputFormat.addInputPath(job, new Path(args[0]));
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    job.waitForCompletion(true); // and exits with 0, whatever became of it
  }
}
