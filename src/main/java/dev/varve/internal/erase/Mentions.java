package dev.varve.internal.erase;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.explode;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.types.DataTypes.LongType;

import dev.varve.internal.catalyst.InternalRows;
import dev.varve.internal.spark.LoadCache;
import dev.varve.internal.spark.SharedValue;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.util.sketch.BloomFilter;

/**
 * Finds the values that a text holds as words of their own, however its format spells them. The
 * text is that of a bad row, so no parser can be trusted to read it.
 *
 * <p>A value is known by a hash, its term, on which mentions are joined to values. From each word
 * of a text the search goes on for as long as some value may begin so, which a Bloom filter tells.
 * Its time so depends on the text alone, and no value shows in a query plan or reaches the driver.
 */
final class Mentions {
  /** JSON that is sent as a string inside JSON is escaped once more each time. */
  private static final int DEEPEST_ESCAPE = 3;

  private static final Pattern ESCAPE = Pattern.compile("\\\\(u\\p{XDigit}{4}|.)");

  /** Quotes, which formats double or escape, white space, and the letters of an ISO time. */
  private static final Pattern GAP =
      Pattern.compile("[\"'\\\\\\p{Z}\\p{Cc}]+|(?<=\\d)T(?=\\d\\d:)|(?<=:\\d\\d)Z");

  private static final DataType TERMS = DataTypes.createArrayType(LongType);
  private static final long ODD_MULTIPLIER = 0x9e3779b97f4a7c15L;
  private static final double FALSE_POSITIVES = 0.001;

  private final SharedValue<BloomFilter> beginnings;

  /** Looks for the values in the one column of some rows, which are read twice. */
  Mentions(Dataset<Row> values, LoadCache cache) {
    UDF1<String, List<Long>> all =
        value -> spellings(value).flatMap(it -> phrases(it, 0, any -> true).stream()).toList();
    Dataset<Row> hashes =
        values
            .toDF("value")
            .select(explode(udf(all, TERMS).apply(col("value"))).as("hash"))
            .union(values.sparkSession().range(1).toDF()); // Spark 3.5 makes no filter of no rows.
    beginnings =
        cache.broadcast(
            hashes.stat().bloomFilter("hash", InternalRows.compute(hashes), FALSE_POSITIVES));
  }

  /** The terms of a value, one for each of its spellings. A blank one has none. */
  static Column terms(Column value) {
    UDF1<String, List<Long>> terms =
        text ->
            spellings(text)
                .map(it -> phrases(it, 0, any -> true))
                .map(hashes -> hashes.get(hashes.size() - 1))
                .toList();
    return udf(terms, TERMS).apply(value);
  }

  /** The terms of all values that a text mentions, among a few others that are no value's. */
  Column in(Column text) {
    SharedValue<BloomFilter> shared = beginnings;
    UDF1<String, List<Long>> search = it -> search(it, shared.get()::mightContainLong);
    return udf(search, TERMS).apply(coalesce(text, lit("")));
  }

  private static List<Long> search(String text, LongPredicate begins) {
    return Stream.iterate(text, Mentions::unescaped)
        .limit(DEEPEST_ESCAPE + 1)
        .distinct()
        .map(Mentions::plain)
        .flatMap(
            it ->
                IntStream.range(0, it.length())
                    .filter(at -> at == 0 || !Character.isLetterOrDigit(it.codePointBefore(at)))
                    .boxed()
                    .flatMap(at -> phrases(it, at, begins).stream()))
        .distinct()
        .toList();
  }

  /** The hashes of the text from a position up to the end of each word, while they are wanted. */
  private static List<Long> phrases(String text, int start, LongPredicate wanted) {
    List<Long> hashes = new ArrayList<>();
    long hash = ODD_MULTIPLIER;
    for (int at = start; at < text.length(); ) {
      int letter = text.codePointAt(at);
      at += Character.charCount(letter);
      int folded = Character.toLowerCase(Character.toUpperCase(letter));
      hash = Long.rotateLeft((hash ^ folded) * ODD_MULTIPLIER, Integer.SIZE);
      if (at == text.length() || !Character.isLetterOrDigit(text.codePointAt(at))) {
        if (!wanted.test(hash)) {
          break;
        }
        hashes.add(hash);
      }
    }
    return hashes;
  }

  /** A row in the wrong encoding has the replacement character for each letter beyond ASCII. */
  private static Stream<String> spellings(String value) {
    String plain = plain(value).strip();
    return Stream.of(plain, plain.replaceAll("\\P{ASCII}", "\ufffd"))
        .filter(it -> !it.isEmpty())
        .distinct();
  }

  private static String plain(String text) {
    return GAP.matcher(Normalizer.normalize(text, Normalizer.Form.NFC)).replaceAll(" ");
  }

  private static String unescaped(String text) {
    return ESCAPE.matcher(text).replaceAll(it -> Matcher.quoteReplacement(meaning(it)));
  }

  private static String meaning(MatchResult escape) {
    String code = escape.group(1);
    if (code.length() > 1) {
      return Character.toString(Integer.parseInt(code.substring(1), 16));
    }
    return "bfnrt".contains(code) ? " " : code;
  }
}
