package org.clustergym.internal.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.util.Locale;
import org.clustergym.InputException;
import org.clustergym.cli.Subcommand;
import org.clustergym.env.Catalog;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.store.Home;
import org.clustergym.internal.store.TraceStore;
import org.clustergym.scenario.ScenarioProvider;
import org.clustergym.scenario.Settings;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "fit",
    description =
        "Fit a synthetic generator to the train split of a Borg trace, or to a GPU trace. Or fit the profile of an LLM replica to measured steps.")
final class FitCommand implements Subcommand {
  @Parameters(paramLabel = "NAME", description = "The trace store, or a .csv file of measurements.")
  private String name;

  @Option(
      names = "--out",
      required = true,
      paramLabel = "FILE",
      description = "Where to write the model.")
  private Path out;

  @Option(
      names = "--scenario",
      paramLabel = "ID",
      description =
          "The scenario that a file of measurements is for (default: the first that takes one).")
  private @Nullable String scenario;

  @Mixin private Options.Settings settings;
  @Mixin private Output output;

  @Override
  public void run() {
    if (name.toLowerCase(Locale.ROOT).matches(".*\\.csv(\\.gz)?")) {
      calibrate();
      return;
    }
    TraceStore store = TraceStore.open(Home.standard(), name);
    ScenarioProvider.Fitted fitted =
        Catalog.providers().stream()
            .flatMap(kind -> kind.fit(store, settings.values, out).stream())
            .findFirst()
            .orElseThrow(
                () ->
                    new InputException(
                        "no generator fits the store '%s', which is of the format %s. Choose a Borg or GPU trace"
                            .formatted(name, store.manifest().traceFormat())));
    report(fitted.machineShapes(), fitted.taskClasses(), fitted.scenario());
  }

  private void calibrate() {
    ScenarioProvider provider =
        Catalog.providers().stream()
            .filter(each -> each.calibration().isPresent())
            .filter(each -> scenario == null || each.ids().contains(scenario))
            .findFirst()
            .orElseThrow(
                () ->
                    new InputException(scenario + " takes no measurements. Leave --scenario out"));
    Settings changed = Catalog.defaults(provider.ids().get(0)).with(settings.values);
    ScenarioProvider.Calibrated found =
        provider.calibration().orElseThrow().run(Path.of(name), changed, out);
    ObjectNode json = Json.object().put("out", out.toString());
    found.figures().forEach(json::putPOJO);
    output.print(json, found.summary());
  }

  private void report(int shapes, int classes, String id) {
    output.print(
        Json.object()
            .put("out", out.toString())
            .put("machine_shapes", shapes)
            .put("task_classes", classes),
        "Fitted %d machine shapes and %d task classes. Use them in %s with: --set workload.model=%s"
            .formatted(shapes, classes, id, out));
  }
}
