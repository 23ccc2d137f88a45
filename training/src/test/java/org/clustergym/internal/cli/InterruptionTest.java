package org.clustergym.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.clustergym.internal.store.Home;
import org.clustergym.internal.store.Importer;
import org.clustergym.internal.store.Manifest;
import org.clustergym.internal.trace.ImportOptions;
import org.clustergym.internal.trace.MachineEvent;
import org.clustergym.testing.LogFolder;
import org.clustergym.testing.TraceFolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(180)
class InterruptionTest {
  @TempDir Path folder;

  private static void await(Process process, Predicate<Path> ready, Path path)
      throws InterruptedException {
    while (!ready.test(path)) {
      assertThat(process.isAlive()).isTrue();
      Thread.sleep(2);
    }
  }

  @Test
  void aKillWhileTheMapIsWrittenLeavesTheEarlierStoreWhole() throws Exception {
    TraceFolder trace = TraceFolder.busy(folder);
    trace.importAs("killed");
    String evaluate =
        "evaluate BorgRepack-v0 --policy cosine --episodes 3 --json --set workload.trace=killed --set cluster.machines=4";
    JsonNode before = Cli.run(evaluate).json().get("episodes");

    IntStream.range(100, 20_000).forEach(id -> trace.machine(0, id, MachineEvent.ADD, "1", "1"));
    Process importing = Cli.start("import google-2011 --name killed", trace.write());
    try {
      await(
          importing,
          scratch -> {
            String[] names = scratch.toFile().list();
            return names != null && Arrays.stream(names).anyMatch(name -> name.endsWith(".cmap"));
          },
          Home.standard().folder().resolve("stores/killed/importing"));
    } finally {
      importing.destroyForcibly().waitFor();
    }

    assertThat(Cli.run(evaluate).json().get("episodes")).isEqualTo(before);
    assertThat(trace.importAs("killed").machines()).isEqualTo(19_960);
  }

  @Test
  void aSignalSavesTheRunAndTheSameCommandResumesIt() throws Exception {
    Path recipe = Cli.ROOT.resolve("training/src/test/resources/plain-recipe.json");
    String train =
        "train --json --set cluster.machines=4 --set train.validation_episodes=2 --set train.validate_every=1000000 --set train.iterations=";
    Process training = Cli.start(train + "1000000 --out", folder, recipe);
    try {
      await(training, metrics -> metrics.toFile().length() > 400, folder.resolve("metrics.csv"));
    } finally {
      // The JVM treats this signal as it does Ctrl-C.
      training.destroy();
      training.waitFor();
    }
    int done = Files.readAllLines(folder.resolve("metrics.csv")).size() - 1;
    assertThat(
            Cli.run(train + (done + 1) + " --out", folder, recipe)
                .json()
                .get("resumed_from")
                .asInt())
        .isEqualTo(done)
        .isGreaterThan(1);
  }

  /** Kills at moments spread over the command's own length, the last run being left to finish. */
  private static void killRepeatedly(Path firstFile, String line, Object... more) throws Exception {
    Random random = new Random(1);
    for (int kills = 0; kills < 3; kills++) {
      long began = System.currentTimeMillis();
      Process process = Cli.start(line, more);
      while (process.isAlive() && firstFile.toFile().lastModified() < began) {
        Thread.sleep(2);
      }
      process.waitFor(random.nextInt(300), TimeUnit.MILLISECONDS);
      process.destroyForcibly().waitFor();
    }
  }

  @Test
  void aRunThatIsKilledAtRandomEndsAsAnUnbrokenOne() throws Exception {
    Path recipe = Cli.ROOT.resolve("training/src/test/resources/plain-recipe.json");
    String train =
        "train --json --set cluster.machines=4 --set train.validation_episodes=2 --set train.validate_every=2 --set es.pairs=4 --set train.iterations=150 --out";
    killRepeatedly(folder.resolve("killed/state.json"), train, folder.resolve("killed"), recipe);
    assertThat(Cli.run(train, folder.resolve("killed"), recipe).json().get("resumed_from").asInt())
        .isPositive();
    Cli.run(train, folder.resolve("whole"), recipe).json();
    assertThat(folder.resolve("killed/policy.json"))
        .hasSameTextualContentAs(folder.resolve("whole/policy.json"));
    assertThat(Files.readAllLines(folder.resolve("killed/metrics.csv"))).hasSize(151);
  }

  @Test
  void aLeaderboardThatIsKilledAtRandomEndsAsAnUnbrokenOne() throws Exception {
    String line = "leaderboard synth --episodes 3 --set cluster.machines=4 --json --out";
    killRepeatedly(folder.resolve("killed/.played"), line, folder.resolve("killed"));
    assertThat(Cli.run(line, folder.resolve("killed")).json().findValues("mean"))
        .isNotEmpty()
        .isEqualTo(Cli.run(line, folder.resolve("whole")).json().findValues("mean"));
  }

  /** A limit on the size of files stands in for a full disk: writes fail part of the way. */
  @Test
  void anImportThatCannotWriteLeavesTheEarlierStoreWhole() throws Exception {
    LogFolder.custom(folder, 50).importAs("csv", "full");
    String evaluate = "evaluate Custom-v0 --policy cosine --json --set workload.trace=full";
    JsonNode before = Cli.run(evaluate).json().get("episodes");
    LogFolder.custom(folder, 100);
    for (int kilobytes : List.of(1, 200)) {
      Process limited = Cli.startWithFileLimit(kilobytes, "import csv --name full", folder);
      assertThat(new String(limited.getInputStream().readAllBytes(), UTF_8))
          .contains("error: cannot write")
          .doesNotContain("\tat ");
      assertThat(limited.waitFor()).isOne();
      assertThat(Cli.run(evaluate).json().get("episodes")).isEqualTo(before);
    }
    assertThat(
            Cli.run("import csv --name full --replace --json", folder)
                .json()
                .at("/tables/tasks")
                .asInt())
        .isEqualTo(100);
  }

  @Test
  void aSecondImportOfOneNameIsRefusedWhileTheFirstRuns() {
    LogFolder.custom(folder, 5000);
    List<Cli> others = new ArrayList<>();
    Manifest first =
        Importer.run(
            "csv",
            folder,
            ImportOptions.NONE,
            Home.standard(),
            "twice",
            true,
            (stage, done, total) -> others.add(Cli.run("import csv --name twice", folder)));
    assertThat(others)
        .isNotEmpty()
        .allSatisfy(other -> assertThat(other.err()).contains("another import is writing"));
    assertThat(Home.standard().manifest("twice")).isEqualTo(first);
  }
}
