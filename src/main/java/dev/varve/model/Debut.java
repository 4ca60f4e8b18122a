package dev.varve.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import java.time.Instant;

/**
 * When an attribute first appeared.
 *
 * @param at the earliest observation that had it; only earlier ones may lack it
 * @param loadId the load that added it; a null in a row written before is no observed value
 */
public record Debut(@JsonProperty("at") Instant at, @JsonProperty("load_id") long loadId)
    implements Serializable {

  /** The debut of an attribute that the table had before Varve knew it. */
  public static final Debut ALWAYS = new Debut(Instant.parse("0001-01-01T00:00:00Z"), 0);
}
