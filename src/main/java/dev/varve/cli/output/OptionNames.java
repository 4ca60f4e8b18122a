package dev.varve.cli.output;

import java.util.List;
import java.util.Map;

/** The library's messages name its own options. On the command line they are these flags. */
public final class OptionNames {

  private static final List<Map.Entry<String, String>> FLAGS =
      List.of(
          Map.entry(" and LoadOptions.force", " --force"),
          Map.entry("LoadOptions.force", "--force"),
          Map.entry("AdoptOptions.force", "--force"),
          Map.entry("LoadOptions.asOf", "--as-of"),
          Map.entry("LoadOptions.skip", "--skip"),
          Map.entry("LoadOptions.source", "--source"),
          Map.entry("LookupOptions.keys", "--key"),
          Map.entry("LookupOptions.at", "--at"),
          Map.entry("LookupOptions.column", "--column"),
          Map.entry("the argument force", "--force"));

  private OptionNames() {}

  public static String asFlags(String message) {
    String text = message;
    for (Map.Entry<String, String> flag : FLAGS) {
      text = text.replace(flag.getKey(), flag.getValue());
    }
    return text;
  }
}
