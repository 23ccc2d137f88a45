package org.clustergym.internal.whatif;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.env.Measure;
import org.clustergym.internal.figure.Template;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.io.Format;
import org.clustergym.internal.io.ResultFolder;
import org.clustergym.internal.store.Home;

/**
 * What a {@link FleetStudy} found.
 *
 * @param unit what a case's size counts
 * @param cases the unchanged one first
 * @param fewest for each policy and load, the smallest case within the limits, or else the largest
 */
public record FleetAnswer(
    String trace,
    String headline,
    String unit,
    Map<String, Double> limits,
    List<Case> cases,
    List<Case> fewest,
    String command) {
  public static final Format<FleetAnswer> FORMAT =
      Format.of("clustergym-whatif-fleet", FleetAnswer.class);

  public static final String METHOD =
      "Each case is one replay of the whole log on a simulated cluster that starts empty. Small differences may be chance: `evaluate --against` gives intervals.";

  /** One replay. Its measures begin with the score. */
  public record Case(
      String policy,
      int size,
      double load,
      Map<String, Double> measures,
      double unplaceable,
      boolean withinLimits) {}

  static FleetAnswer of(
      String trace,
      String unit,
      Measure score,
      Map<String, Double> limits,
      List<Case> cases,
      List<Case> fewest,
      String command) {
    Case first = cases.get(0);
    Comparator<Case> byScore =
        Comparator.comparingDouble(each -> score.lowerIsBetter(value(each, score)));
    Case best =
        cases.stream()
            .filter(each -> each.size == first.size && each.load == first.load)
            .min(byScore)
            .orElseThrow();
    String headline =
        "On %d %s, %s has the best %s: %s%s."
            .formatted(
                first.size,
                unit,
                best.policy,
                score.name(),
                score.format(value(best, score)),
                best.equals(first)
                    ? ""
                    : ", against %s under %s"
                        .formatted(score.format(value(first, score)), first.policy));
    if (!limits.isEmpty()) {
      String stated =
          limits.entrySet().stream().map(Object::toString).collect(Collectors.joining(" and "));
      headline +=
          fewest.stream()
              .filter(each -> each.withinLimits && each.load == first.load)
              .min(Comparator.comparingInt(Case::size).thenComparing(byScore))
              .map(
                  each ->
                      " The fewest %s within %s are %d, under %s."
                          .formatted(unit, stated, each.size, each.policy))
              .orElse(" Even %d %s are not within %s.".formatted(fewest.get(0).size, unit, stated));
    }
    if (first.unplaceable > 0) {
      headline +=
          " It leaves out %,.0f of the log's rows, which could never run."
              .formatted(first.unplaceable);
    }
    return new FleetAnswer(trace, headline, unit, limits, cases, fewest, command);
  }

  private static double value(Case of, Measure measure) {
    return requireNonNull(of.measures.get(measure.name()));
  }

  public Tables.Table table(List<Case> shown) {
    List<String> header = new ArrayList<>(List.of("Policy", StringUtils.capitalize(unit), "Load"));
    header.addAll(cases.get(0).measures.keySet());
    if (!limits.isEmpty()) {
      header.add("Within limits");
    }
    return new Tables.Table(
        header,
        shown.stream().map(each -> new Tables.Row(cells(each), !each.withinLimits)).toList());
  }

  private List<String> cells(Case each) {
    return Stream.of(
            Stream.of(each.policy, Integer.toString(each.size), "%.2f".formatted(each.load)),
            each.measures.values().stream().map("%,.3f"::formatted),
            Stream.of(each.withinLimits ? "yes" : "no").limit(limits.size()))
        .flatMap(cells -> cells)
        .toList();
  }

  public static void requireReplaceable(Path folder) {
    FORMAT.requireReplaceable(folder.resolve(AnswerFiles.JSON));
    Disk.requireMarked(folder.resolve(AnswerFiles.PAGE), "the page of an answer", AnswerPage.TITLE);
  }

  public void write(Path folder) {
    Html html = new Html();
    html.text("h1", "", "What if: " + trace);
    html.text("p", "headline", headline);
    if (!fewest.isEmpty()) {
      html.text("h2", "", "The fewest " + unit);
      html.table(table(fewest));
    }
    html.text("h2", "", "The cases");
    html.table(table(cases));
    html.text("p", "note", METHOD);
    html.text("h2", "", "The command");
    html.text("pre", "", command);
    String page = Template.fill("whatif.html", Map.of("body", html.toString(), "charts", "{}"));
    requireReplaceable(folder);
    ResultFolder.replace(
        folder,
        Home.standard().accessOf(trace),
        List.of(),
        fresh -> {
          FORMAT.write(fresh.resolve(AnswerFiles.JSON), this);
          Disk.replace(fresh.resolve(AnswerFiles.PAGE), page.getBytes(UTF_8));
        });
  }
}
