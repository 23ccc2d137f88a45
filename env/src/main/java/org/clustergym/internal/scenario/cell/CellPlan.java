package org.clustergym.internal.scenario.cell;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.trace.Band;
import org.clustergym.internal.util.LongRows;
import org.clustergym.scenario.StateCopy;
import org.jspecify.annotations.Nullable;

/**
 * What a cell's episode has beyond a slice's: machines that change, and tasks with constraints and
 * a recorded fate. Tasks are numbered as they were added: see {@link Workload#origin}.
 */
final class CellPlan implements StateCopy.Fixed {
  // Columns of tasks().
  /** When the task is withdrawn, waiting or running; {@link Table#NEVER} for most. */
  public static final int LEAVES_AT = 0;

  /** The number of its constraints, for {@link Trace#meeting}; 0 for none. */
  public static final int CONSTRAINTS = 1;

  /** 1 if it must not share a machine with a task of its job. */
  public static final int APART = 2;

  public static final int SCHEDULING_CLASS = 3;
  public static final int INDEX = 4;

  /** The time in the trace at which it ran what it runs first here. */
  public static final int RECORDED_START = 5;

  // What the recorded scheduler made of it during the episode.
  public static final int RECORDED_WAIT = 6;
  public static final int RECORDED_LOST = 7;
  public static final int RECORDED_RUN = 8;
  public static final int RECORDED_EVICTIONS = 9;
  public static final int RECORDED_PLACED = 10;
  private static final int WIDTH = 11;

  /** The rules that hold in every episode. */
  public record Rules(
      List<Band> bands,
      int productionPriority,
      List<Integer> weightOfBand,
      int candidates,
      boolean evictOnOverload,
      boolean neverStarted,
      long retryMicros) {
    public int weight(int priority) {
      return weightOfBand.get(Band.indexOf(bands, priority));
    }
  }

  /** What is looked up as the episode goes. */
  public interface Trace {
    /** The attribute profiles that meet a task's constraints. */
    BitSet meeting(int constraints);

    /** A {@code TaskUsage} row, or null. */
    long @Nullable [] usage(long job, long index, long recordedMicros);
  }

  /** A machine from this time on. {@code usable} is {@code physical} with the overcommit. */
  public record MachineState(
      long micros, int machine, boolean up, List<Long> usable, List<Long> physical, int profile)
      implements StateCopy.Fixed {}

  private final Rules rules;
  private final Trace trace;
  private final LongRows tasks = new LongRows(WIDTH);
  private final List<MachineState> machines = new ArrayList<>();
  private long seed;

  public CellPlan(Rules rules, Trace trace) {
    this.rules = rules;
    this.trace = trace;
  }

  public void clear(long seed) {
    this.seed = seed;
    tasks.truncate(0);
    machines.clear();
  }

  public Rules rules() {
    return rules;
  }

  public Trace trace() {
    return trace;
  }

  /** Decides where the search for candidates begins. */
  public long seed() {
    return seed;
  }

  /** A column of {@link #tasks} for a task of the sealed workload. */
  long of(Workload workload, int task, int column) {
    return tasks.get(workload.origin(task), column);
  }

  public LongRows tasks() {
    return tasks;
  }

  /** Each machine at time 0, in order, then the changes in order of time. */
  public List<MachineState> machines() {
    return machines;
  }
}
