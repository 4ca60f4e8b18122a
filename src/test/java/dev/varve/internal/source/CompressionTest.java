package dev.varve.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.ZstdOutputStream;
import dev.varve.internal.source.Folder.Read;
import dev.varve.internal.source.files.DataFile;
import dev.varve.internal.source.text.FileSplit;
import dev.varve.internal.source.text.Lines;
import dev.varve.internal.source.text.Lines.TextLine;
import dev.varve.model.RefusedException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import net.jpountz.lz4.LZ4FrameOutputStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.xerial.snappy.SnappyFramedOutputStream;

/** A compressed file is read whole, or refused. */
class CompressionTest {

  private static final Configuration HADOOP = new Configuration();

  private static final List<String> KINDS =
      List.of(
          "a.gz",
          "a.bz2",
          "a.deflate",
          "a.zst",
          "a.snappy",
          "a.lz4",
          "framed.snappy",
          "framed.lz4");

  private final Folder folder = new Folder();

  @Test
  void everyKindLoadsInAnyLetterCaseAndAlsoJoinedToAnother() throws IOException {
    int day = 10;
    for (String kind : KINDS) {
      String ending = kind.substring(kind.indexOf('.')).toUpperCase(Locale.ROOT);
      byte[] joined = ArrayUtils.addAll(pack(kind, "id,name\n1,a\n"), pack(kind, "2,b\n"));
      folder.file("2024-01-" + day++ + "/a.csv" + ending, joined);
    }
    folder.file("2024-01-" + day + "/a.json.zst", pack("a.zst", "{\"id\": 3, \"name\": \"c\"}"));

    Read read = folder.read("snapshots: {path: '{date}'}");

    for (int i = 0; i < KINDS.size(); i++) {
      assertThat(read.good(i)).as(KINDS.get(i)).containsExactly("1: a", "2: b");
    }
    assertThat(read.good(KINDS.size())).containsExactly("3: c");
  }

  @ParameterizedTest
  @FieldSource("KINDS")
  void aFileCutAtAnyByteIsRefused(String kind) throws IOException {
    String text = "id,name\n1,aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\n";
    byte[] whole = pack(kind, text);
    assertThat(unpack(kind, whole)).isEqualTo(text);
    assertThat(unpack(kind, pack(kind, ""))).isEmpty();

    // Framed snappy starts with ten bytes that are a whole file of no text.
    for (int size = kind.equals("framed.snappy") ? 11 : 1; size < whole.length; size++) {
      byte[] cut = Arrays.copyOf(whole, size);
      assertThatThrownBy(() -> unpack(kind, cut), "cut to %d of %d", size, whole.length)
          .isInstanceOf(RefusedException.class)
          .hasMessageContainingAll(kind, "cut short");
    }
  }

  @ParameterizedTest
  @FieldSource("KINDS")
  void aFileOfManyBlocksIsReadWholeOrRefused(String kind) throws IOException {
    String text =
        new Random(1).longs(15_000).mapToObj(it -> it + ",a\n").collect(Collectors.joining());
    byte[] whole = pack(kind, text);

    assertThat(unpack(kind, whole)).isEqualTo(text);
    assertThatThrownBy(() -> unpack(kind, Arrays.copyOf(whole, whole.length * 9 / 10)))
        .isInstanceOf(RefusedException.class);
  }

  @Test
  void aBlockWithADamagedLengthIsRefused() throws IOException {
    byte[] bytes = pack("a.snappy", "id\n1\n");
    bytes[0] = -128;

    assertThatThrownBy(() -> unpack("a.snappy", bytes))
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll("a.snappy", "no valid length");
  }

  @Test
  void aPartThatIsCutRefusesItsSnapshot() throws IOException {
    byte[] whole = pack("a.snappy", "id\n2\n3\n");
    folder
        .file("s/a.csv", "id\n1\n")
        .file("s/b.csv.snappy", Arrays.copyOf(whole, whole.length - 1));

    assertThatThrownBy(() -> folder.read("snapshots: {path: s}"))
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll("b.csv.snappy", "cut short");
  }

  @Test
  void aPartOfNoBytesIsCutUnlessItsWriterLeavesSuchFiles() {
    folder.file("s/a.csv", "id\n1\n").file("s/b.csv", "").file("s/c.csv.snappy", "");
    assertThat(folder.read("snapshots: {path: s}").good()).hasSize(1);

    assertThatThrownBy(() -> folder.file("s/d.csv.gz", "").read("snapshots: {path: s}"))
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll("d.csv.gz", "cut short");
  }

  private String unpack(String name, byte[] bytes) {
    DataFile file = new DataFile(folder.file(name, bytes).path(name), bytes.length, 0, Map.of());
    StringBuilder text = new StringBuilder();
    try (Lines lines = FileSplit.whole(file, "UTF-8").lines(HADOOP)) {
      for (TextLine line = lines.next(); line != null; line = lines.next()) {
        text.append(line.text()).append(line.end());
      }
    }
    return text.toString();
  }

  private static byte[] pack(String kind, String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out =
        switch (kind) {
          case "a.zst" -> new ZstdOutputStream(bytes).setLong(28);
          case "framed.snappy" -> new SnappyFramedOutputStream(bytes);
          case "framed.lz4" ->
              new LZ4FrameOutputStream(bytes, LZ4FrameOutputStream.BLOCKSIZE.SIZE_64KB);
          default ->
              new CompressionCodecFactory(HADOOP)
                  .getCodec(new Path(kind))
                  .createOutputStream(bytes);
        }) {
      out.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }
}
