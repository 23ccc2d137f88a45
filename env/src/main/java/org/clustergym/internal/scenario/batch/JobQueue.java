package org.clustergym.internal.scenario.batch;

/**
 * Waiting jobs that differ only in their age, such as the tasks of an array. Every priority rule
 * takes the oldest of them first, so a pass need not look at the others.
 */
final class JobQueue {
  static final int NONE = -1;

  final Request request;
  final Standing standing;
  final int user;
  final boolean isArray;

  /** Its partition's. Jobs in a reservation go before all others. */
  final long tier;

  /** What one of its jobs counts for under each of its standing's limits. */
  final long[] charges;

  /** How fast one of its running jobs uses up a fair share. */
  final double usageRate;

  /** The part of the site's priority that depends on neither age nor fair share. */
  final double fixedPriority;

  /** Its first and last job, which {@link WaitingJobs} links. */
  int oldest = NONE;

  int newest = NONE;

  /** How many of its jobs have had a turn without starting, in the pass {@link #blockedIn}. */
  int blocked;

  long blockedIn;

  // For a pass that follows a rule: its next job, and the rule's value for that.
  int turn;
  double value;

  JobQueue(Request request, Standing standing, int user, boolean isArray, Priorities priorities) {
    this.request = request;
    this.standing = standing;
    this.user = user;
    this.isArray = isArray;
    tier = request.lane.reserved() ? Long.MAX_VALUE : standing.tier();
    charges = standing.charges(request.shape);
    usageRate = standing.usageFactor() * standing.billing(request.shape);
    fixedPriority = priorities.fixedPart(standing, request.shape, request.micros);
  }
}
