// An inverted index: each word, with the places of the lines that hold it as work@offset.
//
//     javac --release 17 -cp "$(hadoop classpath)" InvertedIndex.java && jar cf index.jar *.class
//     mrctl run --jar index.jar --class InvertedIndex --input works/

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

public class InvertedIndex {
  public static class WordMapper extends Mapper<LongWritable, Text, Text, Text> {
    private static final Pattern WORD = Pattern.compile("[A-Za-z]+");
    private final Text word = new Text();
    private final Text place = new Text();
    private String work;

    @Override
    protected void setup(Context context) {
      work = ((FileSplit) context.getInputSplit()).getPath().getName();
    }

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      place.set(work + "@" + offset.get());
      for (Matcher found = WORD.matcher(line.toString()); found.find(); ) {
        word.set(found.group().toLowerCase(Locale.ROOT));
        context.write(word, place);
      }
    }
  }

  public static class PlacesReducer extends Reducer<Text, Text, Text, Text> {
    @Override
    protected void reduce(Text word, Iterable<Text> places, Context context)
        throws IOException, InterruptedException {
      List<String> sorted = new ArrayList<>();
      for (Text place : places) {
        sorted.add(place.toString());
      }
      Collections.sort(sorted); // Hadoop hands them over in any order
      context.write(word, new Text(String.join(",", sorted)));
    }
  }

  public static void main(String[] args) throws Exception {
    Job job = Job.getInstance(new Configuration(), "inverted index");
    job.setJarByClass(InvertedIndex.class);
    job.setMapperClass(WordMapper.class);
    job.setReducerClass(PlacesReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(Text.class);
    FileInputFormat.addInputPath(job, new Path(args[0]));
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    System.exit(job.waitForCompletion(true) ? 0 : 1);
  }
}
