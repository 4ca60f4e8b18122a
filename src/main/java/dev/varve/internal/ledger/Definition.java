package dev.varve.internal.ledger;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.varve.internal.schema.FirstSeen;
import dev.varve.internal.text.Wording;
import dev.varve.job.Job;
import dev.varve.job.Layout;
import dev.varve.job.Role;
import dev.varve.model.RefusedException;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * What a table's rows mean, which no later job may contradict.
 *
 * @param settings by their names in a job file
 * @param debuts by attribute
 * @param companions the attribute of each previous or current column that the table ever had
 * @param lineage how to know the columns named here under another name
 */
public record Definition(
    @JsonProperty("settings") Map<String, String> settings,
    @JsonProperty("debuts") Map<String, FirstSeen> debuts,
    @JsonProperty("companions") Map<String, String> companions,
    @JsonProperty("lineage") ColumnLineage lineage) {

  private static final String LOADED_AT = "layout.loaded_at";

  /** Format 1 has no lineage. */
  public Definition {
    lineage = Objects.requireNonNullElse(lineage, ColumnLineage.NONE);
  }

  /** The definition after a load by {@code job}. */
  public static Definition of(Job job, Map<String, FirstSeen> debuts, Optional<Definition> before) {
    Map<String, String> companions = new TreeMap<>();
    before.ifPresent(it -> companions.putAll(it.companions));
    debuts.keySet().forEach(name -> job.companion(name).ifPresent(it -> companions.put(it, name)));
    Map<String, String> settings = settings(job, debuts);
    if (job.layout().loadedAt() != null) {
      settings.put(LOADED_AT, job.layout().loadedAt());
    }
    return new Definition(
        settings, debuts, companions, before.map(Definition::lineage).orElse(ColumnLineage.NONE));
  }

  /**
   * The same in other names. A dropped attribute loses its debut: if it comes again, it is new.
   *
   * @param columns the names that the table had
   * @param names the new name for each of them that is left
   */
  Definition renamed(Set<String> columns, Map<String, String> names, ColumnLineage now) {
    Map<String, FirstSeen> newDebuts = new LinkedHashMap<>();
    debuts.forEach(
        (name, debut) -> {
          if (names.containsKey(name) || !columns.contains(name)) {
            newDebuts.put(names.getOrDefault(name, name), debut);
          }
        });
    Map<String, String> newCompanions = new TreeMap<>();
    Map<String, String> newSettings = new LinkedHashMap<>(settings);
    Map<String, String> extraColumns = new LinkedHashMap<>();
    companions.forEach(
        (companion, attribute) -> {
          String newAttribute = names.getOrDefault(attribute, attribute);
          newCompanions.put(names.getOrDefault(companion, companion), newAttribute);
          for (Role role : Role.values()) {
            String column = newSettings.remove(extraColumn(attribute, role));
            if (column != null) {
              extraColumns.put(extraColumn(newAttribute, role), names.getOrDefault(column, column));
            }
          }
        });
    newSettings.putAll(extraColumns);
    return new Definition(newSettings, newDebuts, newCompanions, now);
  }

  /** Refuses a job that would read the stored rows in another way than they were written. */
  public void check(Job job) {
    settings(job, debuts)
        .forEach(
            (name, value) -> {
              String stored = settings.get(name);
              if (stored != null && !stored.equalsIgnoreCase(value)) {
                throw new RefusedException(
                    """
                    The job has %s: %s, but %s was built with %s. Put the setting back, or load \
                    into a new target."""
                        .formatted(name, value, job.target().name(), stored));
              }
            });
    checkLoadedAt(job);
    for (String attribute : debuts.keySet()) {
      Optional<String> companion = job.companion(attribute);
      if (companion.isPresent()
          && debuts.keySet().stream().anyMatch(companion.get()::equalsIgnoreCase)) {
        throw new RefusedException(
            """
            The role of %s needs a column %s, but that is one of the stored attributes. Give it \
            another name under `columns` or `layout`."""
                .formatted(attribute, companion.get()));
      }
    }
  }

  /** That column may come and go, but neither become an attribute nor overwrite one. */
  private void checkLoadedAt(Job job) {
    String before = settings.get(LOADED_AT);
    String now = job.layout().loadedAt();
    if (before != null && !before.equalsIgnoreCase(now) && job.role(before) != Role.IGNORE) {
      throw new RefusedException(
          "%s was loaded with layout.loaded_at: %s. Put the setting back, or give that column the role ignore."
              .formatted(job.target().name(), before));
    }
    if (now != null
        && !now.equalsIgnoreCase(before)
        && job.role(now) != Role.IGNORE
        && debuts.keySet().stream().anyMatch(now::equalsIgnoreCase)) {
      throw new RefusedException(
          "layout.loaded_at names %s, which is a stored attribute. Choose another name, or give that column the role ignore to let loads overwrite it."
              .formatted(now));
    }
  }

  private static Map<String, String> settings(Job job, Map<String, FirstSeen> debuts) {
    Layout layout = job.layout();
    Layout.Flag flag = layout.currentFlag();
    Map<String, String> settings = new LinkedHashMap<>();
    settings.put("key", job.key().toString());
    settings.put("layout.surrogate_key", layout.surrogateKey());
    settings.put("layout.valid_from", layout.validFrom());
    settings.put("layout.valid_to", layout.validTo());
    settings.put(
        "layout.current_flag",
        flag == null ? "null" : flag.name() + (flag.values().isEmpty() ? "" : " " + flag.values()));
    settings.put("layout.version", String.valueOf(layout.version()));
    settings.put("layout.operation", String.valueOf(layout.operation()));
    settings.put("layout.time", layout.time().name().toLowerCase(Locale.ROOT));
    settings.put("layout.end", layout.end().name().toLowerCase(Locale.ROOT));
    settings.put("layout.open_end", String.valueOf(layout.openEnd()));
    settings.put("layout.first_start", String.valueOf(layout.firstStart()));
    settings.put(
        "deletes",
        switch (job.deletes()) {
          case MARK, IGNORE -> Wording.word(job.deletes());
          case CLOSE, REMOVE -> "close or remove";
        });
    if (layout.time() == Layout.Time.DATE
        || layout.openEnd() != null
        || layout.firstStart() != null) {
      settings.put("timezone", job.timezone().normalized().getId().replaceFirst("^Z$", "UTC"));
    }
    for (String name : debuts.keySet()) {
      String setting = extraColumn(name, job.role(name));
      job.companion(name).ifPresent(companion -> settings.put(setting, companion));
    }
    return settings;
  }

  private static String extraColumn(String attribute, Role role) {
    return "the extra column of " + attribute + " in role " + role.label();
  }
}
