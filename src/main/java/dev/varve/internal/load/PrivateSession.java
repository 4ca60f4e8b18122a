package dev.varve.internal.load;

import dev.varve.internal.spark.JobLabel;
import dev.varve.internal.table.CommitTag;
import dev.varve.internal.table.DeltaSettings;
import dev.varve.internal.table.LogStores;
import dev.varve.job.Job;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.RuntimeConfig;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.Tuple2;
import scala.collection.Iterator;

/** A session with the caller's settings and Varve's on top, so that the caller's stays as it is. */
public final class PrivateSession {

  private static final Map<String, String> SETTINGS =
      Map.ofEntries(
          Map.entry("spark.sql.ansi.enabled", "true"),
          Map.entry("spark.sql.storeAssignmentPolicy", "ANSI"),
          Map.entry("spark.sql.caseSensitive", "false"),
          Map.entry("spark.sql.parser.quotedRegexColumnNames", "false"),
          Map.entry("spark.sql.variable.substitute", "false"),
          Map.entry("spark.sql.timestampType", "TIMESTAMP_LTZ"),
          Map.entry("spark.sql.datetime.java8API.enabled", "true"),
          // The JVM never compiles a longer method, so such code runs slower than without fusion.
          Map.entry("spark.sql.codegen.hugeMethodLimit", "8000"),
          // Each column taken from a hashed struct can double the constraints, and so the time that
          // planning takes. No query here gains a filter from them.
          Map.entry("spark.sql.constraintPropagation.enabled", "false"),
          Map.entry("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS"),
          Map.entry("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED"),
          Map.entry("spark.sql.parquet.int96RebaseModeInWrite", "CORRECTED"),
          // A file that cannot be read must not look like members that have gone.
          Map.entry("spark.sql.files.ignoreCorruptFiles", "false"),
          Map.entry("spark.sql.files.ignoreMissingFiles", "false"),
          // With a class loader for each session, every load would compile the same code again.
          Map.entry("spark.sql.artifact.isolation.enabled", "false"));

  /** Spark 4's defaults. Spark 3.5 would fail on a date such as 0001-01-01 from another writer. */
  private static final List<String> CORRECTED_UNLESS_SET =
      List.of(
          "spark.sql.parquet.datetimeRebaseModeInRead",
          "spark.sql.parquet.int96RebaseModeInRead",
          "spark.sql.avro.datetimeRebaseModeInRead",
          "spark.sql.legacy.timeParserPolicy");

  private static final String FILE_SPLITS = "spark.sql.files.minPartitionNum";

  private PrivateSession() {}

  /** Runs {@code work} with a new private session as the thread's active one, as Delta needs. */
  public static <T> T run(
      SparkSession caller, Job job, String step, Function<SparkSession, T> work) {
    SparkSession spark = copy(caller);
    SETTINGS.forEach(spark.conf()::set);
    DeltaSettings.ALWAYS.forEach(spark.conf()::set);
    spark.conf().set("spark.sql.session.timeZone", job.timezone().getId());

    // Else files are split by the executors of the moment, and so differently in a second read.
    setUnlessSet(spark, FILE_SPLITS, "" + spark.sparkContext().defaultParallelism());
    DeltaSettings.UNLESS_SET.forEach((name, value) -> setUnlessSet(spark, name, value));
    CORRECTED_UNLESS_SET.forEach(name -> setUnlessSet(spark, name, "CORRECTED"));

    LogStores.prepare(spark, job.target());
    Option<SparkSession> active = SparkSession.getActiveSession();
    SparkSession.setActiveSession(spark);
    Runnable withdraw = sendToTasks(caller, spark);
    try {
      return JobLabel.during(spark, job.name(), step, () -> work.apply(spark));
    } finally {
      withdraw.run();
      if (active.isDefined()) {
        SparkSession.setActiveSession(active.get());
      } else {
        SparkSession.clearActiveSession();
      }
    }
  }

  private static void setUnlessSet(SparkSession spark, String name, String value) {
    if (!spark.conf().getAll().contains(name)) {
      spark.conf().set(name, value);
    }
  }

  /**
   * Spark sends a session's settings to the tasks of a Dataset's action, but not of an RDD's. Only
   * those that the caller has too are sent here, as the others would seep into the caller's
   * queries.
   */
  private static Runnable sendToTasks(SparkSession caller, SparkSession spark) {
    SparkContext context = spark.sparkContext();
    scala.collection.Map<String, String> own = spark.conf().getAll();
    Map<String, @Nullable String> before = new HashMap<>();
    for (Iterator<String> it = caller.conf().getAll().keysIterator(); it.hasNext(); ) {
      String name = it.next();
      if (name.startsWith("spark.sql.") && own.contains(name)) {
        before.put(name, context.getLocalProperty(name));
        context.setLocalProperty(name, own.apply(name));
      }
    }
    return () -> before.forEach(context::setLocalProperty);
  }

  private static SparkSession copy(SparkSession caller) {
    SparkSession spark = caller.newSession();
    RuntimeConfig conf = spark.conf();
    scala.collection.Map<String, String> inherited = conf.getAll();
    for (Iterator<Tuple2<String, String>> it = caller.conf().getAll().iterator(); it.hasNext(); ) {
      Tuple2<String, String> setting = it.next();
      if (CommitTag.isSetting(setting._1())) {
        conf.unset(setting._1());
      } else if (!inherited.get(setting._1()).contains(setting._2())) {
        conf.set(setting._1(), setting._2());
      }
    }
    String catalog = caller.catalog().currentCatalog();
    String database = caller.catalog().currentDatabase();
    if (!catalog.equals(spark.catalog().currentCatalog())) {
      spark.catalog().setCurrentCatalog(catalog);
    }
    if (!database.equals(spark.catalog().currentDatabase())) {
      spark.catalog().setCurrentDatabase(database);
    }
    return spark;
  }
}
