package dev.varve.internal.join;

import dev.varve.internal.schema.Grain;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Job;
import dev.varve.job.Join;
import dev.varve.model.InvalidJobException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** What a joined job asks of its inputs, as far as their job files tell. */
public record JoinRules(Job job) {

  /** Checks the base and then the others, in the order of {@link Join#inputs}. */
  public void check(List<Job> inputs) {
    inputs.forEach(input -> requireZone(input, true));
    requireKeyOf(inputs.get(0));
    List<Join.Partner> partners = Objects.requireNonNull(job.joined()).with();
    for (int i = 0; i < partners.size(); i++) {
      by(partners.get(i), inputs.get(0), inputs.get(i + 1));
    }
  }

  /** {@code zoned} says whether the input's table holds its times as instants. */
  void requireZone(Job input, boolean zoned) {
    boolean instants = zoned && !Grain.of(job).days() && !Grain.of(input).days();
    if (!instants && !input.timezone().normalized().equals(job.timezone().normalized())) {
      throw invalid(
          "%s has the timezone %s and this job %s, so the dates or local times of their versions would not agree. Give it timezone: %2$s."
              .formatted(input.name(), input.timezone(), job.timezone()));
    }
  }

  void requireKeyOf(Job base) {
    if (!ColumnNames.setOf(base.key()).equals(ColumnNames.setOf(job.key()))) {
      throw invalid(
          "its members are those of its base, %s. Write key: %s."
              .formatted(base.name(), base.key()));
    }
  }

  /** For each of the base's columns that the partner is found by, the key column that it holds. */
  Map<String, String> by(Join.Partner partner, Job base, Job input) {
    Map<String, String> by = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    by.putAll(partner.by());
    if (by.isEmpty()) {
      job.key().forEach(it -> by.put(it, it));
    }
    List<String> key = input.key();
    if (by.size() != key.size() || !ColumnNames.setOf(key).equals(ColumnNames.setOf(by.values()))) {
      throw invalid(
          "by must pair a column of %s with each column of the key of %s, which is: %s. Write it as by: {BASE_COLUMN: %s}."
              .formatted(base.name(), input.name(), String.join(", ", key), key.get(0)));
    }
    return by;
  }

  InvalidJobException invalid(String problem) {
    return new InvalidJobException(job.name() + " cannot be joined: " + problem);
  }
}
