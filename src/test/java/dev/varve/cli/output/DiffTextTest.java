package dev.varve.cli.output;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class DiffTextTest {

  @Test
  void valuesThatWouldPrintAlikeAreQuoted() {
    assertThat(shown("Rene\u0301", "Ren\u00e9"))
        .containsExactly("\"Rene\\u0301\"", "\"Ren\\u00e9\"");
    assertThat(shown("cd  ", "cd")).containsExactly("\"cd  \"", "\"cd\"");
    assertThat(shown("null", null)).containsExactly("\"null\"", null);
    assertThat(shown("x".repeat(60) + "a", "x".repeat(60) + "b"))
        .containsExactly("…\"xxxxxxa\"", "…\"xxxxxxb\"");
    assertThat(shown("Rene", "Ren\u00e9")).containsExactly("Rene", "Ren\u00e9");
  }

  private static List<@Nullable String> shown(String old, @Nullable String now) {
    List<@Nullable String> pair = Arrays.asList(old, now);
    DiffText.tellApart(pair);
    return pair;
  }
}
