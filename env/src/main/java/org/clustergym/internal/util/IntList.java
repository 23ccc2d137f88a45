package org.clustergym.internal.util;

import java.util.Arrays;

/** A growing list of ints, from whose front one is taken quickly. */
public final class IntList {
  private int[] items;
  private int from;
  private int to;

  public IntList(int capacity) {
    items = new int[capacity];
  }

  public void clear() {
    from = 0;
    to = 0;
  }

  public int size() {
    return to - from;
  }

  public int get(int position) {
    return items[from + position];
  }

  public void set(int position, int item) {
    items[from + position] = item;
  }

  public void add(int item) {
    if (to == items.length) {
      int size = size();
      int[] roomier = 2 * size < items.length ? items : new int[2 * size + 8];
      System.arraycopy(items, from, roomier, 0, size);
      items = roomier;
      from = 0;
      to = size;
    }
    items[to++] = item;
  }

  public void insert(int position, int item) {
    add(item);
    System.arraycopy(items, from + position, items, from + position + 1, size() - position - 1);
    set(position, item);
  }

  /** The first position of an item; -1 if it is absent. */
  public int indexOf(int item) {
    for (int at = from; at < to; at++) {
      if (items[at] == item) {
        return at - from;
      }
    }
    return -1;
  }

  /** The position of an item that a sorted list holds. */
  public int search(int item) {
    return Arrays.binarySearch(items, from, to, item) - from;
  }

  public void remove(int position) {
    if (position < size() / 2) {
      System.arraycopy(items, from, items, from + 1, position);
      from++;
    } else {
      System.arraycopy(items, from + position + 1, items, from + position, size() - position - 1);
      to--;
    }
  }

  /** Forgets the items from this position on. */
  public void truncate(int size) {
    to = from + size;
  }
}
