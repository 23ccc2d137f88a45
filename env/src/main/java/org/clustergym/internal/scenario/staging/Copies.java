package org.clustergym.internal.scenario.staging;

import static org.clustergym.internal.scenario.staging.Network.NONE;

import java.util.Arrays;
import org.clustergym.internal.util.LongRows;

/** The copies of files that are in the nodes' caches, or on their way there. Each has a number. */
final class Copies {
  // Columns.
  static final int FILE = 0;
  static final int BYTES = 1;
  static final int PINS = 2;

  /** NONE once it has arrived. */
  static final int TRANSFER = 3;

  // Its neighbours in its cache's ring of idle copies; itself while it is pinned.
  static final int OLDER = 4;
  static final int NEWER = 5;

  final LongRows rows = new LongRows(NEWER + 1);

  /** By file: the copies that exist now, each with its machine in the upper half. */
  private long[][] ofFile = {};

  private int[] counts = {};

  void clear() {
    rows.truncate(0);
    Arrays.fill(counts, 0);
  }

  void expectFiles(int files) {
    if (files > counts.length) {
      int known = counts.length;
      counts = Arrays.copyOf(counts, Math.max(files, 2 * known));
      ofFile = Arrays.copyOf(ofFile, counts.length);
      Arrays.fill(ofFile, known, ofFile.length, new long[0]);
    }
  }

  /** A row that is a ring of its own, and no file's copy. */
  int addRing() {
    int copy = rows.add();
    rows.set(copy, OLDER, copy);
    rows.set(copy, NEWER, copy);
    return copy;
  }

  int add(int file, long bytes, int machine) {
    int copy = addRing();
    rows.set(copy, FILE, file);
    rows.set(copy, BYTES, bytes);
    rows.set(copy, TRANSFER, NONE);
    if (counts[file] == ofFile[file].length) {
      ofFile[file] = Arrays.copyOf(ofFile[file], 2 * counts[file] + 8);
    }
    ofFile[file][counts[file]++] = (long) machine << 32 | copy;
    return copy;
  }

  void remove(int copy) {
    int file = (int) rows.get(copy, FILE);
    int position = 0;
    while (at(file, position) != copy) {
      position++;
    }
    ofFile[file][position] = ofFile[file][--counts[file]];
  }

  /** The file's copy on a machine, or NONE. */
  int find(int file, int machine) {
    for (int position = 0; position < counts[file]; position++) {
      if (machineAt(file, position) == machine) {
        return at(file, position);
      }
    }
    return NONE;
  }

  int count(int file) {
    return counts[file];
  }

  int at(int file, int position) {
    return (int) ofFile[file][position];
  }

  int machineAt(int file, int position) {
    return (int) (ofFile[file][position] >> 32);
  }

  int transfer(int copy) {
    return (int) rows.get(copy, TRANSFER);
  }
}
