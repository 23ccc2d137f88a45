package org.clustergym.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Random;
import org.clustergym.InputException;
import org.junit.jupiter.api.Test;

class RelaxationTest {
  private static final long S = 1_000_000;
  private static final int HORIZON = 9;
  private static final long ROOM = 4;

  private static WaitRelaxation oneMachine(int count, long horizonMicros) {
    return new WaitRelaxation(count, horizonMicros, List.of(new long[] {ROOM}));
  }

  @Test
  void theLargestTaskIsTheOneToLeaveOut() {
    WaitRelaxation relaxed = oneMachine(3, 100 * S);
    for (long size : new long[] {2, 2, 4}) {
      relaxed.rigid(0, Long.MAX_VALUE, 0, 1, size);
    }
    assertThat(relaxed.bound()).isBetween(0.99 * 100 / 3, 100.0 / 3);
  }

  @Test
  void runningWorkKeepsItsRoomAndGraceIsFree() {
    WaitRelaxation relaxed = oneMachine(1, WaitRelaxation.NO_HORIZON);
    relaxed.running(0, 50 * S, ROOM);
    relaxed.rigid(10 * S, 5 * S, 15 * S, 2, ROOM);
    relaxed.fixedCost(1);
    assertThat(relaxed.bound()).isBetween(0.95 * 51, 51.0);
  }

  @Test
  void onlyInterruptibleWorkStepsAsideForABurst() {
    WaitRelaxation rigid = oneMachine(1, 100 * S);
    rigid.rigid(0, 100 * S, 0, 1, ROOM);
    rigid.rigid(40 * S, 10 * S, 0, 5, ROOM);
    assertThat(rigid.bound()).isBetween(0.95 * 50, 50.0);
    WaitRelaxation evicting = oneMachine(1, 100 * S);
    evicting.interruptible(0, 100 * S, 1, ROOM);
    evicting.interruptible(40 * S, 10 * S, 5, ROOM);
    assertThat(evicting.bound()).isBetween(0.99 * 10, 10.0);
  }

  @Test
  void workThatFitsNoMachineWaitsToTheHorizon() {
    WaitRelaxation relaxed = new WaitRelaxation(1, 60 * S, List.of(new long[] {3}, new long[] {3}));
    relaxed.rigid(20 * S, S, 0, 1, 4);
    assertThat(relaxed.bound()).isEqualTo(40);
    assertThat(oneMachine(0, S).bound()).isZero();
    assertThatThrownBy(() -> relaxed.rigid(0, S, 0, 1, 1, 1)).isInstanceOf(InputException.class);
    assertThatThrownBy(() -> relaxed.rigid(0, S, 0, -1, 1)).isInstanceOf(InputException.class);
  }

  @Test
  void noScheduleBeatsThePricesAndTheyComeClose() {
    Random random = new Random(0);
    double bounds = 0;
    double optima = 0;
    for (int round = 0; round < 150; round++) {
      // Arrival, run, grace, cost and size.
      int[][] jobs = new int[4][];
      WaitRelaxation relaxed = oneMachine(1, HORIZON * S);
      for (int i = 0; i < jobs.length; i++) {
        int[] job = {
          random.nextInt(5),
          random.nextInt(8),
          random.nextInt(2),
          random.nextInt(4),
          random.nextInt(5)
        };
        jobs[i] = job;
        relaxed.rigid(job[0] * S, job[1] * S, job[2] * S, job[3], job[4]);
      }
      double optimum = leastCost(jobs, 0, new int[HORIZON]);
      assertThat(relaxed.bound()).isBetween(0.0, optimum + 1e-9);
      bounds += relaxed.bound();
      optima += optimum;
    }
    assertThat(bounds).isGreaterThan(0.4 * optima);
  }

  private static double leastCost(int[][] jobs, int next, int[] used) {
    if (next == jobs.length) {
      return 0;
    }
    int[] job = jobs[next];
    double least = Double.POSITIVE_INFINITY;
    for (int start = job[0]; start <= HORIZON; start++) {
      int[] after = used.clone();
      boolean fits = true;
      for (int time = start; time < Math.min(HORIZON, start + job[1]); time++) {
        after[time] += job[4];
        fits &= after[time] <= ROOM;
      }
      if (fits) {
        double cost = job[3] * Math.max(0, start - job[0] - job[2]);
        least = Math.min(least, cost + leastCost(jobs, next + 1, after));
      }
    }
    return least;
  }

  @Test
  void aShortJobInterruptsALongOne() {
    CompletionRelaxation relaxed = new CompletionRelaxation(Double.POSITIVE_INFINITY, 2, 100);
    relaxed.job(3, 0, 2, 1);
    relaxed.job(0, 0, 20, 1);
    assertThat(relaxed.bound()).isCloseTo((1 + 11) / 2.0, within(1e-9));
  }

  @Test
  void eachCompletionTakesTheLaterOfItsTwoLimitsUpToTheHorizon() {
    CompletionRelaxation relaxed = new CompletionRelaxation(25, 1);
    for (int job = 0; job < 3; job++) {
      relaxed.job(0, 15, 10);
    }
    assertThat(relaxed.bound()).isCloseTo((15 + 20 + 25) / 3.0, within(1e-9));
  }
}
