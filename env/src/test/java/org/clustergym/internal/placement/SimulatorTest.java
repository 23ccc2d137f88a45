package org.clustergym.internal.placement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.clustergym.env.Env;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.trace.Table;
import org.clustergym.testing.Case;
import org.clustergym.testing.Inside;

class SimulatorTest {
  @Property(tries = 300, seed = "1")
  void makesTheSameOffersAndMasksAsTheSlowSimulator(@ForAll long seed, @ForAll boolean defer) {
    Case episode = Case.random(seed);
    Env env = episode.newEnv(Map.of("actions.defer", defer));
    Observation seen = env.observation();
    SlowSimulator slow = new SlowSimulator(episode);
    Random random = new Random(seed);
    for (Optional<Integer> task = slow.offer(); task.isPresent(); task = slow.offer()) {
      List<Integer> fitting = slow.fitting(task.get());
      assertThat(env.done()).isFalse();
      assertThat(IntStream.range(0, episode.resources()).mapToObj(seen::request).toList())
          .isEqualTo(episode.tasks().get(task.get()).request());
      assertThat(
              IntStream.range(0, env.spec().rows())
                  .filter(m -> seen.actionMask()[m] == 1)
                  .boxed()
                  .toList())
          .isEqualTo(fitting);
      assertThat(IntStream.range(0, seen.legalCount()).mapToObj(seen::legalAt).toList())
          .isEqualTo(fitting);
      assertShows(seen, episode, slow, task.get());
      int machine = fitting.get(random.nextInt(fitting.size()));
      if (defer && random.nextInt(4) == 0) {
        slow.defer(task.get());
        env.step(env.spec().rows());
      } else {
        slow.place(task.get(), machine);
        env.step(machine);
      }
    }
    assertThat(env.terminated()).isTrue();
    assertThat(env.result().score()).isCloseTo(slow.meanWait(), within(1e-9));
    assertThat(env.illegalActions()).isZero();
  }

  /** The observation is updated piecemeal, so a stale cell is the fault to look for. */
  private static void assertShows(Observation seen, Case episode, SlowSimulator slow, int offered) {
    long[][] free = slow.free();
    float[] allocated = new float[free.length];
    float[] expected = new float[free.length];
    for (int machine = 0; machine < free.length; machine++) {
      allocated[machine] = cell(seen, "machines", machine, "allocated_r0");
      expected[machine] =
          (float) ((double) (episode.capacity().get(machine).get(0) - free[machine][0]) * 0.1);
    }
    assertThat(allocated).isEqualTo(expected);
    List<Integer> queue = new ArrayList<>(slow.queue());
    Collections.rotate(queue, -queue.indexOf(offered));
    for (int slot = 0; slot < 8; slot++) {
      long request =
          slot + 1 < queue.size() ? episode.tasks().get(queue.get(slot + 1)).request().get(0) : 0;
      assertThat(cell(seen, "queue", slot, "request_r0"))
          .isEqualTo((float) ((double) request * 0.1));
    }
    assertThat(cell(seen, "queue", 8, "count") * free.length)
        .isCloseTo((float) queue.size(), within(0.01f));
    assertThat(cell(seen, "cluster", 0, "time") * (float) episode.horizon())
        .isCloseTo((float) slow.now, within(0.01f));
  }

  private static float cell(Observation seen, String name, int row, String column) {
    Spec.Part part = seen.spec().part(name);
    return seen.values()[part.offset() + row * part.columns().size() + part.column(column)];
  }

  @Property(tries = 300, seed = "2")
  void noPlacementOverfillsAMachineAndNoTaskIsLost(@ForAll long seed) {
    Case episode = Case.random(seed);
    Simulator simulator = Inside.start(episode);
    Random random = new Random(seed);
    while (!simulator.done()) {
      int machine = randomFit(simulator, random);
      for (int resource = 0; resource < episode.resources(); resource++) {
        assertThat(simulator.cluster().free(machine, resource))
            .isGreaterThanOrEqualTo(simulator.workload().request(simulator.offered(), resource));
      }
      long before = simulator.nowMicros();
      simulator.place(machine);
      assertThat(simulator.nowMicros()).isGreaterThanOrEqualTo(before);
      assertThat(open(simulator))
          .isEqualTo(simulator.cluster().totalRunning() + simulator.queue().size());
    }
    // No task is gone before it has had its whole run.
    for (int task = 0; task < episode.tasks().size(); task++) {
      if (!simulator.tasks().waits(task)
          && !simulator.tasks().runs(task)
          && simulator.workload().startsOn(task) == Workload.QUEUED) {
        assertThat(
                simulator.workload().queuedAtMicros(task)
                    + simulator.tasks().waitMicros(task, simulator.nowMicros())
                    + simulator.workload().durationMicros(task))
            .isLessThan(simulator.nowMicros());
      }
    }
  }

  @Property(tries = 200, seed = "3")
  void freeCapacityReturnsExactly(@ForAll long seed) {
    Case crowded = Case.random(seed);
    Case episode =
        new Case(
            1_000_000,
            crowded.capacity(),
            crowded.tasks().stream().filter(task -> task.duration() != Table.NEVER).toList());
    Simulator simulator = Inside.start(episode);
    Random random = new Random(seed);
    while (!simulator.done()) {
      simulator.place(randomFit(simulator, random));
    }
    for (int machine = 0; machine < episode.capacity().size(); machine++) {
      for (int resource = 0; resource < episode.resources(); resource++) {
        assertThat(simulator.cluster().free(machine, resource))
            .isEqualTo(episode.capacity().get(machine).get(resource));
      }
    }
  }

  /** The tasks that have arrived and have not ended. */
  private static long open(Simulator simulator) {
    return IntStream.range(0, simulator.workload().tasks())
        .filter(
            task ->
                simulator.workload().queuedAtMicros(task) <= simulator.nowMicros()
                    && (simulator.tasks().waits(task) || simulator.tasks().runs(task)))
        .count();
  }

  private static int randomFit(Simulator simulator, Random random) {
    int[] fitting =
        IntStream.range(0, simulator.cluster().machines())
            .filter(m -> (simulator.fits(m / 64) >>> m & 1) == 1)
            .toArray();
    return fitting[random.nextInt(fitting.length)];
  }
}
