package dev.varve.internal.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.internal.table.Commit;
import dev.varve.internal.table.DeltaStore;
import dev.varve.internal.table.WriteLock;
import dev.varve.model.RefusedException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * Keeps an entry short enough to be a commit's metadata. Delta reads its log with Spark's JSON
 * reader, and so cannot open a table once one string in it is beyond that reader's limit.
 */
final class EntryCompression {

  /** The only field, beside the format, of a packed entry: its JSON, in gzip and Base64. */
  static final String FIELD = "packed";

  private static final int LONGEST_PLAIN = 1_000_000;
  private static final int LONGEST_READABLE = 20_000_000;

  private EntryCompression() {}

  static String metadata(String json) {
    if (json.length() <= LONGEST_PLAIN) {
      return json;
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(json.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    String packed =
        "%s%s,\"%s\":\"%s\"}"
            .formatted(
                LedgerEntry.PREFIX,
                LedgerEntry.FORMAT,
                FIELD,
                Base64.getEncoder().encodeToString(bytes.toByteArray()));
    if (packed.length() > LONGEST_READABLE) {
      throw new RefusedException(
          "This load has more inputs than one commit can record. Move the newer files aside, and bring them back once the others are loaded.");
    }
    return packed;
  }

  static String unpack(String packed) {
    byte[] bytes = Base64.getDecoder().decode(packed);
    try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Packs in place an entry that format 1 wrote beyond the limit. Such a commit is among the last,
   * since nobody has been able to read the table after it.
   */
  static void mend(DeltaStore table, Optional<Commit> newest) {
    for (Optional<Commit> commit = newest;
        commit.isPresent() && isUnreadable(commit.get());
        commit = table.log().commit(commit.get().version() - 1)) {

      long version = commit.get().version();
      String packed = metadata(String.valueOf(commit.get().metadata()));
      try (WriteLock unused = WriteLock.acquire(table)) {
        table.log().replaceMetadata(table.spark(), version, packed);
      }
    }
  }

  private static boolean isUnreadable(Commit commit) {
    String metadata = commit.metadata();
    return metadata != null
        && metadata.startsWith(LedgerEntry.PREFIX)
        && metadata.length() > LONGEST_READABLE;
  }
}
