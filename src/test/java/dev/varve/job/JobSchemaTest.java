package dev.varve.job;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Keeps what editors offer, and what the manual lists, in step with what the code reads. */
class JobSchemaTest {

  private static final Map<String, List<String>> SECTIONS =
      Map.ofEntries(
          Map.entry("", JobSettings.JOB),
          Map.entry("/properties/target", JobSettings.TARGET),
          Map.entry("/properties/snapshots", SourceSettings.SNAPSHOTS),
          Map.entry("/properties/changes", SourceSettings.CHANGES),
          Map.entry("/properties/changes/properties/partial", SourceSettings.PARTIAL),
          Map.entry("/properties/changes/properties/incremental", SourceSettings.INCREMENTAL),
          Map.entry("/properties/timelines", SourceSettings.TIMELINES),
          Map.entry("/properties/joined", JoinSettings.JOINED),
          Map.entry("/$defs/partner", JoinSettings.WITH),
          Map.entry("/properties/layout", LayoutSettings.LAYOUT),
          Map.entry("/properties/guards", JobSettings.GUARDS),
          Map.entry("/$defs/unknownMember", UnknownMember.SETTINGS),
          Map.entry("/$defs/flag", LayoutSettings.FLAG),
          Map.entry("/$defs/rule", ColumnSettings.RULE),
          Map.entry("/$defs/spelledType", ColumnSettings.TYPE));

  private final JsonNode schema = new ObjectMapper().readTree(new File("conf/job.schema.json"));

  JobSchemaTest() throws IOException {}

  @Test
  void namesTheSettingsThatTheCodeReads() {
    SECTIONS.forEach(
        (at, known) ->
            assertThat(schema.at(at + "/properties").fieldNames())
                .toIterable()
                .as(at)
                .containsExactlyInAnyOrderElementsOf(known));
    schema
        .findValuesAsText("$ref")
        .forEach(ref -> assertThat(schema.at(ref.substring(1)).isObject()).as(ref).isTrue());
  }

  @Test
  void offersTheChoicesThatTheCodeTakes() {
    Function<Enum<?>, String> word = it -> it.name().toLowerCase(Locale.ROOT);
    assertChoices("/$defs/role", Role.values(), Role::label);
    assertChoices("/properties/type", DimensionType.values(), DimensionType::label);
    assertChoices("/properties/deletes", Job.Deletes.values(), word);
    assertChoices("/properties/new_columns", Job.NewColumns.values(), word);
    assertChoices("/properties/bad_rows", Job.BadRows.values(), word);
    assertChoices("/properties/layout/properties/time", Layout.Time.values(), word);
    assertChoices("/properties/layout/properties/end", Layout.End.values(), word);
    assertChoices("/properties/timelines/properties/end", Layout.End.values(), word);
  }

  @Test
  void statesTheDefaultsThatTheCodeHas() {
    ObjectNode spelledOut = defaults(schema).put("key", "id");
    spelledOut.putObject("target").put("path", "dim");
    spelledOut.set("layout", defaults(schema.at("/properties/layout")));
    spelledOut.set("guards", defaults(schema.at("/properties/guards")));

    assertThat(spelledOut.get("layout")).hasSameSizeAs(LayoutSettings.LAYOUT);
    assertThat(JobFile.parse("a", spelledOut.toString(), "/"))
        .isEqualTo(JobFile.parse("a", "{key: id, target: {path: dim}}", "/"));
  }

  @Test
  void theManualNamesEverySetting() throws IOException {
    String page = Files.readString(Path.of("docs/job-file.md"));
    SECTIONS.values().stream()
        .flatMap(List::stream)
        .forEach(name -> assertThat(page).containsAnyOf("`" + name + "`", name + ":"));
  }

  private <E> void assertChoices(String at, E[] choices, Function<? super E, String> word) {
    List<String> offered = new ArrayList<>();
    schema.at(at + "/anyOf/0/enum").forEach(choice -> offered.add(choice.asText()));
    assertThat(offered).as(at).hasSameElementsAs(Arrays.stream(choices).<String>map(word).toList());
  }

  private static ObjectNode defaults(JsonNode section) {
    ObjectNode defaults = new ObjectMapper().createObjectNode();
    section.get("properties").properties().stream()
        .filter(setting -> setting.getValue().has("default"))
        .forEach(setting -> defaults.set(setting.getKey(), setting.getValue().get("default")));
    return defaults;
  }
}
