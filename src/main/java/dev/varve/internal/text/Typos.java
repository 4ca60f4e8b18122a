package dev.varve.internal.text;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;
import org.apache.commons.text.similarity.JaroWinklerSimilarity;

/** Finds what a mistyped name was meant to be. */
public final class Typos {

  private Typos() {}

  /** The name in {@code known}, which must not be empty, that is most like {@code typed}. */
  public static String nearest(String typed, Collection<String> known) {
    JaroWinklerSimilarity similarity = new JaroWinklerSimilarity();
    String word = typed.toLowerCase(Locale.ROOT);
    return Collections.max(
        known, Comparator.comparing(name -> similarity.apply(word, name.toLowerCase(Locale.ROOT))));
  }
}
