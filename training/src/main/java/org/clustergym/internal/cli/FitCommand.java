package org.clustergym.internal.cli;

import java.nio.file.Path;
import org.clustergym.InputException;
import org.clustergym.cli.Subcommand;
import org.clustergym.env.Catalog;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.store.Home;
import org.clustergym.internal.store.TraceStore;
import org.clustergym.scenario.ScenarioProvider;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "fit",
    description =
        "Fit a synthetic generator to the train split of a Borg trace, or to a GPU trace.")
final class FitCommand implements Subcommand {
  @Parameters(paramLabel = "NAME", description = "The trace store.")
  private String name;

  @Option(
      names = "--out",
      required = true,
      paramLabel = "FILE",
      description = "Where to write the model.")
  private Path out;

  @Mixin private Options.Settings settings;
  @Mixin private Output output;

  @Override
  public void run() {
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

  private void report(int shapes, int classes, String scenario) {
    output.print(
        Json.object()
            .put("out", out.toString())
            .put("machine_shapes", shapes)
            .put("task_classes", classes),
        "Fitted %d machine shapes and %d task classes. Use them in %s with: --set workload.model=%s"
            .formatted(shapes, classes, scenario, out));
  }
}
