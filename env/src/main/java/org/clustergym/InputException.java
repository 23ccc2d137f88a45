package org.clustergym;

/** A file, setting or argument that cannot be used. The message gives the cause and the fix. */
public class InputException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The message is shown to the user as it is, on one line and with no stack trace. */
  public InputException(String message) {
    super(message);
  }

  /** The message must stand alone, since the command line does not show the cause. */
  public InputException(String message, Throwable cause) {
    super(message, cause);
  }
}
