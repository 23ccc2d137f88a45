package org.clustergym.internal.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import org.clustergym.env.EpisodeResult;
import org.clustergym.env.Measure;
import org.clustergym.internal.board.Sheets;
import org.clustergym.internal.evaluation.Comparison;
import org.clustergym.internal.evaluation.Episodes;
import org.clustergym.internal.evaluation.MeasureSet;
import org.clustergym.internal.evaluation.Result;
import org.clustergym.internal.io.Json;
import org.clustergym.scenario.Ledger;

/** What {@code evaluate} prints, as text and as JSON. */
final class ResultText {
  private final Episodes episodes;
  private final Result result;
  private final Measure score;
  private final ObjectNode json;
  private final StringBuilder text = new StringBuilder();

  ResultText(String scenarioName, Episodes episodes, Result result) {
    this.episodes = episodes;
    this.result = result;
    score = episodes.scenario().score();
    json = Result.FORMAT.toJson(result);
    text.append(
        "%s%s on %s, %d %s episodes: %s\n"
            .formatted(
                result.policy(),
                result.clairvoyant() ? " (clairvoyant)" : "",
                scenarioName,
                episodes.count(),
                episodes.split(),
                headline(result)));
    TextTable details = new TextTable();
    result.details().forEach((name, value) -> details.row("  " + name, "%,.3f".formatted(value)));
    text.append(details);
    if (result.details().getOrDefault(EpisodeResult.HIDDEN_ROWS.name(), 0.0) > 0) {
      text.append(
              "A limit hid rows from it. Compare it only with results of the same settings, as in: ")
          .append(episodes.command("P"))
          .append('\n');
    }
    result
        .altered()
        .forEach(change -> text.append("The trace is altered: ").append(change).append('\n'));
    result
        .differsFromRun()
        .forEach(difference -> text.append("Unlike in training, ").append(difference).append('\n'));
  }

  private String headline(Result of) {
    String waits =
        " (p99 wait %.0f s, wait by size %.1f s)".formatted(of.p99WaitS(), of.sizeWeightedWaitS());
    return (score.unit().equals("s")
            ? "score %.1f s".formatted(of.score())
            : "%s %.2f".formatted(score.name().replace('_', ' '), of.score()))
        + (of.unplaceable() == 0
            ? ""
            : ", with %s unplaceable".formatted(Sheets.count(of.unplaceable())))
        + (episodes.scenario().source().timed() && !of.hasOnlyScore() ? waits : "");
  }

  void addRecorded(Result recorded) {
    double meanWait = recorded.details().getOrDefault(Ledger.MEAN_WAIT.name(), recorded.score());
    json.putObject("recorded")
        .put("score", recorded.score())
        .put("mean_wait_s", meanWait)
        .put("p99_wait_s", recorded.p99WaitS())
        .put("size_weighted_wait_s", recorded.sizeWeightedWaitS());
    text.append(
        "The log recorded a mean wait of %.1f s, and this replay has %.1f s. For where they differ, see: clustergym whatif\n"
            .formatted(
                meanWait, result.details().getOrDefault(Ledger.MEAN_WAIT.name(), result.score())));
  }

  void compareWith(Result other) {
    Comparison comparison = Comparison.of(result, other, episodes.statistics());
    MeasureSet measures = MeasureSet.of(episodes.newCursor().apply(0), episodes.scenario());
    Map<String, Comparison> all =
        Comparison.byMeasure(measures, result, other, episodes.statistics());
    json.set("against", Json.MAPPER.<ObjectNode>valueToTree(comparison).putPOJO("measures", all));
    text.append(comparison.describe(score)).append('\n');
    for (Measure measure : measures.besideScore()) {
      Comparison each = all.get(measure.name());
      if (each != null && each.difference() != 0) {
        text.append("  %s: %s\n".formatted(measure.name(), each.describe(measure)));
      }
    }
  }

  ObjectNode json() {
    return json;
  }

  String text() {
    return text.toString();
  }
}
