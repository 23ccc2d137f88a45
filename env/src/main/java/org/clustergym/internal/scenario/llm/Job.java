package org.clustergym.internal.scenario.llm;

/** A request from its arrival to its last token. */
final class Job {
  static final long NOT_YET = -1;

  final Request request;

  /** Its place in the episode, which is the ledger's number for it. */
  final int number;

  final long arrivalMicros;

  /** When the router next decides on it. */
  long offeredMicros;

  long firstTokenMicros = NOT_YET;
  long lastTokenMicros = NOT_YET;
  boolean admitted;

  /** The tokens of its prompt that the router expected no hit for, and the time that they take. */
  int newTokens;

  long prefillMicros;

  /** The tokens that it has emitted, that have their KV, and that the step under way computes. */
  int made;

  int done;
  int scheduled;

  /**
   * The blocks that it holds. The first {@code namedBlocks} are in its first {@code depth} runs.
   */
  int blocks;

  int namedBlocks;
  int depth;
  final KvCache.Run[] runs;

  Job(Request request, int number, long arrivalMicros) {
    this.request = request;
    this.number = number;
    this.arrivalMicros = arrivalMicros;
    offeredMicros = arrivalMicros;
    runs = new KvCache.Run[request.path().length];
  }

  int known() {
    return request.promptTokens() + made;
  }
}
