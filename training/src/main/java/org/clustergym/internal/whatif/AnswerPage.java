package org.clustergym.internal.whatif;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.clustergym.internal.figure.Plot;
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
  private final StringBuilder html = new StringBuilder();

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
    text("h1", "", "What if: " + answer.trace());
    text("p", "headline", answer.headline());
    html.append(answer.trusted() ? "<div class=\"verdict\">" : "<div class=\"verdict bad\">");
    text("strong", "", answer.trusted() ? "Trusted." : "Not trusted.");
    html.append(' ').append(Plot.escaped(answer.verdict()));
    list(answer.unmodelled());
    html.append("</div>\n");
  }

  private void searches() {
    if (!Tables.fewest(answer).rows().isEmpty()) {
      text("h2", "", "The fewest nodes");
      table(Tables.fewest(answer));
    }
    Answer.Recommendation advice = answer.recommendation();
    if (advice != null && !advice.lines().isEmpty()) {
      text("h2", "", advice.confirmed() ? "Recommended weights" : "Weights that failed the check");
      text("pre", "", String.join("\n", advice.lines()));
      table(Tables.checks(advice));
    }
  }

  private void cases() {
    text("h2", "", "The cases");
    table(Tables.waits(answer));
    text("p", "note", Tables.method(answer));
    list(Tables.notes(answer));
    html.append("<div class=\"pair\">");
    if (answer.cases().stream().skip(1).anyMatch(each -> each.lost() == 0)) {
      figure("changes", "Change in mean wait");
    }
    figure("cases", "Mean wait by " + study.periods.unit() + " of submission");
    html.append("</div>\n");
    text("h2", "", "What each case uses");
    text("p", "note", "Over the log's %s.".formatted(Words.time(setup.spanS())));
    table(Tables.usage(answer));
  }

  private void breakdowns() {
    text("h2", "", "Who gains and who loses");
    Answer.Case subject = Headline.subject(answer.cases()).orElse(answer.cases().get(0));
    for (Answer.Case each : answer.cases()) {
      html.append(each.equals(subject) ? "<details open>" : "<details>");
      text("summary", "", each.name() + (each.lost() > 0 ? " (cannot run every job)" : ""));
      html.append("<div class=\"pair\">");
      Stream.of("size", "partition", "user").forEach(by -> breakdown(each, by));
      table(Tables.pools(each));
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
    table(Tables.groups(by, shown, of.equals(answer.cases().get(0))));
    if (shown.size() < all.size()) {
      text("p", "note", "Those that lose most, then the busiest. whatif.json has more.");
    }
    html.append("</div>");
  }

  private void pending() {
    if (!answer.pending().isEmpty()) {
      text("h2", "", "When the pending jobs start");
      text(
          "p",
          "note",
          "Later jobs may overtake them, so these are estimates. pending.csv, beside this page, has all %,d."
              .formatted(answer.pending().size()));
      table(Tables.pending(answer, MOST_PENDING));
    }
  }

  private void fidelity() {
    if (answer.recorded() != null) {
      text("h2", "", "How true the replay is");
      html.append("<div class=\"pair\">");
      figure("fidelity", "Recorded and replayed wait by " + study.periods.unit());
      html.append("<div>");
      table(Tables.fidelity(answer, "size"));
      table(Tables.fidelity(answer, "partition"));
      html.append("</div></div><details>");
      text("summary", "", "By " + study.periods.unit());
      table(Tables.fidelity(answer, study.periods.by()));
      html.append("</details>\n");
    }
  }

  private void setup() {
    text("h2", "", "The cluster");
    list(setup.cluster());
    html.append(setup.settings().size() <= MOST_SETTINGS ? "<details open>" : "<details>");
    text("summary", "", "The unchanged replay's settings");
    text(
        "pre",
        "",
        setup.settings().entrySet().stream()
            .map(each -> each.getKey() + "=" + each.getValue())
            .collect(Collectors.joining("\n")));
    html.append("</details>\n");
    text("h2", "", "The command");
    text("pre", "", setup.command());
    text("p", "note", "jobs.csv, beside this page, has each job's wait in each case.");
  }

  private void figure(String id, String caption) {
    html.append(
        """
        <figure><figcaption class="controls">%2$s<button data-save="%1$s">Save as SVG</button></figcaption>
        <div id="%1$s" class="chart" role="img" aria-label="%2$s"></div></figure>
        """
            .formatted(id, caption));
  }

  private void table(Tables.Table table) {
    if (table.rows().isEmpty()) {
      return;
    }
    html.append("<div class=\"scroll\"><table><thead><tr>");
    table.header().forEach(cell -> text("th", "", cell));
    html.append("</tr></thead>\n");
    for (Tables.Row row : table.rows()) {
      html.append(row.bad() ? "<tr class=\"bad\">" : "<tr>");
      row.cells().forEach(cell -> text("td", "", cell));
      html.append("</tr>\n");
    }
    html.append("</table></div>\n");
  }

  private void list(List<String> items) {
    if (!items.isEmpty()) {
      html.append("<ul>");
      items.forEach(item -> text("li", "", item));
      html.append("</ul>\n");
    }
  }

  private void text(String tag, String style, String text) {
    html.append('<').append(tag).append(style.isEmpty() ? ">" : " class=\"" + style + "\">");
    html.append(Plot.escaped(text)).append("</").append(tag).append('>');
  }
}
