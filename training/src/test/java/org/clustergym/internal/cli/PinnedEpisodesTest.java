package org.clustergym.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.agents.Policies;
import org.clustergym.env.Env;
import org.clustergym.env.Observation;
import org.clustergym.env.Policy;
import org.clustergym.env.Scenario;
import org.clustergym.internal.evaluation.Episodes;
import org.clustergym.internal.evaluation.Evaluator;
import org.clustergym.internal.evaluation.Result;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.lanes.LanesInUse;
import org.clustergym.internal.util.Progress;
import org.clustergym.internal.util.Workers;
import org.clustergym.testing.GpuFolder;
import org.clustergym.testing.LogFolder;
import org.clustergym.testing.TraceFolder;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A scenario's id promises its episodes, bit for bit. Each line of {@code pinned-episodes.csv} has
 * a hash of all the observations, masks, rewards and results of two seeded episodes. A change that
 * moves one needs a new scenario id, unless it corrects a wrong result. The agents in {@code
 * agents-2} are those that release 0.2.0 shipped, so they also show that stored agents play as they
 * did.
 */
class PinnedEpisodesTest {
  private static final Path SHARED = Cli.ROOT.resolveSibling("shared").resolve("traces");
  @TempDir static Path folder;

  @BeforeAll
  static void importTraces() {
    LanesInUse.expectLongWork();
    TraceFolder.busy(folder.resolve("borg")).importAs("pinned-borg");
    GpuFolder.random(folder.resolve("gpus"), 0).importAs("pinned-gpus");
    LogFolder.custom(folder.resolve("log"), 400).importAs("csv", "pinned-log");
    LogFolder.yarn(folder.resolve("yarn"), 40).importAs("yarn-sls", "pinned-yarn");
    LogFolder.staging(folder.resolve("staging"), 100).importAs("staging", "pinned-staging");
    if (Files.isDirectory(SHARED)) {
      Cli.run(
              "import google-2011 --name real-pinned-borg --replace --json",
              SHARED.resolve("google-2011"))
          .json();
      Cli.run(
              "import alibaba-gpu-2023 --name real-pinned-gpus --replace --json",
              SHARED.resolve("alibaba-gpu-2023"))
          .json();
    }
  }

  @ParameterizedTest(name = "{0} {1} {2}")
  @CsvFileSource(resources = "/pinned-episodes.csv")
  void theEpisodesAreAsTheyWere(String id, String settings, String policy, String expected) {
    assumeTrue(!settings.contains("real-") || Files.isDirectory(SHARED), "needs ../shared");
    Scenario scenario =
        Scenario.load(
            id,
            Stream.of(StringUtils.split(settings))
                .map(setting -> setting.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));
    MessageDigest digest = DigestUtils.getSha256Digest();
    String named = policy.endsWith(".json") ? Cli.ROOT.resolve(policy).toString() : policy;
    if (!List.of("pooled", "recorded").contains(policy)) {
      Env env = scenario.newEnv("test");
      Policy player = Policies.create(named, scenario, env.spec());
      for (int episode = 0; episode < 2; episode++) {
        env.reset(7, episode);
        env.prepare(player);
        add(env.observation(), 0, digest);
        while (!env.done()) {
          add(env.observation(), env.step(player.act(env.observation())), digest);
        }
      }
    }
    try (Workers workers = new Workers(1)) {
      new Evaluator(workers, Progress.NONE)
          .run(Episodes.drawn(scenario, "test", 7, 2), named)
          .episodes()
          .forEach(result -> add(result, digest));
    }
    assertThat(HexFormat.of().formatHex(digest.digest(), 0, 8)).isEqualTo(expected);
  }

  /** This process uses vectors. A short command in a process of its own does not. */
  @ParameterizedTest
  @ValueSource(strings = {"BorgSynth-v1", "GpuSynth-v0", "SparkDag-v0"})
  void anAgentPlaysAlikeWithAndWithoutVectors(String id) throws IOException, InterruptedException {
    String line = "evaluate " + id + " --policy pretrained --episodes 3 --json";
    Path plain = folder.resolve(id + ".json");
    assertThat(Cli.start(line + " --out", plain).waitFor()).isZero();
    assertThat(LanesInUse.get().lanes()).isGreaterThan(1);
    assertThat(Cli.run(line).json().get("episodes")).isEqualTo(Json.read(plain).get("episodes"));
  }

  private static void add(Observation seen, double reward, MessageDigest into) {
    into.update(
        ByteBuffer.allocate(16)
            .putInt(Arrays.hashCode(seen.values()))
            .putInt(Arrays.hashCode(seen.actionMask()))
            .putDouble(reward)
            .array());
  }

  private static void add(Result.Episode result, MessageDigest into) {
    Map<String, Double> all = new TreeMap<>(result.details());
    all.putAll(
        Map.of(
            "score",
            result.score(),
            "tasks",
            (double) result.tasks(),
            "placed",
            (double) result.placed(),
            "steps",
            (double) result.steps(),
            "p50",
            result.p50WaitS(),
            "p99",
            result.p99WaitS(),
            "by size",
            result.sizeWeightedWaitS()));
    all.forEach((name, value) -> DigestUtils.updateDigest(into, name + Double.toHexString(value)));
  }
}
