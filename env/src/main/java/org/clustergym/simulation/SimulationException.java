package org.clustergym.simulation;

import org.clustergym.InputException;

/** A call that a simulation refused. It changed nothing. */
public abstract sealed class SimulationException extends InputException {
  private static final long serialVersionUID = 1L;

  private SimulationException(String message) {
    super(message);
  }

  /** No such instance waits or runs now, or a staging cluster has no such job. */
  public static final class UnknownInstance extends SimulationException {
    private static final long serialVersionUID = 1L;

    /** The message names the instance or job. */
    public UnknownInstance(String message) {
      super(message);
    }
  }

  /** The trace has no such machine, or a staging cluster no such node. */
  public static final class UnknownMachine extends SimulationException {
    private static final long serialVersionUID = 1L;

    /** The message names the machine or node. */
    public UnknownMachine(String message) {
      super(message);
    }
  }

  /** The instance runs already, a file lists it twice, or a name in a staging cluster is taken. */
  public static final class Duplicate extends SimulationException {
    private static final long serialVersionUID = 1L;

    /** The message names what is there already. */
    public Duplicate(String message) {
      super(message);
    }
  }

  /** The simulation, instance or machine is in no state for this call. */
  public static final class WrongState extends SimulationException {
    private static final long serialVersionUID = 1L;

    /** The message says what stands in the way of the call. */
    public WrongState(String message) {
      super(message);
    }
  }
}
