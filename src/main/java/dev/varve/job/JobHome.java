package dev.varve.job;

import dev.varve.internal.text.BaseFolder;
import dev.varve.job.Node.Place;
import dev.varve.job.Node.Scalar;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;

/** The name, folder and environment of a job file, from which its values are completed. */
record JobHome(
    String job, BaseFolder folder, Map<String, String> environment, Predicate<String> exists) {

  private static final Pattern REFERENCE =
      Pattern.compile("\\$\\$\\{|\\$\\{(?:([A-Za-z_]\\w*)(?::-([^{}]*))?})?");

  String fill(String text) {
    return text.replace("{job}", job);
  }

  /** The file that a path stands for, where a job is named without its ending. */
  String jobFile(String path) {
    if (path.matches("(?is).*\\.ya?ml")) {
      return path;
    }
    return path + (!exists.test(path + ".yaml") && exists.test(path + ".yml") ? ".yml" : ".yaml");
  }

  boolean isOwnFile(String path) {
    return path.replaceFirst("(?i)\\.ya?ml$", "")
        .equals(new Path(folder.path() + "/" + job).toString());
  }

  /** Fills in environment variables after parsing, so that no variable's value can become YAML. */
  String expand(Scalar scalar) {
    return REFERENCE
        .matcher(scalar.text())
        .replaceAll(reference -> Matcher.quoteReplacement(value(reference, scalar.place())));
  }

  private String value(MatchResult reference, Place place) {
    if (reference.group().equals("$${")) {
      return "${";
    }
    String name = reference.group(1);
    if (name == null) {
      throw place.problem(
          "write a variable as ${NAME} or ${NAME:-default}, and a literal ${ as $${.");
    }
    // Empty counts as unset, or ${LAKE}/customers would quietly become /customers.
    String value = environment.getOrDefault(name, "");
    if (!value.isEmpty()) {
      return value;
    }
    if (reference.group(2) == null) {
      throw place.problem(
          "the environment variable %s is unset or empty. Set it, or write ${%s:-default}."
              .formatted(name, name));
    }
    return reference.group(2);
  }

  /** Leaves out the environment, which may hold credentials. */
  @Override
  public String toString() {
    return job;
  }
}
