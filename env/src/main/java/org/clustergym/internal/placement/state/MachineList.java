package org.clustergym.internal.placement.state;

/** A set of machines that is as quick to walk and clear as it is small. */
public final class MachineList {
  private final int[] members;
  private final boolean[] present;
  private int size;

  public MachineList(int machines) {
    members = new int[machines];
    present = new boolean[machines];
  }

  public void add(int machine) {
    if (!present[machine]) {
      present[machine] = true;
      members[size++] = machine;
    }
  }

  public int size() {
    return size;
  }

  public int get(int position) {
    return members[position];
  }

  public void clear() {
    while (size > 0) {
      present[members[--size]] = false;
    }
  }
}
