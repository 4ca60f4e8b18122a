package dev.varve.internal.init;

import static dev.varve.internal.init.YamlText.inline;
import static dev.varve.internal.init.YamlText.quote;
import static dev.varve.internal.init.YamlText.value;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.varve.internal.text.BaseFolder;
import dev.varve.internal.text.ColumnNames;
import dev.varve.internal.text.DatePattern;
import dev.varve.internal.text.Wording;
import dev.varve.job.Envelope;
import dev.varve.job.JobFile;
import dev.varve.job.Location;
import dev.varve.job.Source;
import dev.varve.job.Target;
import dev.varve.model.InvalidJobException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** The job file that {@code init} writes. It is put together as text, for the sake of comments. */
public final class JobText {

  private final Path file;
  private final Configuration hadoop;

  public JobText(String path, Configuration hadoop) {
    this.file = new Path(BaseFolder.working(hadoop).resolve(path));
    this.hadoop = hadoop;
  }

  public void requireNew() {
    try {
      if (BaseFolder.plainFiles(file, hadoop).exists(file)) {
        throw new InvalidJobException(file + " exists already. Remove it, or choose another name.");
      }
    } catch (IOException e) {
      throw unwritable(e);
    }
  }

  /** Creates the file, and returns what it holds. */
  String write(Location source, Proposal proposal) {
    return create(
        String.join(
                "\n", key(proposal), target(name()), source(source, proposal), history(proposal))
            + types(proposal)
            + badRows(proposal));
  }

  /** The same for a table that is to be adopted. */
  String write(Target target, TargetJob job) {
    boolean byPath = target.kind() == Target.Kind.PATH;
    return create(
        job.text(
            byPath ? "path: " + value(relative(target.name())) : "table: " + value(target.name())));
  }

  private String name() {
    return file.getName().replaceFirst("(?i)\\.ya?ml$", "");
  }

  private String relative(String path) {
    String folder = file.getParent().toString().replaceFirst("/?$", "/");
    return path.startsWith(folder) ? path.substring(folder.length()) : path;
  }

  private String create(String text) {
    // A file that would not load is better not written.
    JobFile.parse(name(), text, file.getParent().toString());
    try (OutputStream out = BaseFolder.plainFiles(file, hadoop).create(file, false)) {
      out.write(text.getBytes(UTF_8));
    } catch (IOException e) {
      throw unwritable(e);
    }
    return text;
  }

  private static String key(Proposal proposal) {
    return YamlText.comment(
            proposal.key().why()
                + " Check that this is what identifies a member: it cannot change after the first load.")
        + "key: %s\n".formatted(YamlText.list(proposal.key().columns()))
        + (proposal.key().hasNulls()
            ? "allow_null_keys: true    # the key is null in some rows\n"
            : "");
  }

  private static String target(String name) {
    return """
        # The Delta table to keep. Paths start at this file's folder.
        target:
          path: %s
        """
        .formatted(value("warehouse/" + name));
  }

  private String source(Location source, Proposal proposal) {
    List<String> lines = new ArrayList<>();
    Envelope envelope = proposal.envelope();
    Source.Ranges ranges = proposal.key().ranges();
    if (ranges != null) {
      lines.add(
          "# The rows of a member replace its history. If each row is a member, run init with --as snapshots.");
      lines.add("timelines:");
      lines.add("  from: " + value(ranges.from()));
      lines.add("  to: " + value(Objects.requireNonNull(ranges.to())));
      lines.add(
          ranges.end() == null
              ? "  # end: inclusive    # if a range still holds at its end"
              : "  end: " + Wording.word(ranges.end()));
      if (ColumnNames.setOf(proposal.columns()).contains(TargetJob.DBT_DELETED)) {
        lines.add(
            "  where: NOT lower(string(dbt_is_deleted)) <=> 'true'    # a deleted member is absent");
      }
    } else if (envelope == null) {
      lines.add("# A snapshot lists every member, so one that is absent is closed.");
      lines.add("snapshots:");
    } else {
      lines.add("changes:");
      lines.add("  envelope: " + Wording.word(envelope));
    }
    if (proposal.effectiveAt() != null) {
      lines.add(
          "  effective_at: %s    # DMS's TimestampColumnName"
              .formatted(value(proposal.effectiveAt())));
    }
    if (source instanceof Location.Path path) {
      String relative = relative(path.path());
      String hint =
          envelope != null || DatePattern.isIn(relative)
              ? ""
              : "    # for a file a day, put {date} in it";
      lines.add("  path: " + value(relative) + hint);
      if (path.format() != null) {
        lines.add("  format: " + value(path.format()));
      }
      if (!path.options().isEmpty()) {
        lines.add("  options: " + inline(new TreeMap<>(path.options())));
      }
    } else if (source instanceof Location.Table table) {
      lines.add("  table: " + value(table.name()));
    } else {
      throw new InvalidJobException("init takes a path or the name of a table.");
    }
    if (!proposal.rename().isEmpty()) {
      lines.add("  rename: " + inline(proposal.rename()) + "    # the dimension uses these names");
    }
    return String.join("\n", lines) + "\n";
  }

  private static String history(Proposal proposal) {
    List<String> lines = new ArrayList<>();
    List<String> taken = new ArrayList<>(proposal.key().columns());
    taken.addAll(proposal.key().ranges() == null ? List.of() : proposal.key().ranges().columns());
    for (String column : proposal.columns()) {
      String whyIgnored = proposal.ignored().get(column);
      if (whyIgnored != null) {
        lines.add("  %s: ignore    # %s\n".formatted(quote(column), whyIgnored));
      } else if (!taken.contains(column) && !column.equals(proposal.effectiveAt())) {
        lines.add("  # %s: 1\n".formatted(quote(column)));
      }
    }
    return """
        # Type 2 opens a new version when a value changes. A column can differ: 1 overwrites, 3 also
        # keeps the previous value, and ignore leaves the column out.
        type: 2
        """
        + (lines.isEmpty() ? "" : "columns:\n" + String.join("", lines));
  }

  private static String types(Proposal proposal) {
    String lines =
        proposal.types().entrySet().stream()
            .map(it -> "  %s: %s\n".formatted(quote(it.getKey()), value(it.getValue())))
            .collect(joining());
    String heading =
        "\n# Every value seen fits these without loss. Other text stays text.\ntypes:\n";
    return lines.isEmpty() ? "" : heading + lines;
  }

  private static String badRows(Proposal proposal) {
    if (proposal.problem() == null) {
      return "";
    }
    return """

        # Bad rows, now %d, go to the rejects table. Remove this line to have them refuse the load.
        # %s
        bad_rows: quarantine
        """
        .formatted(proposal.badRows(), YamlText.inOneLine(proposal.problem()));
  }

  private InvalidJobException unwritable(IOException cause) {
    return new InvalidJobException("Cannot write " + file + ": " + cause.getMessage(), cause);
  }
}
