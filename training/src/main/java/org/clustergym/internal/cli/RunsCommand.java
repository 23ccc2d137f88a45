package org.clustergym.internal.cli;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;
import org.clustergym.cli.Subcommand;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.network.Checkpoint;
import org.clustergym.internal.network.RunDescription;
import org.clustergym.scenario.Settings;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "runs",
    description = "Tabulate training runs by the settings in which they differ.")
final class RunsCommand implements Subcommand {

  @Parameters(
      paramLabel = "DIR",
      arity = "1..*",
      description = "A run's folder, or a folder of them.")
  private List<Path> folders;

  @Mixin private Output output;

  private record Run(
      Path folder,
      RunDescription description,
      Map<String, String> settings,
      Map<String, Double> validation) {}

  /** Runs that differ only in their seed. The figures are null where none has been validated. */
  record Group(
      Map<String, String> settings,
      List<String> seeds,
      List<String> runs,
      @Nullable Double validationScore,
      @Nullable Double least,
      @Nullable Double most,
      @Nullable Double validationReturn,
      @Nullable Double validationGoalCost) {}

  @Override
  public void run() {
    List<Run> runs =
        folders.stream().flatMap(RunDescription::runsIn).distinct().map(RunsCommand::read).toList();
    if (runs.isEmpty()) {
      throw new InputException(
          "there is no training run in "
              + folders
              + ". Give the --out of train, or a folder of them");
    }
    List<String> differing =
        runs.stream()
            .flatMap(run -> run.settings.keySet().stream())
            .distinct()
            .filter(
                key ->
                    runs.stream()
                            .map(run -> run.settings.get(key))
                            .filter(Objects::nonNull)
                            .distinct()
                            .count()
                        > 1)
            .toList();
    List<Group> groups =
        runs.stream()
            .collect(
                Collectors.groupingBy(
                    run ->
                        differing.stream().map(key -> run.settings.getOrDefault(key, "")).toList(),
                    LinkedHashMap::new,
                    Collectors.toList()))
            .values()
            .stream()
            .map(same -> group(differing, same))
            .sorted(
                Comparator.comparingDouble(
                    group ->
                        group.validationGoalCost != null
                            ? group.validationGoalCost
                            : -Objects.requireNonNullElse(
                                group.validationReturn, -Double.MAX_VALUE)))
            .toList();
    TextTable table =
        new TextTable()
            .row(
                Stream.concat(
                        differing.stream(),
                        Stream.of(
                            "seeds",
                            "validation score",
                            "least",
                            "most",
                            "return",
                            "goal cost",
                            "runs"))
                    .toArray());
    for (Group group : groups) {
      table.row(
          Stream.of(
                  group.settings.values().stream(),
                  Stream.of("" + group.seeds.size()),
                  Stream.of(
                          group.validationScore,
                          group.least,
                          group.most,
                          group.validationReturn,
                          group.validationGoalCost)
                      .map(figure -> figure == null ? "" : "%.2f".formatted(figure)),
                  Stream.of(String.join(" ", group.runs)))
              .flatMap(cells -> cells)
              .toArray());
    }
    output.print(
        Json.object().putPOJO("differing", differing).putPOJO("groups", groups), table.toString());
  }

  private static Run read(Path folder) {
    RunDescription run = RunDescription.of(folder).orElseThrow();
    Map<String, String> settings = new LinkedHashMap<>(Map.of("scenario", run.scenario()));
    settings.putAll(Settings.of(run.config()).asText());
    settings.put("trace_fingerprint", StringUtils.left(run.traceFingerprint(), 20));
    return new Run(
        folder,
        run,
        settings,
        Files.exists(Checkpoint.fileOf(folder)) ? Checkpoint.read(folder).validation() : Map.of());
  }

  private static Group group(List<String> differing, List<Run> runs) {
    Map<String, String> settings = new LinkedHashMap<>();
    differing.forEach(key -> settings.put(key, runs.get(0).settings.getOrDefault(key, "")));
    return new Group(
        settings,
        runs.stream().map(run -> Long.toUnsignedString(run.description.seed())).toList(),
        runs.stream().map(run -> run.folder.toString()).toList(),
        over(runs, Checkpoint.SCORE, DoubleStream::average),
        over(runs, Checkpoint.SCORE, DoubleStream::min),
        over(runs, Checkpoint.SCORE, DoubleStream::max),
        over(runs, Checkpoint.RETURN, DoubleStream::average),
        over(runs, Checkpoint.GOAL, DoubleStream::average));
  }

  private static @Nullable Double over(
      List<Run> runs, String figure, Function<DoubleStream, OptionalDouble> summary) {
    OptionalDouble found =
        summary.apply(
            runs.stream()
                .filter(run -> run.validation.containsKey(figure))
                .mapToDouble(run -> requireNonNull(run.validation.get(figure))));
    return found.isPresent() ? found.getAsDouble() : null;
  }
}
