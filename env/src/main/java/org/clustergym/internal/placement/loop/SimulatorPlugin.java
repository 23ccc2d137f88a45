package org.clustergym.internal.placement.loop;

import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import org.clustergym.internal.core.Outcome;
import org.clustergym.internal.core.ScoreTerms;
import org.clustergym.scenario.ColumnTable;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.Measured;

/**
 * Something that a scenario adds to the {@link Simulator}. It implements only the roles that it
 * plays, and is called in the order in which the scenario lists its parts. Snapshots cover its
 * fields.
 */
public interface SimulatorPlugin {
  /** Begins an episode: the machines are empty, and nothing waits yet. */
  default void reset() {}

  /** Has events of its own. At each instant they follow the completions and the arrivals. */
  interface Events extends SimulatorPlugin {
    /** {@link Long#MAX_VALUE} if nothing is left to happen. */
    long nextEventMicros();

    void applyEvents();
  }

  /** Keeps tasks off some of the machines that have room for them. */
  interface Filter extends SimulatorPlugin {
    /** Clears the bit of each machine that it forbids; true if any is left. */
    boolean narrow(int task, long[] fits);
  }

  /** Keeps track of what runs where. */
  interface Holder extends SimulatorPlugin {
    /** A task has started on a machine, or with a sign of -1 has left it. */
    void hold(int task, int machine, int sign);
  }

  /** Sums something over time. */
  interface Timer extends SimulatorPlugin {
    /** The clock is about to move on by this much, in which time nothing changes. */
    void pass(long micros);
  }

  /** Adds columns to the machines' rows, or parts of its own, to the observation. */
  interface Observer extends SimulatorPlugin {
    /** The writer runs after the common columns are written. */
    ColumnWriter declare(Columns layout);

    /** Writes the common column {@code up}, for machines that are resized as they come and go. */
    static ColumnWriter up(Columns layout, IntPredicate isUp) {
      ColumnTable rows = layout.choices();
      int up = rows.find("up");
      return (values, everything) -> {
        for (int i = 0; i < rows.rewrittenCount(); i++) {
          values[rows.start(rows.rewritten(i)) + up] = isUp.test(rows.rewritten(i)) ? 1 : 0;
        }
      };
    }
  }

  /** Knows more of the machines than their amounts, for the scores of a real scheduler. */
  interface Scoring extends SimulatorPlugin, ScoreTerms {}

  /** Adds measures to an episode's result. */
  interface Reporter extends SimulatorPlugin {
    void report(Map<Measured, Double> into);
  }

  /** Gives a line to compare scores with. */
  interface Reference extends SimulatorPlugin {
    String name();

    Outcome outcome();

    /** Empty if this episode has no such line. */
    default Optional<Outcome> outcomeIfKnown() {
      return Optional.of(outcome());
    }
  }

  /** Divides each machine into devices, which an action may name. */
  interface Devices extends SimulatorPlugin {
    /** The most that a machine has. */
    int count();

    /** In thousandths of the device. */
    int free(int machine, int device);

    /** From {@code at} on, sets 1 for each device of the machine that can take the task alone. */
    void mask(int task, int machine, byte[] mask, int at);

    /** Says which device the next task is to take, or {@code Choices.ANY_DEVICE}. */
    void name(int device);

    /** What a machine has free of a resource only in pieces of devices. */
    long fragments(int machine, int resource);
  }
}
