package dev.varve.internal.source;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.internal.source.Folder.Read;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Titles, rules, footers and totals in a delimited file, and rows that only look like them. */
class AroundTheRowsTest {

  private static final String DATED = "snapshots: {path: '{date}.csv'}";

  private final Folder folder = new Folder();

  @Test
  void aLineAboveTheHeaderThatCouldBeARowIsBad() {
    folder.nextCsv("apple,1\nbanana,2\nid,n\nkiwi,3\n");
    folder.nextCsv("--,-\n1,\n2,b\n3,c,d\nid,n\n");
    folder.nextCsv("1;apple\nn;id\n3;kiwi\n");

    Read read = folder.read(DATED);

    assertThat(read.good()).containsExactly("kiwi: 3", "kiwi: 3");
    assertThat(read.bad())
        .allMatch(it -> it.contains("above the header"))
        .map(it -> it.replaceFirst(": 2024.*, (line \\d).*", " $1"))
        .containsExactly(
            "apple line 1", "banana line 2", "1 line 2", "2 line 3", "3 line 4", "apple line 1");
  }

  @Test
  void aLineWithAKeyAloneIsNoTitleWhereRowsAreAsSparse() {
    folder.file("sparse.csv", "apple,\nid,n\nkiwi,\n");

    assertThat(folder.read("snapshots: {path: sparse.csv}").bad())
        .singleElement()
        .asString()
        .startsWith("apple: sparse.csv, line 1");
  }

  @Test
  void aTitleThatCouldBeARowIsLeftOutByItsKey() {
    folder.file("a.csv", "Fruit\nid\nkiwi\n");

    assertThat(folder.read("snapshots: {path: a.csv}").bad()).hasSize(1);
    assertThat(folder.read("snapshots: {path: a.csv, where: id <> 'Fruit'}").rows()).hasSize(1);
  }

  @Test
  void titlesPassAlsoWhenASpreadsheetHasPaddedThem() {
    String table = "id,a,b,c\n1,x,y,\n";
    folder.nextCsv("Customers\nby region, name\n\n" + table);
    folder.nextCsv("Customers,,,\n,,,\nExported,2024-01-01,,\n" + table);
    folder.nextCsv("Exported:,2024-01-01,by,Ann\n,Sales,Sales,Sales\n" + table);

    Read read = folder.read(DATED);

    assertThat(read.bad()).isEmpty();
    assertThat(read.good()).hasSize(3).containsOnly("1: x|y|null");
  }

  @Test
  void whatAClientPrintsAroundItsRowsIsPassedOver() {
    List<String> printouts =
        List.of(
            "id,name\n--,----\nA1,Alder\n",
            "id  ,name \r\n----,-----\r\nA1  ,Alder\r\n\r\n(1 rows affected)\r\n",
            " id | name\n----+-------\n A1 | Alder\n(1 row)\n\n",
            "id,name\nA1,Alder\n(1 row),\n",
            "id\tname\n==\t====\nA1\tAlder\n1 row selected.\n",
            "| id | name |\n|:---|---:|\n| A1 | Alder |\n",
            "|id|name|\n|-|-|\n|A1|Alder|\n",
            "+----+-------+\n| id | name  |\n+----+-------+\n| A1 | Alder |\n+----+-------+\n1 row in set (0.00 sec)\n");
    printouts.forEach(folder::nextCsv);

    Read read = folder.read(DATED);

    assertThat(read.bad()).isEmpty();
    assertThat(read.good()).hasSameSizeAs(printouts).containsOnly("A1: Alder");
  }

  @Test
  void dashesThatAreNoRuleAreDataAndAWrongCountIsABadRow() {
    folder.nextCsv("id,name\n--,----\nA1,Alder\n--,----\n");
    folder.nextCsv("id,name\n-,-\n");
    folder.nextCsv("id,name\n--,unknown\n(2 rows)\n");
    folder.nextCsv("id,name\n--,----\nid,name\n--,----\n");

    Read read = folder.read(DATED);

    assertThat(read.good()).containsExactly("A1: Alder", "--: ----", "-: -", "--: unknown");
    assertThat(read.bad())
        .satisfiesExactly(
            it -> assertThat(it).contains("line 3", "other rows than the 1 above"),
            it -> assertThat(it).contains("line 3", "repeats the header"));
  }

  @Test
  void aMemberCalledTotalLoadsAsTheMessageSays() {
    folder.file("a.csv", "company,founded\nShell,1907\nTotal,1924\n");

    assertThat(folder.read("key: [company]", "snapshots: {path: a.csv}").bad())
        .singleElement()
        .asString()
        .contains("totalsRow: false");
    assertThat(folder.read("key: [company]", "snapshots: {path: a.csv, where: founded > 0}").bad())
        .hasSize(1);
    assertThat(
            folder.read("key: [company]", "snapshots: {path: a.csv, where: founded <> 1924}").bad())
        .isEmpty();
    assertThat(
            folder
                .read("key: [company]", "snapshots: {path: a.csv, options: {totalsRow: false}}")
                .good())
        .containsExactly("Shell: 1907", "Total: 1924");
  }

  @Test
  void factsKeepTheirCellsAndTheirLastRow() {
    folder.file("a.csv", "id,a,b\n 02 ,\" x \",\"\"\ne\u0301, \"p,q\" ,\nTotal,5,6\n");

    assertThat(
            FactFiles.read(Folder.LOAD, folder.job(), folder.path("a.csv"), Map.of(), List.of("id"))
                .collectAsList())
        .map(it -> it.mkString("|"))
        .containsExactly(" 02 | x |", "e\u0301|p,q|null", "Total|5|6");
  }

  @Test
  void textIsRefusedOnlyIfItDoesNotDecode() {
    byte[] wide = "id,a\n1,x\n".getBytes(UTF_16);
    folder.file("a.csv", "id,a\n1,x\uffffy\n").file("b.csv", Arrays.copyOf(wide, wide.length - 1));

    assertThat(folder.read("snapshots: {path: a.csv}").good()).containsExactly("1: x\uffffy");
    assertThatThrownBy(() -> folder.read("snapshots: {path: b.csv, options: {encoding: UTF-16}}"))
        .hasMessageContainingAll("b.csv, line 2:", "not UTF-16");
  }
}
