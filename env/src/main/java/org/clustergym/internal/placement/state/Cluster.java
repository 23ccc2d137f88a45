package org.clustergym.internal.placement.state;

import java.util.Arrays;
import org.clustergym.internal.util.Shapes;

/** What each machine has free, and which machines have changed since someone last looked. */
public final class Cluster {
  private final int machines;

  /** By resource, since a search reads it for machine after machine. */
  private final long[][] free;

  /**
   * A row for each machine, so that reading one costs one cache miss: the capacity and the {@link
   * #recent} amount of each resource, then the number of running tasks.
   */
  private final long[] rows;

  private final int width;
  private final Totals totalCapacity;
  private final Totals totalAllocated;
  private final MachineList changed;

  /** The last request that was tried on every machine, and the machines that it fits now. */
  private final long[] lastRequest;

  private final long[] lastFits;
  private int totalRunning;
  private int busyMachines;

  public Cluster(int resources, int machines) {
    this.machines = machines;
    free = new long[resources][machines];
    width = 2 * resources + 1;
    rows = new long[machines * width];
    totalCapacity = new Totals(resources);
    totalAllocated = new Totals(resources);
    changed = new MachineList(machines);
    lastRequest = new long[resources];
    lastFits = new long[(machines + 63) >> 6];
  }

  public void load(Workload workload) {
    Arrays.fill(rows, 0);
    lastRequest[0] = -1; // No task asks for this.
    totalCapacity.clear();
    totalAllocated.clear();
    for (int resource = 0; resource < free.length; resource++) {

      for (int machine = 0; machine < machines; machine++) {
        long capacity = workload.capacity(machine, resource);
        rows[capacityAt(machine, resource)] = capacity;
        free[resource][machine] = capacity;
        totalCapacity.add(resource, capacity, 1);
      }
    }

    totalRunning = 0;
    busyMachines = 0;
  }

  /** Adds a task to a machine, or with a sign of -1 takes it off. */
  public void hold(int machine, Workload workload, int task, int sign) {
    int recentSign = workload.carriedOver(task) ? 0 : sign;
    for (int resource = 0; resource < free.length; resource++) {
      long request = workload.request(task, resource);
      free[resource][machine] -= sign * request;
      rows[capacityAt(machine, resource) + 1] += recentSign * request;
      totalAllocated.add(resource, request, sign);
    }
    busyMachines += Integer.signum(running(machine) + sign) - Integer.signum(running(machine));
    rows[runningAt(machine)] += sign;
    totalRunning += sign;
    noteChange(machine);
  }

  /** Changes what is allocated on a machine, with no task coming or going. */
  public void allocate(int machine, long[] more) {
    for (int resource = 0; resource < free.length; resource++) {
      free[resource][machine] -= more[resource];
      rows[capacityAt(machine, resource) + 1] += more[resource];
      totalAllocated.add(resource, Math.abs(more[resource]), Long.signum(more[resource]));
    }
    noteChange(machine);
  }

  public void resize(int machine, long[] amounts) {
    for (int resource = 0; resource < free.length; resource++) {
      totalCapacity.add(resource, capacity(machine, resource), -1);
      totalCapacity.add(resource, amounts[resource], 1);
      long gain = amounts[resource] - capacity(machine, resource);
      rows[capacityAt(machine, resource)] += gain;
      free[resource][machine] += gain;
    }
    noteChange(machine);
  }

  private void noteChange(int machine) {
    changed.add(machine);
    long fits = Shapes.fits(lastRequest, 0, free, machine) ? 1 : 0;
    lastFits[machine >> 6] = (lastFits[machine >> 6] & ~(1L << machine)) | (fits << machine);
  }

  /** By resource and machine. */
  public long[][] free() {
    return free;
  }

  /** Like the other {@code findFits}, among a few machines. Leaves the bits alone if none fits. */
  public boolean findFits(Workload workload, int task, MachineList among, long[] bits) {
    boolean any = false;
    for (int i = 0; i < among.size(); i++) {
      int machine = among.get(i);
      if (workload.fits(task, free, machine)) {
        if (!any) {
          Arrays.fill(bits, 0);
          any = true;
        }
        bits[machine >> 6] |= 1L << machine;
      }
    }
    return any;
  }

  public boolean hasRoom(int machine, long[] amounts) {
    return Shapes.fits(amounts, 0, free, machine);
  }

  /** Sets the bit of each machine that the task fits; true if any. */
  public boolean findFits(Workload workload, int task, long[] bits) {
    // A job's tasks are mostly alike and come together, so the last answer often serves.
    long differs = 0;
    for (int resource = 0; resource < free.length; resource++) {
      differs |= lastRequest[resource] ^ workload.request(task, resource);
      lastRequest[resource] = workload.request(task, resource);
    }
    long any = 0;
    for (int word = 0; word < bits.length; word++) {
      if (differs != 0) {
        lastFits[word] = fitsOfLastRequest(word);
      }
      bits[word] = lastFits[word];
      any |= bits[word];
    }
    return any != 0;
  }

  private long fitsOfLastRequest(int word) {
    int first = word << 6;
    int end = Math.min(first + Long.SIZE, machines);
    long tooFull = 0;
    for (int resource = 0; resource < free.length; resource += 2) {
      int other = Math.min(resource + 1, free.length - 1);
      tooFull |=
          lacking(
              free[resource], lastRequest[resource], free[other], lastRequest[other], first, end);
    }
    return ~tooFull >>> (first - end);
  }

  /**
   * A bit for each machine in [first, end) that has too little of either amount. The bits are
   * shifted in from the top, so the last machine is bit 63.
   */
  public static long lacking(
      long[] freeA, long needA, long[] freeB, long needB, int first, int end) {
    long signs = 0;
    for (int machine = first; machine < end; machine++) {
      signs =
          (signs >>> 1) | (((freeA[machine] - needA) | (freeB[machine] - needB)) & Long.MIN_VALUE);
    }
    return signs;
  }

  public int machines() {
    return machines;
  }

  public long capacity(int machine, int resource) {
    return rows[capacityAt(machine, resource)];
  }

  /** Negative on a machine that a warm start left past its capacity. */
  public long free(int machine, int resource) {
    return free[resource][machine];
  }

  /** The part of the allocation held by tasks that were not running before the episode. */
  public long recent(int machine, int resource) {
    return rows[capacityAt(machine, resource) + 1];
  }

  public int running(int machine) {
    return (int) rows[runningAt(machine)];
  }

  private int capacityAt(int machine, int resource) {
    return machine * width + 2 * resource;
  }

  private int runningAt(int machine) {
    return (machine + 1) * width - 1;
  }

  public int busyMachines() {
    return busyMachines;
  }

  public int totalRunning() {
    return totalRunning;
  }

  public double totalCapacity(int resource) {
    return totalCapacity.get(resource);
  }

  public double totalAllocated(int resource) {
    return totalAllocated.get(resource);
  }

  /** The reader clears this once it has caught up. */
  public MachineList changed() {
    return changed;
  }
}
