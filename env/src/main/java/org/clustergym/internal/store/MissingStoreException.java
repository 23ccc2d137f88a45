package org.clustergym.internal.store;

import org.clustergym.InputException;

/** No store has the name that was asked for. */
public final class MissingStoreException extends InputException {
  private static final long serialVersionUID = 1L;

  MissingStoreException(String message) {
    super(message);
  }
}
