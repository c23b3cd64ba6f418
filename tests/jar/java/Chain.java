package org.example;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat;
import org.apache.hadoop.mapreduce.lib.map.InverseMapper;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** A Tool of two jobs, with its output first. It needs a library, and does not wait for its last job. */
public class Chain extends Configured implements Tool {
  public static class Marks extends Mapper<LongWritable, Text, Text, Text> {
    static int lines; // of this task

    @Override
    public void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      String mark = Files.readString(Paths.get("mark.txt")) + context.getConfiguration().get("tool.setting");
      context.write(new Text(Library.shout(line.toString())), new Text(mark + ++lines));
    }
  }

  @Override
  public int run(String[] args) throws Exception {
    System.out.println(Library.shout("the mark is ") + Files.readString(Paths.get("mark.txt")));
    Path between = new Path(args[0] + "-tmp");
    Job first = Job.getInstance(getConf(), "first");
    first.setMapperClass(Marks.class);
    first.setNumReduceTasks(0);
    FileInputFormat.setInputPaths(first, args[1] + "," + args[2]);
    FileOutputFormat.setOutputPath(first, between);
    if (!first.waitForCompletion(false)) {
      return 1;
    }
    Job second = Job.getInstance(getConf(), "second");
    second.setInputFormatClass(KeyValueTextInputFormat.class);
    second.setMapperClass(InverseMapper.class);
    second.setOutputKeyClass(Text.class);
    second.setNumReduceTasks(0);
    FileInputFormat.addInputPath(second, between);
    FileOutputFormat.setOutputPath(second, new Path(args[0]));
    second.submit();
    return 0;
  }

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new Chain(), args));
  }
}
