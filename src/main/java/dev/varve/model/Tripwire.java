package dev.varve.model;

import static org.apache.spark.sql.functions.udf;

import dev.varve.model.Observations.Check;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF0;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.util.TaskCompletionListener;

/** Runs a check inside a write, where a failure still stops the commit. */
public final class Tripwire implements UDF0<Boolean> {

  private static final long serialVersionUID = 1L;

  /** Broadcast, as a check holds a Hadoop configuration, which is slow to ship with each task. */
  private final Broadcast<Check> check;

  /** Each task deserialises a copy of its own. */
  private transient boolean armed;

  private Tripwire(Broadcast<Check> check) {
    this.check = check;
  }

  /** A column that is always true, and fails each task that reads it if the check then fails. */
  public static Column afterEachTask(SparkSession spark, Check check) {
    Broadcast<Check> shared =
        JavaSparkContext.fromSparkContext(spark.sparkContext()).broadcast(check);
    return udf(new Tripwire(shared), DataTypes.BooleanType).asNondeterministic().apply();
  }

  @Override
  public Boolean call() {
    if (!armed) {
      armed = true;
      TaskCompletionListener runCheck = task -> check.value().run();
      TaskContext.get().addTaskCompletionListener(runCheck);
    }
    return true;
  }
}
