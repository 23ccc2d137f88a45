package org.clustergym.internal.placement.loop;

/** Brings some of the observation's values up to date. */
public interface ColumnWriter {
  ColumnWriter NOTHING = (values, everything) -> {};

  /** Unless {@code everything} is set, what has not changed since the last call may be left. */
  void write(float[] values, boolean everything);
}
