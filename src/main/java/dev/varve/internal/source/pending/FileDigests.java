package dev.varve.internal.source.pending;

import dev.varve.internal.source.files.DataFile;
import dev.varve.internal.source.files.PathContents;
import dev.varve.internal.source.files.ReadFailures;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.SerializableConfiguration;

/**
 * Digests of every byte of files. The ledger keeps them, so how they are made must never change.
 *
 * <p>Each block gets two CRCs of different polynomials. They give 64 bits, and as processors have
 * instructions for both, they cost little more than the reading.
 */
public record FileDigests(SparkSession spark, Configuration hadoop) {

  private static final long BLOCK_BYTES = 32L << 20;

  /** A cluster's driver reads no more than one block's bytes, in at most this many files. */
  private static final int FEW_FILES = 100;

  private record Block(DataFile file, long start) implements Serializable {

    long size() {
      return Math.min(BLOCK_BYTES, file.size() - start);
    }

    long checksum(Configuration hadoop) {
      Checksum high = new CRC32C();
      Checksum low = new CRC32();
      byte[] bytes = new byte[(int) Math.min(size(), 1 << 16)];
      try (FSDataInputStream in = file.open(hadoop)) {
        in.seek(start);
        for (long left = size(); left > 0; ) {
          int length = in.read(bytes, 0, (int) Math.min(left, bytes.length));
          if (length < 0) {
            throw DataFile.changed(file.path());
          }
          high.update(bytes, 0, length);
          low.update(bytes, 0, length);
          left -= length;
        }
      } catch (IOException e) {
        throw ReadFailures.unreadable(file.path(), e);
      }
      return (high.getValue() << 32) | low.getValue();
    }
  }

  /** One digest for each of the contents. The names of a folder's parts make no difference. */
  public List<String> of(List<PathContents> all) {
    List<Block> blocks = blocks(all);
    boolean few =
        blocks.size() <= FEW_FILES && blocks.stream().mapToLong(Block::size).sum() <= BLOCK_BYTES;
    return few || spark.sparkContext().isLocal()
        ? combine(all, blocks.parallelStream().map(it -> it.checksum(hadoop)).toList())
        : onExecutors(all);
  }

  public List<String> onExecutors(List<PathContents> all) {
    List<Block> blocks = blocks(all);
    SerializableConfiguration settings = new SerializableConfiguration(hadoop);
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    // The blocks travel in the closure, since Kryo cannot serialise records.
    List<Integer> positions = new ArrayList<>(IntStream.range(0, blocks.size()).boxed().toList());
    return combine(
        all,
        context
            .parallelize(positions, Math.min(blocks.size(), 4 * context.defaultParallelism()))
            .map(position -> blocks.get(position).checksum(settings.value()))
            .collect());
  }

  private static List<Block> blocks(List<PathContents> all) {
    return all.stream().flatMap(it -> it.files().stream()).flatMap(FileDigests::blocks).toList();
  }

  private static Stream<Block> blocks(DataFile file) {
    return Stream.iterate(0L, start -> start < file.size(), start -> start + BLOCK_BYTES)
        .map(start -> new Block(file, start));
  }

  private static List<String> combine(List<PathContents> all, List<Long> checksums) {
    Iterator<Long> next = checksums.iterator();
    List<String> digests = new ArrayList<>();
    for (PathContents contents : all) {
      List<String> lines = new ArrayList<>();
      for (DataFile file : contents.files()) {
        StringBuilder line = new StringBuilder().append(file.size());
        blocks(file).forEach(block -> line.append(' ').append(next.next()));
        file.partition().forEach((name, value) -> line.append('/').append(name + "=" + value));
        if (file.size() > 0) {
          lines.add(line.toString());
        }
      }
      digests.add(PathContents.digest(lines.stream()));
    }
    return digests;
  }
}
