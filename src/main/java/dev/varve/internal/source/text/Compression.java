package dev.varve.internal.source.text;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.varve.internal.source.files.DataFile;
import dev.varve.internal.text.ColumnNames;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.snappy.SnappyDecompressor;
import io.airlift.compress.snappy.SnappyFramedInputStream;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/**
 * Unpacks a text file to its very end, or fails. Hadoop's own codecs serve only where they do that:
 * some take a file that is cut short for a whole one, and zstd needs a native library.
 */
public interface Compression {

  /** The widest window that {@code zstd --long} writes, as a power of two. */
  int ZSTD_WINDOW = 31;

  InputStream open(InputStream packed) throws IOException;

  /** By the file's ending, in any letter case. None for a plain file. */
  static Optional<Compression> of(DataFile file, Configuration hadoop) {
    return switch (ending(file)) {
      case "bz2" ->
          Optional.of(in -> new BZip2CompressorInputStream(new BufferedInputStream(in), true));
      case "zst" -> Optional.of(in -> new ZstdInputStreamNoFinalizer(in).setLongMax(ZSTD_WINDOW));
      case "lz4" -> Optional.of(in -> lz4(new BufferedInputStream(in)));
      case "snappy" -> Optional.of(in -> snappy(new BufferedInputStream(in)));
      default ->
          Optional.ofNullable(
                  new CompressionCodecFactory(hadoop)
                      .getCodec(new Path(ColumnNames.fold(file.path()))))
              .map(codec -> codec::createInputStream);
    };
  }

  /** Whether the file has no bytes, though its compression takes some even for an empty text. */
  static boolean isCutToNothing(DataFile file) {
    return file.size() == 0 && ending(file).matches("gz|bz2|deflate|zst");
  }

  /** One ending stands for the frames of the command-line tool and for Hadoop's blocks. */
  private static InputStream lz4(BufferedInputStream in) throws IOException {
    return startsWith(in, "04224d18")
        ? new FramedLZ4CompressorInputStream(in, true)
        : new HadoopBlocks(in, new Lz4Decompressor());
  }

  private static InputStream snappy(BufferedInputStream in) throws IOException {
    return startsWith(in, "ff060000")
        ? new SnappyFramedInputStream(in)
        : new HadoopBlocks(in, new SnappyDecompressor());
  }

  private static boolean startsWith(BufferedInputStream in, String hex) throws IOException {
    byte[] magic = HexFormat.of().parseHex(hex);
    in.mark(magic.length);
    boolean found = Arrays.equals(in.readNBytes(magic.length), magic);
    in.reset();
    return found;
  }

  private static String ending(DataFile file) {
    return ColumnNames.fold(StringUtils.substringAfterLast(file.path(), "."));
  }
}
