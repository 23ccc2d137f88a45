package org.clustergym.internal.scenario.cell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.commons.io.file.PathUtils;
import org.clustergym.env.Env;
import org.clustergym.env.EpisodeResult;
import org.clustergym.env.Policy;
import org.clustergym.env.Scenario;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.trace.MachineEvent;
import org.clustergym.internal.trace.TaskEvent;
import org.clustergym.testing.Case;
import org.clustergym.testing.Inside;
import org.clustergym.testing.TraceFolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CellTest {
  private static final long START = 100;
  private static final Policy FIRST = seen -> seen.nextLegal(0);

  @TempDir Path folder;

  /** The only episode of a trace: it starts at START. */
  private static Env episode(TraceFolder trace, long horizon, Map<String, ?> more) {
    trace.row(START + horizon + 1, 9999, 0, "", TaskEvent.SUBMIT, 0, 0, "0.1", false).write();
    trace.importAs("cell");
    Map<String, Object> settings =
        new HashMap<>(
            Map.of(
                "workload.trace",
                "cell",
                "episode.horizon_s",
                horizon,
                "cluster.overcommit.cpu",
                1,
                "splits.train.from_s",
                START,
                "splits.train.to_s",
                START + horizon + 1));
    settings.putAll(more);
    Env env = Scenario.load("BorgCell-v0", settings).newEnv("train");
    env.reset(0);
    return env;
  }

  private TraceFolder oneMachine() {
    return new TraceFolder(folder).machine(0, 1, MachineEvent.ADD, "1", "1");
  }

  private static void task(
      TraceFolder trace,
      long job,
      int priority,
      long submit,
      long schedule,
      long end,
      int endType,
      String request) {
    trace
        .row(submit, job, 0, "", TaskEvent.SUBMIT, 2, priority, request, false)
        .row(schedule, job, 0, "1", TaskEvent.SCHEDULE, 2, priority, request, false)
        .row(end, job, 0, "1", endType, 2, priority, request, false);
  }

  @Test
  void aPreemptedTaskQueuesAgainAndItsLostWorkCounts() {
    TraceFolder trace = oneMachine();
    task(trace, 1, 2, 0, 0, 200, TaskEvent.FINISH, "0.6");
    task(trace, 2, 9, 130, 130, 150, TaskEvent.FINISH, "0.6");
    EpisodeResult result = episode(trace, 500, Map.of()).play(FIRST);
    // 30 s lost and 20 s of wait, at a weight of 3, over the one task that arrived.
    assertThat(result.score()).isEqualTo(150);
    assertThat(result.details())
        .containsEntry("evictions_by_preemption", 1.0)
        .containsEntry("lost_work_s", 30.0)
        .containsEntry("wait_s_production", 0.0);
  }

  @Test
  void productionNeverPreemptsProduction() {
    TraceFolder trace = oneMachine();
    task(trace, 1, 9, 0, 0, 200, TaskEvent.FINISH, "0.6");
    task(trace, 2, 11, 130, 130, 150, TaskEvent.FINISH, "0.6");
    assertThat(episode(trace, 500, Map.of()).play(FIRST).details())
        .containsEntry("evictions", 0.0)
        .containsEntry("wait_s_infrastructure", 70.0);
  }

  @Test
  void aRecordedEvictionCountsOnlyInTheRecordedLine() {
    TraceFolder trace = oneMachine();
    task(trace, 1, 0, 110, 115, 135, TaskEvent.EVICT, "0.6");
    task(trace, 1, 0, 135, 160, 190, TaskEvent.FINISH, "0.6");
    Env env = episode(trace, 500, Map.of());
    assertThat(env.accounts().reference("recorded").orElseThrow().score()).isEqualTo(5 + 20 + 25);
    assertThat(Inside.workload(env).durationMicros(0)).isEqualTo(Case.micros(50));
    EpisodeResult result = env.play(FIRST);
    assertThat(result.steps()).isEqualTo(1);
    assertThat(result.score()).isZero();
  }

  @Test
  void reportsUtilisationAndWhatIsStranded() {
    TraceFolder trace = oneMachine().event(0, 1, TaskEvent.SCHEDULE, "1", 0, "0.9", "0.2");
    task(trace, 2, 0, 110, 110, 120, TaskEvent.FINISH, "0.1");
    Map<String, Double> details = episode(trace, 500, Map.of()).play(FIRST).details();
    assertThat(details.get("utilisation_cpu")).isCloseTo(0.9, within(0.005));
    assertThat(details.get("stranded_cpu")).isCloseTo(0, within(1e-9));
    assertThat(details.get("stranded_memory")).isCloseTo(0.7, within(1e-9));
  }

  @ParameterizedTest
  @CsvSource({"8,1", "9,0"})
  void overloadEvictsAllButLatencySensitiveProduction(int priority, double evictions) {
    TraceFolder trace =
        oneMachine()
            .table(
                "task_usage",
                TraceFolder.usage(350, 450, 1, "0.7") + TraceFolder.usage(350, 450, 2, "0.7"));
    task(trace, 1, priority, 110, 110, 590, TaskEvent.FINISH, "0.1");
    task(trace, 2, 10, 110, 110, 590, TaskEvent.FINISH, "0.1");
    assertThat(episode(trace, 500, Map.of("cluster.evict_on_overload", true)).play(FIRST).details())
        .containsEntry("evictions_by_overload", evictions);
  }

  @Test
  void overloadNeedsUsageData() {
    assertThatThrownBy(() -> episode(oneMachine(), 500, Map.of("cluster.evict_on_overload", true)))
        .hasMessageContaining("needs usage data");
  }

  /** Crowded, with churn, changing attributes, constraints, and tasks that Borg never placed. */
  private static TraceFolder randomTrace(Path folder, Random random) {
    TraceFolder trace = new TraceFolder(folder);
    int machines = random.nextBoolean() ? 130 : 2 + random.nextInt(6);
    StringBuilder attributes = new StringBuilder();
    StringBuilder constraints = new StringBuilder();
    for (int id = 1; id <= machines; id++) {
      trace.machine(
          0, id, MachineEvent.ADD, "0." + (4 + random.nextInt(4)), "0." + (4 + random.nextInt(4)));
      attributes.append(
          "0,%d,rack,%d,0\n%d,%d,rack,%d,0\n"
              .formatted(
                  id,
                  random.nextInt(3),
                  Case.micros(90 + random.nextInt(90)),
                  id,
                  random.nextInt(3)));
      for (int i = random.nextInt(3); i > 0; i--) {
        trace.machine(
            90 + random.nextInt(50), id, random.nextInt(3), "0." + (3 + random.nextInt(5)), "0.5");
      }
    }
    for (int job = 1; job <= 15 + machines / 2; job++) {
      int priority = random.nextInt(12);
      boolean apart = random.nextBoolean();
      long submit = 80L + random.nextInt(50);
      String request = "0." + random.nextInt(45);
      String constraint = random.nextInt(3) == 0 ? random.nextInt(4) + ",rack,1\n" : "";
      for (int index = random.nextInt(machines > 99 ? 14 : 5); index >= 0; index--) {
        long schedule = submit + random.nextInt(10);
        trace.row(submit, job, index, "", TaskEvent.SUBMIT, 0, priority, request, apart);
        if (random.nextInt(8) > 0) {
          trace.row(
              schedule,
              job,
              index,
              "" + (1 + random.nextInt(machines)),
              TaskEvent.SCHEDULE,
              0,
              priority,
              request,
              apart);
        }
        trace.row(
            schedule + 1 + random.nextInt(50),
            job,
            index,
            "",
            TaskEvent.KILL,
            0,
            priority,
            request,
            apart);
        constraints.append(
            constraint.isEmpty()
                ? ""
                : Case.micros(submit) + "," + job + "," + index + "," + constraint);
      }
    }
    return trace
        .table("machine_attributes", attributes.toString())
        .table("task_constraints", constraints.toString());
  }

  @Property(tries = 16, seed = "1")
  void makesTheSameOffersAndCostsAsTheSlowCell(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    Path files = Files.createTempDirectory("cell");
    int slots = random.nextBoolean() ? 2 : 200;
    Env env = episode(randomTrace(files, random), 40, Map.of("actions.candidates", slots));
    PathUtils.deleteDirectory(files);
    Simulator fast = Inside.simulator(env);
    Cell cell = Inside.part(env, Cell.class);
    SlowCell slow = new SlowCell(Inside.workload(env), cell.plan);
    double total = 0;
    for (Optional<Integer> task = slow.offer(); task.isPresent(); task = slow.offer()) {
      assertThat(fast.offered()).isEqualTo(task.get());
      assertThat(fast.nowMicros()).isEqualTo(slow.now);
      assertThat(fast.queue().size()).isEqualTo(slow.queue.size());
      assertThat(fast.cluster().totalRunning()).isEqualTo(slow.running());
      List<Integer> all = slow.candidates(task.get());
      List<Integer> offered =
          IntStream.range(0, env.observation().legalCount())
              .map(row -> cell.candidates().orElseThrow()[row])
              .boxed()
              .toList();
      assertThat(offered)
          .isSubsetOf(all)
          .doesNotHaveDuplicates()
          .hasSize(Math.min(slots, all.size()));
      int slot = random.nextInt(offered.size());
      slow.place(task.get(), offered.get(slot));

      total += env.step(slot);
    }
    assertThat(env.terminated()).isTrue();
    assertThat(env.result().details()).containsEntry("evictions", (double) slow.evictions);
    assertThat(env.result().score())
        .isCloseTo(slow.costMicros / 1e6 / env.result().tasks(), within(1e-9))
        .isCloseTo(-total, within(1e-9));
  }
}
