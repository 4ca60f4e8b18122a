package dev.varve.source;

import dev.varve.model.RefusedException;
import dev.varve.model.VarveException;
import java.io.FileNotFoundException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkThrowable;
import org.jspecify.annotations.Nullable;

/** Puts the failures of Spark, Hadoop and Delta in terms of the source. */
final class ReadFailures {

  /** Spark 4's error class for a file that cannot be read, and Spark 3.5's two. */
  private static final Pattern UNREADABLE =
      Pattern.compile("FAILED_READ_FILE.*|CANNOT_READ_FILE_FOOTER|_LEGACY_ERROR_TEMP_206[34]");

  private static final Pattern BAD_VALUE =
      Pattern.compile(
          "CAST_INVALID_INPUT|CAST_OVERFLOW|CANNOT_PARSE_TIMESTAMP|DIVIDE_BY_ZERO|NUMERIC_VALUE_OUT_OF_RANGE.*|MALFORMED_RECORD_IN_PARSING.*");

  private ReadFailures() {}

  static Optional<RefusedException> explain(Throwable failure) {
    List<Throwable> causes = ExceptionUtils.getThrowableList(failure);
    for (Throwable cause : causes) {
      if (cause instanceof VarveException) {
        return cause instanceof RefusedException refusal ? Optional.of(refusal) : Optional.empty();
      }
    }
    for (Throwable cause : causes) {
      if (cause instanceof SparkThrowable known) {
        String kind = Objects.requireNonNullElse(known.getErrorClass(), "");
        if (UNREADABLE.matcher(kind).matches()) {
          Map<String, String> details = known.getMessageParameters();
          String file = details.getOrDefault("path", details.getOrDefault("filePath", "a file"));
          return Optional.of(unreadable(details.getOrDefault("file", file), cause));
        }
        if (BAD_VALUE.matcher(kind).matches()) {
          return Optional.of(
              new RefusedException(
                  "The source's SQL failed on a value: %s. Correct the value, or allow for it in query, where, select or delete_when."
                      .formatted(firstLine(cause.getMessage())),
                  failure));
        }
      }
    }
    return Optional.empty();
  }

  static RefusedException unreadable(String file, Throwable cause) {
    return new RefusedException(
        "Cannot read %s: %s. If it is damaged or cut short, replace it; if it is another kind of file, set the source's format."
            .formatted(file, reason(cause)),
        cause);
  }

  /** Whether Delta failed for want of a version or a file, and not for a passing reason. */
  static boolean isGone(Throwable failure) {
    return ExceptionUtils.getThrowableList(failure).stream()
        .anyMatch(
            it ->
                it instanceof FileNotFoundException
                    || it.getClass().getSimpleName().equals("VersionNotFoundException")
                    || (it instanceof SparkThrowable known
                        && String.valueOf(known.getErrorClass()).startsWith("DELTA_")));
  }

  static String reason(Throwable failure) {
    Throwable root = Objects.requireNonNullElse(ExceptionUtils.getRootCause(failure), failure);
    return firstLine(Objects.requireNonNullElse(root.getMessage(), root.toString()));
  }

  static String firstLine(@Nullable String message) {
    String line = String.valueOf(message).strip().lines().findFirst().orElse("");
    return StringUtils.abbreviate(line.replaceFirst(" SQLSTATE: \\w+|[.;]$", ""), 400)
        .replaceFirst("[.;]$", "");
  }
}
