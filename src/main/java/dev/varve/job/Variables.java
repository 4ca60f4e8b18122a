package dev.varve.job;

import dev.varve.job.Node.Scalar;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Fills in environment variables after parsing, so that no variable's value can become YAML. */
record Variables(Map<String, String> environment) {

  private static final Pattern REFERENCE =
      Pattern.compile("\\$\\$\\{|\\$\\{(?:([A-Za-z_]\\w*)(?::-([^{}]*))?})?");

  String expand(Scalar scalar) {
    return REFERENCE
        .matcher(scalar.text())
        .replaceAll(reference -> Matcher.quoteReplacement(value(reference, scalar)));
  }

  private String value(MatchResult reference, Scalar scalar) {
    if (reference.group().equals("$${")) {
      return "${";
    }
    String name = reference.group(1);
    if (name == null) {
      throw scalar
          .place()
          .problem("write a variable as ${NAME} or ${NAME:-default}, and a literal ${ as $${.");
    }
    // Empty counts as unset, or ${LAKE}/customers would quietly become /customers.
    String value = environment.getOrDefault(name, "");
    if (!value.isEmpty()) {
      return value;
    }
    if (reference.group(2) == null) {
      throw scalar
          .place()
          .problem(
              "the environment variable %s is unset or empty. Set it, or write ${%s:-default}."
                  .formatted(name, name));
    }
    return reference.group(2);
  }

  @Override
  public String toString() {
    return "Variables";
  }
}
