package org.clustergym.scenario;

/**
 * A scenario's rules and its order of events, from one decision to the next. It tells a {@link
 * Ledger} what happens, and shows the present in {@link Columns}. For one thread.
 *
 * <p>A snapshot copies every field that it leads to. Mark large data that never changes as {@link
 * StateCopy.Fixed}.
 */
public interface Dynamics {
  /** Goes to the first decision of the episode that this seed names. */
  void reset(long seed);

  /** The same, for a scenario with a fixed list of episodes. {@code position} counts from 0. */
  default void reset(long seed, long position) {
    reset(seed);
  }

  /** Takes a legal row of the choices, and goes to the next decision or the end. */
  void act(int row);

  /** Whether the episode is over. */
  boolean done();

  /** Writes every column. It must show nothing of the future, and change nothing. */
  void observe();

  /**
   * The legal row, if this decision has only one and hides none. Otherwise -1, which is always a
   * safe answer. Under {@code actions.skip_forced} that row is taken with no call to {@link
   * #observe}.
   */
  default int onlyRow() {
    return -1;
  }

  /** Dynamics that allow {@code actions.defer}. */
  interface Deferring extends Dynamics {
    /** Takes no row, and goes to the next decision or the end. */
    void defer();
  }

  /**
   * Something that dynamics offer to policies besides the columns. A policy asks for it with {@link
   * org.clustergym.env.Observation#view}. It must show nothing of the future.
   */
  interface View {}

  /**
   * Something of the future, such as true run times. Only a clairvoyant policy gets it, from {@link
   * org.clustergym.env.Env#foresight}.
   */
  interface Foresight {}
}
