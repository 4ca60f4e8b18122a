package dev.varve.internal.source.text;

import io.airlift.compress.Decompressor;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/**
 * Reads snappy or lz4 as Hadoop and Spark write them, and fails inside a block that is cut short. A
 * block is its unpacked length and then chunks, each with its packed length in front. Nothing marks
 * the last block, so a cut exactly between two cannot be seen.
 */
final class HadoopBlocks extends InputStream {

  /** Neither codec packs better, which bounds the memory that a damaged length can claim. */
  private static final long BEST_RATIO = 255;

  private final InputStream packed;
  private final Decompressor codec;
  private InputStream chunk = nullInputStream();
  private int leftInBlock;

  HadoopBlocks(InputStream packed, Decompressor codec) {
    this.packed = packed;
    this.codec = codec;
  }

  @Override
  public int read() throws IOException {
    return hasMore() ? chunk.read() : -1;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    return length == 0 ? 0 : hasMore() ? chunk.read(into, offset, length) : -1;
  }

  @Override
  public void close() throws IOException {
    packed.close();
  }

  private boolean hasMore() throws IOException {
    while (chunk.available() == 0) {
      if (leftInBlock > 0) {
        unpackChunk();
      } else {
        byte[] start = packed.readNBytes(Integer.BYTES);
        if (start.length == 0) {
          return false;
        }
        leftInBlock = length(start);
      }
    }
    return true;
  }

  private void unpackChunk() throws IOException {
    int size = length(packed.readNBytes(Integer.BYTES));
    byte[] bytes = whole(packed.readNBytes(size), size);
    byte[] text = new byte[(int) Math.min(leftInBlock, size * BEST_RATIO)];
    int length = codec.decompress(bytes, 0, size, text, 0, text.length);
    if (length <= 0) {
      throw new IOException("a compressed block is damaged");
    }
    leftInBlock -= length;
    chunk = new ByteArrayInputStream(text, 0, length);
  }

  private static int length(byte[] bytes) throws IOException {
    int length = ByteBuffer.wrap(whole(bytes, Integer.BYTES)).getInt();
    if (length < 0) {
      throw new IOException("a compressed block has no valid length");
    }
    return length;
  }

  private static byte[] whole(byte[] bytes, int expected) throws EOFException {
    if (bytes.length < expected) {
      throw new EOFException("it ends inside a compressed block");
    }
    return bytes;
  }
}
