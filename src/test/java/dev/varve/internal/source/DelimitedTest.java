package dev.varve.internal.source;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.source.Folder.Read;
import dev.varve.model.InvalidJobException;
import dev.varve.model.RefusedException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

class DelimitedTest {

  private static final String DATED = "snapshots: {path: '{date}.csv'}";
  private static final String ONE = "snapshots: {path: a.csv}";
  private static final String CLEAN =
      """
      id,name,code
      1,"Müller, ""Anna\"\"",02
      2,C:\\,NA
      3,#3 5" pipe,
      """;
  private static final List<String> ROWS =
      List.of("1: Müller, \"Anna\"|02", "2: C:\\|NA", "3: #3 5\" pipe|null");

  private final Folder folder = new Folder();

  @Test
  void everyFormGivesTheCleanRowsInOneScan() {
    Map<String, String> forms = new LinkedHashMap<>();
    forms.put("clean", CLEAN);
    forms.put("semicolons", separated(";"));
    forms.put("tabs", separated("\t"));
    forms.put("bars", separated("|"));
    forms.put("spaces", separated(" , "));
    forms.put("CRLF", CLEAN.replace("\n", "\r\n"));
    forms.put("CR", CLEAN.replace("\n", "\r"));
    forms.put("mixed line ends", CLEAN.replace("code\n", "code\r\n").replace("NA\n", "NA\r"));
    forms.put("no last line end", CLEAN.strip());
    forms.put("BOM", "\ufeff" + CLEAN.replace("id,", "\"id\","));
    forms.put("titles", "Customers, \"all\" of them\n\n\"Exported;today\n,,\n" + CLEAN);
    forms.put("sep line", "sep=^\n" + separated("^"));
    forms.put("empty rows", CLEAN.replace("NA\n", "NA\n\n  \n,,\n") + ",,\n\n");
    forms.put("trailing separator", CLEAN.replace("\n", ",\n"));
    forms.put("trailing in header", CLEAN.replace("code\n", "code,\n"));
    forms.put("trailing in rows", CLEAN.replace("\n", ",\n").replace("code,", "code"));
    forms.put("header case", CLEAN.replace("id,name,code", "ID , Name,\"CODE \""));
    forms.put(
        "order", "code,id,name\n02,1,\"Müller, \"\"Anna\"\"\"\nNA,2,\"C:\\\"\n\"\",3,#3 5\" pipe");
    forms.put("no-break space", CLEAN.replace("NA", "\u00a0NA\u00a0"));
    forms.put("accents apart", Normalizer.normalize(CLEAN, Normalizer.Form.NFD));
    forms.values().forEach(folder::nextCsv);

    Read read = folder.read(DATED);

    assertThat(read.bad()).isEmpty();
    int extract = 0;
    for (String form : forms.keySet()) {
      assertThat(read.good(extract++)).as(form).isEqualTo(ROWS);
    }
    assertThat(read.types()).isEqualTo("struct<id:string> struct<name:string,code:string>");
    assertThat(read.observations().rows().rdd().getNumPartitions()).isOne();
    assertThat(read.of(4).get(0).<Object>getAs(SourceBatch.AT)).isEqualTo(Folder.day(5));
  }

  @Test
  void aNoBreakSpaceStaysInAValueButNotInAName() {
    folder.file("a.csv", "id,full\u00a0name\n1,Zimbabwe\u00a0Dollar\n");

    Read read = folder.read(ONE);

    assertThat(read.good()).containsExactly("1: Zimbabwe\u00a0Dollar");
    assertThat(read.types()).isEqualTo("struct<id:string> struct<full name:string>");
  }

  @Test
  void pathsEndingsCompressionAndEncodingsGiveTheCleanRows() throws IOException {
    folder.file("Files [1] (copy) {x} 到%20/2024-01-01/a.CSV", CLEAN);
    folder.file("Files [1] (copy) {x} 到%20/2024-01-02/a.csv.GZ", gzip(CLEAN));
    folder.file("latin.dat", CLEAN.getBytes(ISO_8859_1)).file("wide.txt", CLEAN.getBytes(UTF_16));

    Read read = folder.read("snapshots: {path: 'Files [1] (copy) {x} 到%20/{date}'}");

    assertThat(List.of(read.good(0), read.good(1))).containsOnly(ROWS);
    assertThat(
            folder
                .read(
                    "snapshots: {path: latin.dat, format: csv, options: {encoding: windows-1252}}")
                .good())
        .isEqualTo(ROWS);
    assertThat(folder.read("snapshots: {path: wide.txt, options: {encoding: UTF-16}}").good())
        .isEqualTo(ROWS);
  }

  @Test
  void anyCellSurvivesQuoting() {
    Random random = new Random(7);
    String[] bits = {
      "\"", "\"\"", ",", "\n", "\r\n", "\r", "\\", " ", "a", "é", "#", "'", "\t", "\",\""
    };
    StringBuilder text = new StringBuilder("id,a,b\n");
    List<String> expected = new ArrayList<>();
    for (int id = 0; id < 3000; id++) {
      List<String> cells = new ArrayList<>();
      while (cells.size() < 2) {
        cells.add(
            random
                .ints(random.nextInt(6), 0, bits.length)
                .mapToObj(i -> bits[i])
                .collect(Collectors.joining()));
      }
      text.append(id);
      cells.forEach(it -> text.append(",\"").append(it.replace("\"", "\"\"")).append('"'));
      text.append('\n');
      expected.add(
          id
              + ": "
              + cells.stream()
                  .map(it -> it.isBlank() ? "null" : it.strip())
                  .collect(Collectors.joining("|")));
    }

    assertThat(folder.file("a.csv", text.toString()).read(ONE).good()).isEqualTo(expected);
  }

  @Test
  void brokenRowsAreBadRowsWithTheirKeysAndSpoilNoOthers() {
    folder.file(
        "a.csv",
        """
        id,name,code
        1,"two
        lines",a
        2,Smith, John,
        3,short
        4,"open,b
        5,fine,c
        6,"closed" late,d
        ,nobody,e
        ID,name,code
        7,"stray,f
        8,inside,g
        9,x,stray"
        10,fine,h
        11,"cut sho""");

    Read read = folder.read(ONE);

    assertThat(read.good()).containsExactly("1: two\nlines|a", "5: fine|c", "10: fine|h");
    assertThat(read.bad().stream().map(it -> it.replaceFirst("[.,] [A-Zo].*", "")))
        .containsExactly(
            "2: a.csv, line 4: the row has 4 cells where the others have 3",
            "3: a.csv, line 5: the row has 2 cells where the others have 3",
            "4: a.csv, line 6: a quote is not closed",
            "6: a.csv, line 8: a quote is not closed",
            "null: a.csv, line 9: the key column id is null",
            "ID: a.csv, line 10: the row repeats the header",
            "7: a.csv, line 11: the row has 2 cells where the others have 3",
            "8: a.csv, line 12: the row is inside a quote that opens on line 11",
            "9: a.csv, line 13: the row is inside a quote that opens on line 11",
            "11: a.csv, line 15: a quote is not closed");
    assertThat(read.column(SourceBatch.RAW)).startsWith("null", "2,Smith, John,");
  }

  @Test
  void totalsAndUnnamedCellsAreBadRowsUntilTheJobSpeaksOfThem() {
    folder.file("a.csv", "id,,sum\na,,1\nb,x,2\nTotal,,3\n");

    assertThat(folder.read(ONE).bad())
        .satisfiesExactly(
            it -> assertThat(it).contains("line 3", "'x'", "_c1"),
            it -> assertThat(it).contains("line 4", "totals", "where"));
    assertThat(
            folder
                .read("snapshots: {path: a.csv, where: id <> 'Total', rename: {_c1: note}}")
                .good())
        .containsExactly("a: null|1", "b: x|2");
  }

  @Test
  void whereCannotHideARaggedRowUnlessItGoesByTheKey() {
    folder.file("a.csv", "id,name,land\n1,a,US\n2,b,c,US\n3,d,FR\nend of report\n");

    assertThat(folder.read("snapshots: {path: a.csv, where: land = 'US'}").bad()).hasSize(2);
    assertThat(folder.read("snapshots: {path: a.csv, where: id not like 'end%'}").bad()).hasSize(1);
  }

  @Test
  void aLargeFileIsReadInPiecesWithItsLineNumbers() {
    String filler = "x".repeat(1000);
    StringBuilder text = new StringBuilder("id,note\r\n");
    for (int id = 0; id < 9000; id++) {
      text.append(id).append(",\"").append(filler).append("\"\r\n");
    }

    Read read = folder.file("a.csv", text + "9000\r\n").read(ONE);

    assertThat(read.observations().rows().rdd().getNumPartitions()).isEqualTo(2);
    assertThat(read.good()).hasSize(9000).doesNotHaveDuplicates();
    assertThat(read.bad()).singleElement().asString().startsWith("9000: a.csv, line 9002:");
  }

  @Test
  void aLargeFileIsNeverCutInsideACell() {
    String cell = ("x".repeat(999) + "\n").repeat(9000) + "y";

    // The inch mark makes the quotes before the middle of the file even.
    Read read = folder.file("a.csv", "id,note\n1,5\" pipe\n2,\"" + cell + "\"\n3,z\n").read(ONE);

    assertThat(read.bad()).isEmpty();
    assertThat(read.good().stream().map(String::length)).containsExactly(10, cell.length() + 3, 4);
  }

  @Test
  void faultsOfTheWholeFileAreRefusedByName() throws IOException {
    String rows = "1,a\n".repeat(50);
    refused(("id,name\n" + rows + "2,Müller\n").getBytes(ISO_8859_1), "a.csv, line 52", "encoding");
    refused(CLEAN.getBytes(UTF_16), "a.csv, line 1", "UTF-16");
    refused("ident,name\n1,a\n".getBytes(UTF_8), "no header", "ident,name", "rename");
    refused("id,name,Name\n".getBytes(UTF_8), "two columns called Name");
    refused(new byte[0], "a.csv is empty");
    refused(("id" + ",c".repeat(10_000)).getBytes(UTF_8), "limit of 10000 columns");
    refused(("id,a\n1," + "x".repeat(16_100_000)).getBytes(UTF_8), "line 2", "limit of 16000000");

    byte[] zipped =
        gzip(
            "id,name\n"
                + new Random(1)
                    .longs(20_000)
                    .mapToObj(it -> it + ",a\n")
                    .collect(Collectors.joining()));
    folder.file("a.csv.gz", Arrays.copyOf(zipped, zipped.length - 100));
    assertThatThrownBy(() -> folder.read("snapshots: {path: a.csv.gz}"))
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll("a.csv.gz", "cut short");
  }

  @Test
  void optionsApplyOrAreRejected() {
    folder.file("a.csv", "# note\nid::name\n1::'it\\'s'\n2::NULL\n");

    assertThat(
            folder
                .read(
                    "snapshots: {path: a.csv, options: {sep: '::', quote: \"'\", escape: '\\', comment: '#', nullValue: 'NULL', header: true}}")
                .good())
        .containsExactly("1: it's", "2: null");
    assertThatThrownBy(
            () -> folder.read("snapshots: {path: a.csv, options: {mode: DROPMALFORMED}}"))
        .isInstanceOf(InvalidJobException.class)
        .hasMessageContaining("snapshots.options.mode");
  }

  @Test
  void textAfterAClosingQuoteIsBadUnderALongSeparatorToo() {
    folder.file("a.csv", "id::name::code\n1::\"a\" b\n2::\"c::d\" :: e:f\n");

    Read read = folder.read("snapshots: {path: a.csv, options: {sep: '::'}}");

    assertThat(read.good()).containsExactly("2: c::d|e:f");
    assertThat(read.bad()).singleElement().asString().contains("line 2: a quote is not closed");
  }

  @Test
  void aFolderIsOneSnapshotWhoseFilesMustAgree() {
    folder.file("s/zone=02/a.csv", "id,name\n1,a\n").file("s/zone=x%2Fy/b.csv", "name;id\nb;2\n");
    folder.file("s/_SUCCESS", "").file("s/.a.crc", "junk");

    assertThat(folder.read("snapshots: {path: s}").good()).containsExactly("1: a|02", "2: b|x/y");

    folder.file("s/zone=03/c.csv", "id\n3\n");
    assertThatThrownBy(() -> folder.read("snapshots: {path: s}"))
        .hasMessageContaining("c.csv has no column name");
  }

  @Test
  void partitionFoldersAreUnescapedAsSparkDoes() {
    folder.file("s/a%3Ab=1+1%24 5%/a.csv", "id\n1\n");
    folder.file("s/a%3Ab=__HIVE_DEFAULT_PARTITION__/a.csv", "id\n2\n");

    Read read = folder.read("snapshots: {path: s}");

    assertThat(read.types()).endsWith("struct<a:b:string>");
    assertThat(read.good()).containsExactly("1: 1+1$ 5%", "2: null");
  }

  private void refused(byte[] content, String... words) {
    assertThatThrownBy(() -> folder.file("a.csv", content).read(ONE))
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll(words);
  }

  private static String separated(String separator) {
    return CLEAN.replace(",", separator).replace("Müller" + separator, "Müller,");
  }

  private static byte[] gzip(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }
}
