package dev.varve.internal.source.text;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.varve.internal.source.files.DataFile;
import dev.varve.internal.text.ColumnNames;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.snappy.SnappyDecompressor;
import io.airlift.compress.snappy.SnappyFramedInputStream;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.jspecify.annotations.Nullable;

/**
 * Unpacks a text file to its very end, or fails. Hadoop's own codecs serve only where they do that:
 * some take a file that is cut short for a whole one, and zstd needs a native library.
 */
public final class Compression {

  /** The widest window that {@code zstd --long} writes, as a power of two. */
  private static final int ZSTD_WINDOW = 31;

  private Compression() {}

  /** Whether the file has no bytes, though its compression takes some even for an empty text. */
  public static boolean isCutToNothing(DataFile file) {
    return file.size() == 0 && ending(file).matches("gz|bz2|deflate|zst");
  }

  /** Hadoop's codec for the file's ending, in any letter case. A plain file has none. */
  static @Nullable CompressionCodec codec(DataFile file, Configuration hadoop) {
    return new CompressionCodecFactory(hadoop).getCodec(new Path(ColumnNames.fold(file.path())));
  }

  static InputStream unpacked(DataFile file, InputStream bytes, Configuration hadoop)
      throws IOException {
    CompressionCodec codec = codec(file, hadoop);
    if (codec == null) {
      return bytes;
    }
    if (isCutToNothing(file)) {
      throw new EOFException("it has no bytes, unlike a compressed empty file");
    }
    InputStream in = new BufferedInputStream(bytes);
    in.mark(Integer.BYTES);
    String magic = HexFormat.of().formatHex(in.readNBytes(Integer.BYTES));
    in.reset();
    return switch (ending(file)) {
      case "bz2" -> new BZip2CompressorInputStream(in, true);
      case "zst" -> new ZstdInputStreamNoFinalizer(in).setLongMax(ZSTD_WINDOW);
      // These two endings stand for the frames of a command-line tool, and for Hadoop's blocks.
      case "lz4" ->
          magic.equals("04224d18")
              ? new FramedLZ4CompressorInputStream(in, true)
              : new HadoopBlocks(in, new Lz4Decompressor());
      case "snappy" ->
          magic.equals("ff060000")
              ? new SnappyFramedInputStream(in)
              : new HadoopBlocks(in, new SnappyDecompressor());
      default -> codec.createInputStream(in);
    };
  }

  private static String ending(DataFile file) {
    return ColumnNames.fold(StringUtils.substringAfterLast(file.path(), "."));
  }
}
