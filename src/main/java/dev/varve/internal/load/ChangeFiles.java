package dev.varve.internal.load;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.types.DataTypes.IntegerType;

import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.source.JobSources;
import dev.varve.internal.spark.ScopedConf;
import dev.varve.model.Input;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;

/** Looks into change files ahead of their load, however many they are. */
public record ChangeFiles(SparkSession spark, JobSources sources, Shape stored) {

  /** The most change files that one load takes, unless they cannot be parted. */
  public static final String GROUP_FILES = "spark.varve.backfill.changeFiles";

  /** Int: the position of a row's file among those looked into. */
  static final String POSITION = "position";

  private static final long DEFAULT_GROUP_FILES = 2_000;

  static int most(SparkSession spark) {
    return Math.toIntExact(Math.max(1, ScopedConf.number(spark, GROUP_FILES, DEFAULT_GROUP_FILES)));
  }

  /** Hands on the files' observations, some files at a time, with the column {@link #POSITION}. */
  void read(List<Input> files, BiConsumer<Dataset<Row>, Shape> reader) {
    int most = most(spark);
    for (int from = 0; from < files.size(); from += most) {
      List<Input> some = files.subList(from, Math.min(files.size(), from + most));
      try (SourceBatch read = sources.read(some, stored)) {
        reader.accept(read.rows().withColumn(POSITION, position(some, from)), read.shape());
      }
    }
  }

  private static Column position(List<Input> files, int first) {
    Map<String, Integer> positions = new HashMap<>();
    for (int i = 0; i < files.size(); i++) {
      positions.put(bare(files.get(i).name()), first + i);
    }
    UDF1<String, Integer> find = file -> Objects.requireNonNull(positions.get(bare(file)), file);
    return udf(find, IntegerType).apply(col(SourceBatch.FILE));
  }

  /** Spark's readers spell the scheme and host in their own way. */
  private static String bare(String path) {
    return new Path(path).toUri().getPath();
  }
}
