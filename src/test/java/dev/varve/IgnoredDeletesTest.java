package dev.varve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.varve.model.RefusedException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class IgnoredDeletesTest {
  private static final String IGNORE = Bed.CHANGES + "deletes: ignore\nguards: {max_closed: 0}";

  @Tag("ci")
  @ParameterizedTest
  @EnumSource(names = {"BROADCAST", "JOIN"})
  void aLateSnapshotHoldsUntilTheNextThatListsTheMember(Way way) {
    Bed bed = way.bed(IGNORE);
    bed.snapshot(1, "A:red B:red C:red D:red");
    assertThat(bed.snapshot(3, "A:red").counts().closed()).isZero();

    // Planning a member would give it its hash back.
    new Foreign(bed).sql("UPDATE $dim SET _hash = NULL WHERE id = 'D'");
    bed.snapshot(5, "A:red B:red");
    assertThat(bed.show("isnull(_hash)")).isEqualTo("false false false true");

    bed.snapshot(2, "A:blue B:blue C:blue");
    assertThat(bed.histories())
        .containsExactly(
            entry("A", "red[1,2) blue[2,3) red[3,)"),
            entry("B", "red[1,2) blue[2,5) red[5,)"),
            entry("C", "red[1,2) blue[2,)"),
            entry("D", "red[1,)"));
  }

  @Test
  void aDeleteSaysNothingAndTheSettingCannotChange() {
    Bed bed = Bed.of(IGNORE);
    assertThat(bed.changes("A:red@1 A:del@2 B:del@2 C:red@1 C:del@1").counts().closed()).isZero();
    assertThat(bed.histories()).containsExactly(entry("A", "red[1,)"), entry("C", "red[1,)"));

    assertThatThrownBy(() -> bed.snapshot(3, "")).hasMessageContaining("empty snapshot");
    assertThatThrownBy(() -> bed.with(Bed.CHANGES).changes("A:del@4"))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("was built with ignore");
  }
}
