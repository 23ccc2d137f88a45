package org.clustergym.internal.placement.queue;

import java.util.Arrays;
import org.clustergym.internal.placement.state.MachineList;
import org.clustergym.internal.placement.state.Workload;

/**
 * Finds the waiting tasks that are small enough for a machine, 64 at a time. For each resource and
 * size level it keeps a bit set of the tasks at or below that level, so ANDing one set per resource
 * leaves every task that fits, and a few that are slightly too large. Each set is followed by a
 * summary, with a bit for each of its non-empty words.
 */
final class SizeIndex {
  /** The levels span this many halvings of the largest request. */
  private static final int OCTAVES = 8;

  /** More machines than this are merged, so that the end of a large job costs no more per word. */
  static final int MAX_AIMS = 4;

  private final int resources;

  /** The sets, by resource and then level. */
  private long[] atOrBelow = {};

  private final int[] lowestGrade;

  /** For each aim and each resource, where the set for its free amount starts. */
  private final int[] setStarts;

  private int aimed;
  private int words;
  private int fractionBits;
  private int levels;
  private int stride;

  SizeIndex(int resources) {
    this.resources = resources;
    lowestGrade = new int[resources];
    setStarts = new int[resources * MAX_AIMS];
  }

  void load(Workload workload) {
    load(workload, workload.tasks());
  }

  /** Takes in an appended task. */
  void admit(Workload workload, int task) {
    if (workload.tasks() >> 6 >= words) {
      load(workload, 2 * workload.tasks());
    }
    for (int resource = 0; resource < resources; resource++) {
      int end = (resource + 1) * levels * stride;
      for (int at = setStart(resource, workload.request(task, resource)); at < end; at += stride) {
        add(at, task);
      }
    }
  }

  private void add(int setStart, int rank) {
    atOrBelow[setStart + (rank >> 6)] |= 1L << rank;
    atOrBelow[setStart + words + (rank >> 12)] |= 1L << (rank >> 6);
  }

  private void load(Workload workload, int ranks) {
    words = (ranks >> 6) + 1;
    stride = words + (words >> 6) + 1;
    // Few tasks give few false alarms, and coarse levels then keep the index in the cache.
    fractionBits = words <= Long.SIZE ? 2 : 4;
    levels = OCTAVES << fractionBits;
    int size = Math.multiplyExact(resources, levels * stride);
    if (atOrBelow.length < size) {
      atOrBelow = new long[size + size / 2];
    }
    Arrays.fill(atOrBelow, 0, size, 0);
    for (int resource = 0; resource < resources; resource++) {
      long largest = 0;
      for (int task = 0; task < workload.tasks(); task++) {
        largest = Math.max(largest, workload.request(task, resource));
      }
      lowestGrade[resource] = grade(largest) - (levels - 1);
      for (int rank = 0; rank < workload.tasks(); rank++) {
        add(setStart(resource, workload.request(rank, resource)), rank);
      }
      for (int i = (resource * levels + 1) * stride; i < (resource + 1) * levels * stride; i++) {
        atOrBelow[i] |= atOrBelow[i - stride];
      }
    }
  }

  /** Makes {@link #mayFit} answer for these machines as they are now. */
  void aimAt(long[][] room, MachineList machines) {
    aimed = 0;
    for (int i = 0, at = 0; i < machines.size(); i++) {
      long signs = 0;
      for (long[] free : room) {
        signs |= free[machines.get(i)];
      }
      if (signs >= 0) {
        for (int resource = 0; resource < resources; resource++, at++) {
          int start = setStart(resource, room[resource][machines.get(i)]);
          setStarts[at] = at < aimed ? Math.max(setStarts[at], start) : start;
        }
        aimed = Math.max(aimed, at);
        at = at == setStarts.length ? 0 : at;
      }
    }
  }

  /** Of the 64 ranks in a word, a superset of those that fit one of the machines. */
  long mayFit(int word) {
    long any = 0;
    for (int at = 0; at < aimed; at += resources) {
      // With up to two resources, as most clusters have, the loop is never entered.
      long all = atOrBelow[setStarts[at] + word] & atOrBelow[setStarts[at + resources - 1] + word];
      for (int resource = 1; resource < resources - 1; resource++) {
        all &= atOrBelow[setStarts[at + resource] + word];
      }
      any |= all;
    }
    return any;
  }

  /** Of the 64 words in a group, a superset of those for which {@link #mayFit} is not 0. */
  long mayFitGroup(int group) {
    return mayFit(words + group);
  }

  private int setStart(int resource, long amount) {
    int level = Math.max(0, Math.min(levels - 1, grade(amount) - lowestGrade[resource]));
    return (resource * levels + level) * stride;
  }

  /** A float's exponent and first fraction bits: a logarithm that never falls as amounts rise. */
  private int grade(long amount) {
    return Float.floatToRawIntBits((float) amount) >> (23 - fractionBits);
  }
}
