package dev.varve.internal.text;

import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructField;

/**
 * What loaders tend to call their columns. A name only makes a column a suspect, for its values to
 * confirm. In the patterns {@code @} stands for endings such as {@code _date} and {@code _at}.
 */
public enum UsualName {
  FROM("(.*_|valid|eff|effective|date|row|rec|record)?(from|start|begin|since|eff|effective)@*"),
  TO(
      "(.*_|valid|eff|effective|date|row|rec|record)?(to|end|until|till|thru|through|exp|expiry|expire[sd]?|expiration)@*"),
  /** Of a range that is more likely a version's than, say, a contract's. */
  VALIDITY(".*(valid|eff).*|(row|rec|record|sys|version)_.*"),
  SURROGATE(
      "(.*_)?(sk|skey|wid|surrogate(_key|_id)?|(dim|row|scd|version)_(id|key))|sk_.*|pm_primarykey"),
  /** A surrogate key in one warehouse, and a business key in the next. */
  MAYBE_SURROGATE("(.*_)?key|id|dim_.*_id"),
  /** Of a column that says whose numbering an id follows. */
  NAMESPACE("(.*_)?(source|src|system|tenant|client|company|org|site|shop|store)(_.*)?"),
  CURRENT(
      "(.*_)?(is_?)?(current|curr|cur|crnt|latest)(_?(flag|flg|fl|ind|indicator|yn|row|record|rec|version))*"),
  MAYBE_CURRENT(
      "((is|row|rec|record|scd|dw|etl)_)?(active|valid|status|flag)(_?(flag|flg|ind|yn|row|record))*"),
  VERSION("((row|rec|record|scd|dw|etl|pm)_)?(version|ver|revision)(_?(no|nr|num|number))?"),
  OPERATION("((row|scd|dw|etl)_)?(operation|op|action|change_type|dml_type)"),
  DBT("dbt_.*"),
  TOOL("(dbt|etl|elt|dw|dwh|edw|scd)_.*|audit_(id|key)"),
  HASH(
      "((row|rec|record|attr|attribute|change|data|diff|type_?[12]|scd[12])_?)?(hash|checksum|md5|sha\\d*|crc\\d*)(_?(diff|key|value|code))?"),
  BATCH("((insert|update|load)_)?(batch|load|run)_?(id|no|nr|key|number)"),
  LOADED("((row|rec|record|last)_)?(load|loaded|insert|inserted|ingest|ingested|ingestion)@+"),
  CREATED("((row|rec|record)_)?(create|created|creation)@+"),
  UPDATED(
      "((row|rec|record|last|etl|elt|dw|dwh|edw|scd)_)*(update|updated|modified|load|loaded)@*");

  /** Goes before the name of a source's column that the dimension needs for one of its own. */
  public static final String MOVED = "source_";

  private final Pattern pattern;

  UsualName(String regex) {
    String ending = "(_?(date|dt|dttm|dtm|dts|ts|time|timestamp|datetime|at|on|utc))";
    this.pattern = Pattern.compile(regex.replace("@", ending));
  }

  public boolean fits(StructField column) {
    return pattern.matcher(words(column).replaceFirst("^" + MOVED + "(?=.)", "")).matches();
  }

  /** Whether the name fits as far as some word, as {@code end_of_validity} does. */
  public boolean begins(StructField column) {
    return words(column).matches(pattern + "(_.*)?");
  }

  /** Whether the name is of a column that a loader may have added to the source's. */
  public static boolean isSuspect(StructField column) {
    return !NAMESPACE.fits(column)
        && Stream.of(
                SURROGATE, CURRENT, VERSION, OPERATION, TOOL, HASH, BATCH, LOADED, CREATED, UPDATED)
            .anyMatch(it -> it.fits(column));
  }

  /** Such as {@code start_at}, for {@code StartAt} and {@code __START_AT}. */
  public static String words(StructField column) {
    return ColumnNames.fold(column.name().replaceAll("(?<=[a-z])(?=[A-Z])", "_"))
        .replaceAll("[^\\p{L}\\d]+", "_")
        .replaceAll("^_|_$", "");
  }
}
