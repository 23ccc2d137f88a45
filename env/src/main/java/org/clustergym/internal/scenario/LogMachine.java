package org.clustergym.internal.scenario;

import java.util.List;

/**
 * A machine that a log is played on.
 *
 * @param origin the machine of the log that it is, or is a copy of
 * @param keepsHistory whether it joins, leaves and is closed when that machine was
 */
record LogMachine(int origin, List<Long> amounts, boolean keepsHistory) {
  LogMachine permanent() {
    return new LogMachine(origin, amounts, false);
  }
}
