package dev.varve.internal.source.text;

import dev.varve.internal.text.ColumnNames;
import dev.varve.model.InvalidJobException;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The options of Spark's CSV and JSON readers that apply here. Any other is an error, since to
 * ignore it would be to read the file differently from what the job says.
 *
 * @param separator empty to take the one that the header has
 * @param header the names of the cells, for files that have no header
 * @param exact whether cells stay untrimmed, and only an unquoted {@code nullValue} is null
 * @param multiLine whether a JSON record may span lines
 * @param totalsRow whether a last row that starts with "Total" may be a spreadsheet's totals
 * @param asWritten whether no row is dropped and no cell tidied, as with facts
 */
public record TextOptions(
    String encoding,
    String separator,
    char quote,
    char escape,
    String comment,
    @Nullable String nullValue,
    List<String> header,
    boolean exact,
    boolean multiLine,
    boolean totalsRow,
    boolean asWritten)
    implements Serializable {

  /** Unicode keeps this character out of text, for such private use. */
  public static final char NO_QUOTE = '\uffff';

  private static final Set<String> KNOWN =
      Set.of(
          "encoding",
          "sep",
          "quote",
          "escape",
          "comment",
          "nullvalue",
          "header",
          "exact",
          "multiline",
          "totalsrow");

  private static final Map<String, String> ALIASES =
      Map.of("delimiter", "sep", "charset", "encoding");

  /** Options that ask for what is done anyway. */
  private static final Set<String> IMPLIED =
      Set.of(
          "inferschema=false",
          "ignoreleadingwhitespace=true",
          "ignoretrailingwhitespace=true",
          "recursivefilelookup=true",
          "prefersdecimal=true",
          "mode=failfast");

  public static TextOptions of(String setting, Map<String, String> given, boolean asWritten) {
    String prefix = asWritten ? "--option " : setting + ".options.";
    Map<String, String> options = new HashMap<>();
    given.forEach(
        (name, value) -> {
          String known = ALIASES.getOrDefault(ColumnNames.fold(name), ColumnNames.fold(name));
          options.put(known, value);
          boolean unknown =
              !KNOWN.contains(known) && !IMPLIED.contains(ColumnNames.fold(name + "=" + value));
          if (asWritten && (unknown || known.equals("exact") || known.equals("totalsrow"))) {
            throw new InvalidJobException(
                prefix
                    + name
                    + " does not apply to these text files, which take encoding, sep, quote, escape, comment, nullValue, header and multiLine.");
          }
          if (unknown) {
            throw new InvalidJobException(
                "%s.options.%s does not apply to text files, which take encoding, sep, quote, escape, comment, nullValue, header, exact, totalsRow and multiLine. Types and formats go in types, and bad_rows says what becomes of bad rows."
                    .formatted(setting, name));
          }
        });
    String encoding = options.getOrDefault("encoding", "UTF-8");
    try {
      Charset.forName(encoding);
    } catch (IllegalArgumentException e) {
      throw new InvalidJobException(
          "%sencoding is %s, which Java does not know. Use a name such as windows-1252 or UTF-16."
              .formatted(prefix, encoding),
          e);
    }
    char quote = character(prefix, "quote", options, '"');
    return new TextOptions(
        encoding,
        options.getOrDefault("sep", "").replace("\\t", "\t"),
        quote,
        character(prefix, "escape", options, quote),
        options.getOrDefault("comment", ""),
        options.get("nullvalue"),
        names(prefix, options.getOrDefault("header", "true")),
        isTrue(setting, options.getOrDefault("exact", "false")),
        Boolean.parseBoolean(options.get("multiline")),
        !asWritten && !"false".equalsIgnoreCase(options.get("totalsrow")),
        asWritten);
  }

  public boolean isComment(String line) {
    return !comment.isEmpty() && line.startsWith(comment);
  }

  /** Whether backslashes take the place of quotes, as in MySQL's and PostgreSQL's text format. */
  public boolean backslashed() {
    return quote == NO_QUOTE && escape == '\\';
  }

  private static List<String> names(String prefix, String header) {
    List<String> names = Stream.of(header.split(",", -1)).map(String::strip).toList();
    if (header.equalsIgnoreCase("false") || names.contains("")) {
      throw new InvalidJobException(
          "%sheader must name every cell of a file that has no header. List the names in their order, as in header: [id, name]."
              .formatted(prefix));
    }
    return header.equalsIgnoreCase("true") ? List.of() : names;
  }

  private static boolean isTrue(String setting, String exact) {
    if (!exact.matches("(?i)true|false")) {
      throw new InvalidJobException(setting + ".options.exact must be true or false.");
    }
    return Boolean.parseBoolean(exact);
  }

  private static char character(
      String prefix, String name, Map<String, String> options, char otherwise) {
    String value = options.getOrDefault(name, String.valueOf(otherwise));
    if (value.length() > 1) {
      throw new InvalidJobException(
          "%s%s must be one character, or empty for none.".formatted(prefix, name));
    }
    return value.isEmpty() ? NO_QUOTE : value.charAt(0);
  }
}
