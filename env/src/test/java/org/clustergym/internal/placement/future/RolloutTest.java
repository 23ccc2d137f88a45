package org.clustergym.internal.placement.future;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.clustergym.InputException;
import org.clustergym.env.Catalog;
import org.clustergym.env.Env;
import org.clustergym.env.Futures;
import org.clustergym.env.Observation;
import org.clustergym.env.Policy;
import org.clustergym.env.Scenario;
import org.clustergym.env.Snapshot;
import org.clustergym.env.Spec;
import org.clustergym.internal.trace.MachineEvent;
import org.clustergym.internal.trace.TaskEvent;
import org.clustergym.internal.util.Rng;
import org.clustergym.testing.Case;
import org.clustergym.testing.Inside;
import org.clustergym.testing.TraceFolder;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RolloutTest {
  private static final int MACHINES = 6;
  private static final long HORIZON = 2000;

  /** Of the one test episode. The train split lies before it. */
  private static final long START = 4000;

  /** Two of the traces are the same until this time. */
  private static final long FORK = 5000;

  private static final long LAST_ARRIVAL = 4500;
  private static final long END = 7000;
  private static final int[] PRIORITIES = {0, 2, 9};

  @TempDir static Path folder;

  @BeforeAll
  static void importTraces() {
    forked("fork-1", 1);
    forked("fork-2", 2);

    // Each kind of task shows its one duration early, or never ends. The train split has no tasks.
    TraceFolder trace = machines("foreseeable");
    Random random = new Random(0);
    for (int job = 0; job < 90; job++) {
      int kind = job < 9 ? job : random.nextInt(12);
      long at = job < 9 ? START + 1 : LAST_ARRIVAL - 50L * random.nextInt(4);
      task(trace, job, kind, at, kind < 9 ? at + 90 + 20L * kind : END + 1);
    }
    trace.write();
    trace.importAs("foreseeable");
  }

  /** They differ in size, so that a row's capacity names its machine and no scores tie. */
  private static TraceFolder machines(String name) {
    TraceFolder trace = new TraceFolder(folder.resolve(name));
    for (int id = 1; id <= MACHINES; id++) {
      trace.machine(0, id, MachineEvent.ADD, "0." + (6013 + 517 * id), "0." + (9871 - 613 * id));
    }
    return trace.row(END, 1_000_000, 0, "", TaskEvent.SUBMIT, 0, 0, "0.1", false);
  }

  private static void task(TraceFolder trace, long job, int kind, long at, long end) {
    String machine = "" + (1 + job % MACHINES);
    String cpu = "0." + (1009 + 211 * kind);
    String memory = "0." + (1003 + 197 * (kind * 5 % 12));
    int priority = PRIORITIES[kind % 3];
    trace
        .event(at, job + 1, TaskEvent.SUBMIT, "", priority, cpu, memory)
        .event(at, job + 1, TaskEvent.SCHEDULE, machine, priority, cpu, memory)
        .event(end, job + 1, TaskEvent.FINISH, machine, priority, cpu, memory);
  }

  /** The seed decides all that comes after the fork: ends, arrivals, and which machine is lost. */
  private static void forked(String name, int seed) {
    TraceFolder trace = machines(name).machine(FORK + 100, seed, MachineEvent.REMOVE, "", "");
    Random before = new Random(0);
    Random after = new Random(seed);
    for (long job = 0, at = 1; at < END; job++) {
      Random random = at <= FORK ? before : after;
      long end = at + 100 + random.nextInt(600);
      task(trace, job, random.nextInt(12), at, end <= FORK ? end : FORK + 1 + after.nextInt(600));
      at += random.nextInt(60);
    }
    trace.write();
    trace.importAs(name);
  }

  private static Env episode(String id, String trace) {
    Map<String, Object> settings =
        new HashMap<>(
            Map.of(
                "workload.trace", trace,
                "workload.until_s", END,
                "cluster.machines", MACHINES,
                "cluster.overcommit.cpu", 1,
                "cluster.overcommit.memory", 1,
                "episode.horizon_s", HORIZON,
                "splits.train.to_s", START - 100,
                "splits.test.from_s", START,
                "splits.test.to_s", START + HORIZON + 1));
    settings.putAll(
        id.startsWith("BorgCell")
            ? Map.of("cluster.retry_s", 120)
            : Map.of("splits.train.last_bucket", 9, "splits.test.first_bucket", 0));
    Env env = Scenario.load(id, settings).newEnv("test");
    env.reset(0);
    return env;
  }

  private static Policy policy(String id, String name, Spec spec) {
    return Catalog.heuristics(id).stream()
        .filter(each -> each.name().equals(name))
        .findFirst()
        .orElseThrow()
        .with(
            Map.of(
                "hybrid_lambda",
                -0.05,
                "rollout_span_s",
                700.0,
                "rollout_futures",
                3.0,
                "rollout_evidence",
                0.0))
        .create(spec);
  }

  private static List<Long> choicesUntilTheFork(String id, String trace, String name) {
    Env env = episode(id, trace);
    Policy policy = policy(id, name, env.spec());
    env.prepare(policy);
    List<Long> chosen = new ArrayList<>();
    while (env.nowMicros() <= Case.micros(FORK - START)) {
      int row = policy.act(env.observation());
      chosen.add(env.observation().capacity(row, 0));
      env.step(row);
    }
    return chosen;
  }

  @ParameterizedTest
  @ValueSource(strings = {"BorgOnline-v0", "BorgCell-v1"})
  void anotherFutureLeavesItsChoicesAsTheyWere(String id) {
    assertThat(choicesUntilTheFork(id, "fork-1", "rollout"))
        .hasSizeGreaterThan(20)
        .isEqualTo(choicesUntilTheFork(id, "fork-2", "rollout"))
        .isNotEqualTo(choicesUntilTheFork(id, "fork-1", "borg-hybrid"));
    assertThat(choicesUntilTheFork(id, "fork-1", "lookahead"))
        .as("the two futures differ in a way that foresight uses")
        .isNotEqualTo(choicesUntilTheFork(id, "fork-2", "lookahead"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"BorgOnline-v0", "BorgCell-v1"})
  void whereThePastGivesTheFutureAwayASampledOneCostsWhatTheTrueOneDoes(String id) {
    Env env = episode(id, "foreseeable");
    Observation seen = env.observation();
    Futures futures = seen.view(Futures.Source.class).futures();
    Policy base = policy(id, "borg-hybrid", env.spec());
    Set<Long> costs = new HashSet<>();
    // From half-time on, futures may repeat the episode's own arrivals.
    for (; env.nowMicros() < Case.micros(HORIZON / 2); env.step(base.act(seen))) {
      if (env.nowMicros() < Case.micros(LAST_ARRIVAL - START)) {
        continue;
      }
      futures.beginNow(Case.micros(HORIZON));
      Snapshot now = env.snapshot();
      for (int row : IntStream.range(0, seen.legalCount()).map(seen::legalAt).toArray()) {
        double sampled = futures.returnOf(row, row, policy(id, "borg-hybrid", futures.spec()));
        double total = env.step(row);
        while (!env.done()) {
          total += env.step(base.act(seen));
        }
        assertThat(sampled).isCloseTo(total * Inside.workload(env).queuedTasks(), within(1e-6));
        costs.add(Math.round(sampled));
        env.restore(now);
      }
    }
    assertThat(costs).hasSizeGreaterThan(10);
  }

  @Test
  void durationsFollowTheKaplanMeierEstimate() {
    Lifetimes seen = new Lifetimes();
    seen.add(1, 10, true);
    seen.add(1, 20, false);
    seen.add(1, 30, true);
    seen.add(1, 40, false);
    seen.add(2, 35, true);
    seen.seal();
    Rng rng = new Rng(0);
    Map<Long, Double> shares = new HashMap<>();
    IntStream.range(0, 10_000).forEach(i -> shares.merge(seen.draw(1, 0, rng), 1e-4, Double::sum));
    assertThat(shares).containsOnlyKeys(10L, 30L, ~40L);
    assertThat(shares.get(10L)).isCloseTo(0.25, within(0.02));
    assertThat(shares.get(30L)).isCloseTo(0.375, within(0.02));
    assertThat(seen.draw(1, 30, rng)).isEqualTo(~40);
    assertThat(seen.draw(3, 5, rng)).isEqualTo(~5);
  }

  @Test
  void itIsNoBaselineAndRefusesWhatItsFuturesLack() {
    Scenario scenario = Scenario.load("BorgSynth-v1", Map.of("faults.per_machine_hour", 1));
    assertThat(scenario.heuristics()).contains("borg-hybrid").doesNotContain("rollout");
    Env env = scenario.newEnv("test");
    env.reset(0);
    assertThatThrownBy(() -> env.play(policy(scenario.id(), "rollout", env.spec())))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("faults.per_machine_hour");
  }
}
