package dev.varve.internal.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.mustachejava.DefaultMustacheFactory;
import com.github.mustachejava.Mustache;
import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.report.Growth.Point;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.text.Wording;
import dev.varve.job.Job;
import dev.varve.model.AuditReport;
import dev.varve.model.PastLoad;
import java.io.StringReader;
import java.io.StringWriter;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;

/**
 * A dimension's history as one page of HTML that needs no network and runs no script. Each part has
 * a fixed ceiling, so the page stays small whatever the table.
 */
public final class Report {

  private static final String TEMPLATE = "report.mustache";

  /** All that the template sees. */
  record Page(
      String name,
      String key,
      String period,
      String made,
      List<Figure> figures,
      List<Chart> charts,
      List<TimeAxis.Mark> marks,
      Activity activity,
      boolean sound,
      List<RuleResult> checks,
      boolean named,
      List<MemberChart> timelines) {}

  record Figure(String number, String label) {
    static Figure of(long number, String noun) {
      return new Figure(Wording.number(number), Wording.plural(number, noun));
    }
  }

  /** One rule of the audit. {@code broken} is empty if it holds. */
  record RuleResult(String rule, String broken, List<String> samples) {}

  private Report() {}

  /** Shows the timelines of {@code members}, or of the busiest if none is named. */
  public static String html(
      Job job, DimensionState state, AuditReport audit, List<Map<String, String>> members) {
    Shape shape = state.shape();
    Histories histories = new Histories(state.requireDimension(), shape);
    List<Histories.Member> chosen = histories.of(members);
    Growth growth = Growth.of(job, histories.counted());
    TimeAxis axis = growth.axis();
    List<PastLoad> loads = state.history().pastLoads();
    List<String> attributes = List.of(shape.attributes().fieldNames());
    boolean empty = growth.points().isEmpty();

    return render(
        new Page(
            ReportText.cut(job.name()),
            ReportText.cut(String.join(" · ", job.key())),
            empty ? "" : axis.time(axis.first()) + " to " + axis.time(axis.last()),
            "%s (%s)".formatted(Wording.time(Instant.now(), job.timezone()), job.timezone()),
            figures(audit, loads),
            empty ? List.of() : charts(growth),
            empty ? List.of() : axis.marks(),
            Activity.of(job, loads),
            audit.sound(),
            audit.findings().stream().map(Report::check).toList(),
            !members.isEmpty(),
            chosen.stream().map(member -> MemberChart.of(member, attributes, axis)).toList()));
  }

  private static List<Figure> figures(AuditReport audit, List<PastLoad> loads) {
    long standing =
        loads.stream().filter(it -> it.action() == PastLoad.Action.LOAD && !it.undone()).count();
    return List.of(
        Figure.of(audit.current(), "current member"),
        Figure.of(audit.members(), "known member"),
        Figure.of(audit.rows(), "row"),
        Figure.of(standing, "load"));
  }

  private static List<Chart> charts(Growth growth) {
    return List.of(
        Chart.of("Members present", growth, Point::members, false),
        Chart.of("Versions begun", growth, Point::versions, true));
  }

  private static RuleResult check(AuditReport.Finding finding) {
    return new RuleResult(
        finding.rule().text(),
        finding.rows() == 0 ? "" : Wording.count(finding.rows(), "row"),
        finding.samples().keySet().stream().map(ReportText::cut).toList());
  }

  private static String render(Page page) {
    String template =
        Uncheck.get(() -> IOUtils.toString(Report.class.getResource(TEMPLATE), UTF_8));
    Mustache compiled = new DefaultMustacheFactory().compile(new StringReader(template), TEMPLATE);
    return compiled.execute(new StringWriter(), page).toString();
  }
}
