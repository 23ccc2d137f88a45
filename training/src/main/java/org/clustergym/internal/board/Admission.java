package org.clustergym.internal.board;

import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.env.Catalog;
import org.clustergym.env.Scenario;
import org.clustergym.internal.evaluation.Episodes;
import org.clustergym.internal.evaluation.Result;
import org.clustergym.scenario.Settings;

/** Finds the table that a finished result belongs in, or says why there is none. */
final class Admission {
  private Admission() {}

  /** One with the result's rules, and if there is one, with its limits on the rows too. */
  static Ranking tableFor(Result result, List<Ranking> tables, Path file) {
    List<Ranking> alike = alike(result, tables);
    return alike.stream()
        .filter(table -> objection(result, table.episodes()).isEmpty())
        .min(Comparator.comparing(table -> !showsAlike(result, table.episodes().scenario())))
        .orElseThrow(
            () ->
                new InputException(
                    "%s cannot join this leaderboard: %s"
                        .formatted(
                            file,
                            alike.isEmpty()
                                ? "the suite has no table of the %s split of %s. Choose a suite that has"
                                    .formatted(result.split(), result.scenario())
                                : objection(result, alike.get(0).episodes()).orElseThrow()
                                    + ". Evaluate it as in: "
                                    + alike.get(0).episodes().command("P"))));
  }

  /** The result's own limits on the rows, as settings. */
  static Map<String, String> limitsOf(Result result, Scenario scenario) {
    Map<String, String> limits = Settings.of(result.config()).asText();
    limits.keySet().retainAll(scenario.source().fixedShape().keySet());
    return limits;
  }

  /** Whether it had the scenario's limits on the rows, or lost no row where that has no limit. */
  static boolean showsAlike(Result result, Scenario scenario) {
    return limitsOf(result, scenario).entrySet().stream()
        .allMatch(
            limit -> {
              String tables = scenario.config().text(limit.getKey());
              return tables.equals(limit.getValue())
                  || (tables.equals("0") && !result.mayHaveHiddenRows());
            });
  }

  /** The tables of the result's scenario and split. */
  static List<Ranking> alike(Result result, List<Ranking> tables) {
    return tables.stream()
        .filter(
            table ->
                table.episodes().scenario().id().equals(result.scenario())
                    && table.episodes().split().equals(result.split()))
        .toList();
  }

  /** A result may have more episodes than the table, which takes the first. */
  private static Optional<String> objection(Result result, Episodes table) {
    Map<String, String> own = Settings.of(result.config()).asText();
    Scenario scenario = table.scenario();
    Predicate<String> isRule = Catalog.rules(scenario.id());
    // A setting that a later release added is missing from an earlier result.
    Stream<Optional<String>> rules =
        scenario.config().asText().entrySet().stream()
            .filter(setting -> isRule.test(setting.getKey()))
            .map(
                setting ->
                    differs(
                        "rule " + setting.getKey(),
                        own.getOrDefault(
                            setting.getKey(),
                            Catalog.defaults(scenario.id()).text(setting.getKey())),
                        setting.getValue()));
    return Stream.concat(
            rules,
            Stream.of(
                differs(
                    "trace fingerprint",
                    result.traceFingerprint(),
                    scenario.source().matches(result.traceFingerprint())
                        ? result.traceFingerprint()
                        : scenario.source().fingerprint()),
                differs("seed", result.seed().toString(), Long.toString(table.seed())),
                differs(
                    "number of episodes",
                    "" + Math.min(result.episodes().size(), table.count()),
                    "" + table.count())))
        .flatMap(Optional::stream)
        .findFirst();
  }

  private static Optional<String> differs(String what, String own, String tables) {
    return own.equals(tables)
        ? Optional.empty()
        : Optional.of("its %s is %s, and the table's is %s".formatted(what, own, tables));
  }
}
