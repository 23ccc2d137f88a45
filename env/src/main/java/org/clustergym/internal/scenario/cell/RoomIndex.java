package org.clustergym.internal.scenario.cell;

import java.util.Arrays;
import org.clustergym.internal.placement.state.MachineList;
import org.clustergym.internal.placement.state.Workload;

/**
 * Finds the machines with room for a request, 64 at a time. For each resource and size level it
 * keeps a bit set of the machines with at least that much, and catches up only when asked.
 */
final class RoomIndex {
  /** Eight levels an octave, over the 10 octaves below the largest capacity. */
  private static final int LEVELS = 80;

  /** By resource and machine. Negative on a machine that takes nothing. */
  final long[][] room;

  /** The sets, by resource and then level. */
  private final long[] atOrAbove;

  /** How many of the levels' sets hold each machine. */
  private final byte[][] levels;

  private final int[] lowestGrade;
  private final int[] setStarts;
  private final MachineList stale;
  private final int words;

  RoomIndex(int resources, int machines) {
    words = (machines + 63) >> 6;
    room = new long[resources][machines];
    atOrAbove = new long[resources * LEVELS * words];
    levels = new byte[resources][machines];
    lowestGrade = new int[resources];
    setStarts = new int[resources];
    stale = new MachineList(machines);
  }

  /** Gives every machine no room. The largest amounts only set the levels' range. */
  void clear(long[] largest) {
    Arrays.fill(atOrAbove, 0);
    for (int resource = 0; resource < room.length; resource++) {
      Arrays.fill(room[resource], 0);
      Arrays.fill(levels[resource], (byte) 0);
      lowestGrade[resource] = grade(largest[resource]) - (LEVELS - 1);
    }
  }

  void add(int machine, int resource, long amount) {
    room[resource][machine] += amount;
    stale.add(machine);
  }

  int words() {
    return words;
  }

  /** Makes {@link #mayFit} answer for this task. */
  void aimAt(Workload workload, int task) {
    for (int resource = 0; resource < room.length; resource++) {
      for (int i = 0; i < stale.size(); i++) {
        int machine = stale.get(i);
        int was = levels[resource][machine];
        int now = room[resource][machine] < 0 ? 0 : level(resource, room[resource][machine]) + 1;
        for (int level = Math.min(was, now); level < Math.max(was, now); level++) {
          atOrAbove[setStart(resource, level) + (machine >> 6)] ^= 1L << machine;
        }
        levels[resource][machine] = (byte) now;
      }
      setStarts[resource] = setStart(resource, level(resource, workload.request(task, resource)));
    }
    stale.clear();
  }

  /** Of the 64 machines in a word, those that fit and a few that are slightly too full. */
  long mayFit(int word) {
    long all = -1;
    for (int resource = 0; resource < room.length; resource++) {
      all &= atOrAbove[setStarts[resource] + word];
    }
    return all;
  }

  /** The first word in [word, end) that the first and the last resource leave open; else end. */
  int nextWord(int word, int end) {
    int first = setStarts[0];
    int last = setStarts[setStarts.length - 1];
    while (word < end && (atOrAbove[first + word] & atOrAbove[last + word]) == 0) {
      word++;
    }
    return word;
  }

  private int setStart(int resource, int level) {
    return (resource * LEVELS + level) * words;
  }

  boolean fits(int machine, Workload workload, int task) {
    return workload.fits(task, room, machine);
  }

  private int level(int resource, long amount) {
    return Math.max(0, Math.min(LEVELS - 1, grade(amount) - lowestGrade[resource]));
  }

  private static int grade(long amount) {
    return Float.floatToRawIntBits((float) amount) >> 20;
  }
}
