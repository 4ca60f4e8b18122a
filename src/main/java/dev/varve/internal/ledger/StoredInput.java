package dev.varve.internal.ledger;

import com.fasterxml.jackson.databind.util.StdConverter;
import dev.varve.model.Input;
import dev.varve.model.Input.FeedRange;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Completes an input as the ledger reads it. Only its name records the versions of a feed. */
final class StoredInput extends StdConverter<Input, Input> {

  private static final Pattern FEED =
      Pattern.compile("(?<table>.*) \\((?<read>rows|changes) of version (?<first>\\d+) to \\d+\\)");

  @Override
  public Input convert(Input stored) {
    Matcher name = FEED.matcher(stored.name());
    if (stored.version() == null || !name.matches()) {
      return stored;
    }
    boolean whole = name.group("read").equals("rows");
    long first = Long.parseLong(name.group("first"));
    return stored.withFeed(new FeedRange(name.group("table"), whole, first, stored.version()));
  }
}
