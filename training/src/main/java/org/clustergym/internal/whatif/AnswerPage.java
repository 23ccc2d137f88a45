package org.clustergym.internal.whatif;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.clustergym.internal.figure.Template;

/** An answer as one page. Its words and tables need no script, and names in it stay text. */
final class AnswerPage {
  static final String TITLE = "<title>ClusterGym what-if</title>";

  private static final int MOST_GROUPS = 12;
  private static final int MOST_PENDING = 100;
  private static final int MOST_SETTINGS = 50;

  private final Study study;
  private final Answer answer;
  private final Answer.Setup setup;
  private final Html html = new Html();

  private AnswerPage(Study study) {
    this.study = study;
    answer = study.answer();
    setup = Objects.requireNonNull(answer.setup());
  }

  static String of(Study study) {
    AnswerPage page = new AnswerPage(study);
    page.opening();
    page.searches();
    page.cases();
    page.breakdowns();
    page.pending();
    page.fidelity();
    page.setup();
    return Template.fill(
        "whatif.html",
        Map.of("body", page.html.toString(), "charts", Template.data(Charts.of(study))));
  }

  private void opening() {
    html.text("h1", "", "What if: " + answer.trace());
    html.text("p", "headline", answer.headline());
    html.append(answer.trusted() ? "<div class=\"verdict\">" : "<div class=\"verdict bad\">");
    html.text("strong", "", answer.trusted() ? "Trusted." : "Not trusted.");
    html.append(" " + Template.escaped(answer.verdict()));
    html.list(answer.unmodelled());
    html.append("</div>\n");
  }

  private void searches() {
    if (!Tables.fewest(answer).rows().isEmpty()) {
      html.text("h2", "", "The fewest nodes");
      html.table(Tables.fewest(answer));
    }
    Answer.Recommendation advice = answer.recommendation();
    if (advice != null && !advice.lines().isEmpty()) {
      html.text(
          "h2", "", advice.confirmed() ? "Recommended weights" : "Weights that failed the check");
      html.text("pre", "", String.join("\n", advice.lines()));
      html.table(Tables.checks(advice));
    }
  }

  private void cases() {
    html.text("h2", "", "The cases");
    html.table(Tables.waits(answer));
    html.text("p", "note", Tables.method(answer));
    html.list(Tables.notes(answer));
    html.append("<div class=\"pair\">");
    if (answer.cases().stream().skip(1).anyMatch(each -> each.lost() == 0)) {
      figure("changes", "Change in mean wait");
    }
    figure("cases", "Mean wait by " + study.periods.unit() + " of submission");
    html.append("</div>\n");
    html.text("h2", "", "What each case uses");
    html.text("p", "note", "Over the log's %s.".formatted(Words.time(setup.spanS())));
    html.table(Tables.usage(answer));
  }

  private void breakdowns() {
    html.text("h2", "", "Who gains and who loses");
    Answer.Case subject = Headline.subject(answer.cases()).orElse(answer.cases().get(0));
    for (Answer.Case each : answer.cases()) {
      html.append(each.equals(subject) ? "<details open>" : "<details>");
      html.text("summary", "", each.name() + (each.lost() > 0 ? " (cannot run every job)" : ""));
      html.append("<div class=\"pair\">");
      Stream.of("size", "partition", "user").forEach(by -> breakdown(each, by));
      html.table(Tables.pools(each));
      html.append("</div></details>\n");
    }
  }

  /** Of many groups it shows the worst losers, and then the busiest. */
  private void breakdown(Answer.Case of, String by) {
    List<Answer.CaseGroup> all = of.groups().stream().filter(g -> g.by().equals(by)).toList();
    if (all.size() == 1 && all.get(0).name().equals(LoggedJobs.UNNAMED)) {
      return;
    }
    List<Answer.CaseGroup> shown =
        all.size() <= MOST_GROUPS
            ? all
            : Stream.concat(
                    Cases.losers(all).stream(),
                    all.stream().sorted(Comparator.comparingInt(group -> -group.jobs())))
                .distinct()
                .limit(MOST_GROUPS)
                .toList();
    html.append("<div>");
    html.table(Tables.groups(by, shown, of.equals(answer.cases().get(0))));
    if (shown.size() < all.size()) {
      html.text("p", "note", "Those that lose most, then the busiest. whatif.json has more.");
    }
    html.append("</div>");
  }

  private void pending() {
    if (!answer.pending().isEmpty()) {
      html.text("h2", "", "When the pending jobs start");
      html.text(
          "p",
          "note",
          "Later jobs may overtake them, so these are estimates. pending.csv, beside this page, has all %,d."
              .formatted(answer.pending().size()));
      html.table(Tables.pending(answer, MOST_PENDING));
    }
  }

  private void fidelity() {
    if (answer.recorded() != null) {
      html.text("h2", "", "How true the replay is");
      html.append("<div class=\"pair\">");
      figure("fidelity", "Recorded and replayed wait by " + study.periods.unit());
      html.append("<div>");
      html.table(Tables.fidelity(answer, "size"));
      html.table(Tables.fidelity(answer, "partition"));
      html.append("</div></div><details>");
      html.text("summary", "", "By " + study.periods.unit());
      html.table(Tables.fidelity(answer, study.periods.by()));
      html.append("</details>\n");
    }
  }

  private void setup() {
    html.text("h2", "", "The cluster");
    html.list(setup.cluster());
    html.append(setup.settings().size() <= MOST_SETTINGS ? "<details open>" : "<details>");
    html.text("summary", "", "The unchanged replay's settings");
    html.text(
        "pre",
        "",
        setup.settings().entrySet().stream()
            .map(each -> each.getKey() + "=" + each.getValue())
            .collect(Collectors.joining("\n")));
    html.append("</details>\n");
    html.text("h2", "", "The command");
    html.text("pre", "", setup.command());
    html.text("p", "note", "jobs.csv, beside this page, has each job's wait in each case.");
  }

  private void figure(String id, String caption) {
    html.append(
        """
        <figure><figcaption class="controls">%2$s<button data-save="%1$s">Save as SVG</button></figcaption>
        <div id="%1$s" class="chart" role="img" aria-label="%2$s"></div></figure>
        """
            .formatted(id, caption));
  }
}
