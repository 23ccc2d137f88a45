package org.clustergym.internal.scenario.yarn;

/**
 * One user's part of a leaf queue. Where the queue has no limit for each user, all of them are one
 * tenant.
 */
final class Tenant {
  final String name;
  final long[] used;
  final long[] heldByMasters;

  /** Its applications that may run and have not started. The first of them is next. */
  final Line unstarted = new Line();

  /** Those that the queue has accepted, and that have not ended. */
  int applications;

  /** The containers, other than masters, that wait. */
  int asked;

  Tenant(String name, int resources) {
    this.name = name;
    used = new long[resources];
    heldByMasters = new long[resources];
  }
}
