package dev.varve.job;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads a job's {@code joined}. */
final class JoinSettings {
  static final List<String> JOINED = List.of("base", "with");
  static final List<String> WITH = List.of("job", "by", "columns", "surrogate_key");

  private JoinSettings() {}

  static Join read(Setting joined) {
    String base = jobFile(joined.allowing(JOINED).get("base"));
    Setting with = joined.get("with");
    List<Setting> partners = with.isSection() ? List.of(with) : with.items();
    if (partners.isEmpty()) {
      throw joined.problem("needs with, a list of jobs, as in with: [{job: category.yaml}].");
    }
    return new Join(base, partners.stream().map(JoinSettings::partner).toList());
  }

  /** The path of another job's file, whose ending may be left out. */
  static String jobFile(Setting job) {
    return job.home().jobFile(job.path());
  }

  private static Join.Partner partner(Setting partner) {
    if (!partner.isSection()) {
      return new Join.Partner(jobFile(partner), Map.of(), null, null);
    }
    return new Join.Partner(
        jobFile(partner.allowing(WITH).get("job")),
        names(partner.get("by")),
        partner.get("columns").optional(JoinSettings::names).orElse(null),
        partner.get("surrogate_key").optional(Setting::text).orElse(null));
  }

  /** Pairs of names. In a list, a single name stands for itself on both sides. */
  private static Map<String, String> names(Setting names) {
    if (names.isSection()) {
      return names.entries(Setting::text);
    }
    Map<String, String> pairs = new LinkedHashMap<>();
    for (Setting item : names.items()) {
      pairs.putAll(item.isSection() ? names(item) : Map.of(item.text(), item.text()));
    }
    return pairs;
  }
}
