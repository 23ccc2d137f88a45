package org.clustergym.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.clustergym.InputException;
import org.clustergym.agents.Policies;
import org.clustergym.cli.Subcommand;
import org.clustergym.env.ClusterState;
import org.clustergym.env.Env;
import org.clustergym.env.FeatureProvider;
import org.clustergym.env.Observation;
import org.clustergym.env.Reward;
import org.clustergym.env.Scenario;
import org.clustergym.env.Spec;
import org.clustergym.env.Step;
import org.clustergym.internal.io.Text;
import org.clustergym.internal.network.Checkpoint;
import org.clustergym.internal.util.Providers;
import org.clustergym.testing.LogFolder;
import org.clustergym.trace.LogWriter;
import org.clustergym.trace.TraceFormat;
import org.clustergym.trace.TraceSink;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** What users add comes in the same way as what is built in. */
public class ProvidersTest {
  @TempDir Path folder;

  /** Keeps state in a field, and remembers what it was told. */
  public static final class Counting implements Reward {
    static final ThreadLocal<List<Step>> TOLD = ThreadLocal.withInitial(ArrayList::new);
    private int steps;

    @Override
    public String name() {
      return "counting";
    }

    @Override
    public void reset(Observation first) {
      steps = 0;
      TOLD.get().clear();
    }

    @Override
    public double of(Step step, double standard) {
      TOLD.get().add(step);
      return standard + steps++ + step.ended().size();
    }
  }

  /** 1 for the last machine. */
  public static final class Last implements FeatureProvider {
    @Override
    public String name() {
      return "last";
    }

    @Override
    public List<String> columns(Spec spec) {
      return List.of("is_last");
    }

    @Override
    public Feature create(Spec spec) {
      return (seen, action, columns) -> columns[0] = action == spec.rows() - 1 ? 1 : 0;
    }
  }

  /** A file of durations, each a task for one machine. */
  public static final class Durations implements TraceFormat {
    @Override
    public String name() {
      return "durations";
    }

    @Override
    public void read(Path path, TraceSink sink) {
      LogWriter log = new LogWriter(sink, path, List.of(Map.of("cpu", 0.3)));
      Text.read(path)
          .content()
          .lines()
          .forEach(line -> log.task("", 0, Double.parseDouble(line), 0, Map.of("cpu", 0.15)));
      log.finish();
    }
  }

  @Command(name = "refuse")
  public static final class Refuse implements Subcommand {
    @Parameters String what;

    @Override
    public void run() {
      throw new InputException("no " + what);
    }
  }

  @Test
  void aRewardIsToldTheClockAndTheTasksThatStartedAndEnded() {
    LogFolder.firstFit(
        new LogFolder(folder)
            .write("machines.csv", "id,cpu\na,4\n")
            .write("tasks.csv", "id,submit,duration,cpu\nx,0,10,4\ny,3,5,2\n")
            .newEnv("csv", "Custom-v0", "reward.custom=counting"));
    List<Step> told = Counting.TOLD.get();
    assertThat(told.get(0).nowSeconds()).isEqualTo(10);
    assertThat(told.get(0).started())
        .isEqualTo(told.get(0).ended())
        .extracting(Step.Task::id)
        .containsExactly(0);
    assertThat(told.get(1).started())
        .extracting(task -> List.of(task.id(), task.waitSeconds(), task.size()))
        .containsExactly(List.of(1, 7.0, 0.5));
  }

  @Test
  void anAgentTrainsOnAUsersFeatureAndIsRefusedWithoutIt() {
    String small = " --set cluster.machines=4";
    Path run = folder.resolve("run");
    Cli.run(
            "train --json --set observation.features=last --set train.iterations=1 --set train.validation_episodes=1"
                + small
                + " --out",
            run,
            Cli.ROOT.resolve("training/src/test/resources/plain-recipe.json"))
        .json();
    assertThat(Checkpoint.read(run).inputs())
        .startsWith("request_cpu")
        .endsWith("features.is_last");
    String evaluate = "evaluate BorgSynth-v0 --episodes 1" + small;
    assertThat(Cli.run(evaluate + " --set observation.features=agent,last --policy", run).exit())
        .isZero();
    assertThat(Cli.run(evaluate + " --policy", run).err())
        .contains("is_last", "observation.features");
    assertThat(
            Cli.run(
                    evaluate
                        + " --set observation.features=last --set observation.parts=cluster --policy",
                    run)
                .err())
        .contains("'queue'");
    assertThat(Cli.run(evaluate + " --set observation.parts=cluster --policy pretrained").err())
        .contains("'queue'");
  }

  @Test
  void aUsersFormatAndCommandAreFound() {
    new LogFolder(folder).write("log", "30\n30\n9\n");
    Cli.run("import durations --replace --json", folder.resolve("log")).json();
    assertThat(
            Cli.run("evaluate Custom-v0 --set workload.trace=durations --policy first-fit --json")
                .json()
                .get("score")
                .asDouble())
        .isEqualTo(10);
    assertThat(Cli.run("refuse thanks").err().strip()).isEqualTo("error: no thanks");
  }

  @Test
  void twoOfOneNameAreAnError() {
    assertThatThrownBy(
            () ->
                Providers.byName(FeatureProvider.class, List.of(new Last()), FeatureProvider::name))
        .hasMessageContaining("both named 'last'");
  }

  @Test
  void aDescribedStateLooksAsItDoesInAnEpisode() {
    new LogFolder(folder)
        .write("machines.csv", "id,cpu,memory\na,4,8\nb,2,16\nc,1,1\n")
        .write(
            "tasks.csv",
            "id,submit,duration,cpu,memory,priority\nw,0,99,3,1,0\nx,5,99,0.5,2,2\ny,5,99,4,1,1\n")
        .importAs("csv", "described");
    Scenario scenario = Scenario.load("Custom-v0", Map.of("workload.trace", "described"));
    Env env = scenario.newEnv("all");
    env.reset(0);
    env.step(0);
    ClusterState.Task running = new ClusterState.Task(Map.of("cpu", 3.0, "memory", 1.0), 0, 0);
    List<ClusterState.Machine> machines =
        List.of(
            new ClusterState.Machine(Map.of("cpu", 4.0, "memory", 8.0), List.of(running)),
            new ClusterState.Machine(Map.of("cpu", 2.0, "memory", 16.0), List.of()),
            new ClusterState.Machine(Map.of("cpu", 1.0, "memory", 1.0), List.of()));
    List<ClusterState.Task> waiting =
        List.of(
            new ClusterState.Task(Map.of("cpu", 0.5, "memory", 2.0), 2, 5),
            new ClusterState.Task(Map.of("cpu", 4.0, "memory", 1.0), 1, 5));
    ClusterState state = new ClusterState(5, machines, waiting);
    assertThat(scenario.observe(state).values()).isEqualTo(env.observation().values());
    for (String name :
        List.of("best-fit", Cli.ROOT.resolve("configs/pretrained/BorgSynth-v0.json").toString())) {
      Function<ClusterState, double[]> scorer = Policies.scorer(name, scenario);
      assertThat(scorer.apply(state))
          .isEqualTo(Policies.create(name, scenario, env.spec()).scores(env.observation()))
          .endsWith(Double.NEGATIVE_INFINITY);
      assertThat(scorer.apply(new ClusterState(5, machines.subList(1, 2), waiting))).hasSize(1);
    }
    assertThatThrownBy(() -> Scenario.load("Staging-v0").observe(state))
        .hasMessageContaining("ClusterState");
  }
}
