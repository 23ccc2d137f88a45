package org.clustergym.internal.run;

import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * Gives up on work when a run must stop. The work has a thread of its own, because one gradient
 * step or one decision of a teacher can outlast any limit, and cannot be interrupted.
 */
final class Cutoff implements AutoCloseable {
  private static final long POLL_MILLIS = 50;
  private static final long PATIENCE_MILLIS = 1000;

  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(
          BasicThreadFactory.builder().namingPattern("clustergym-training").daemon(true).build());
  private final BooleanSupplier reached;

  /** Once {@code reached} is true, it must stay so. */
  Cutoff(BooleanSupplier reached) {
    this.reached = reached;
  }

  /**
   * The work's result, or none if the cutoff came first. The work may then still be running, so it
   * must change nothing that the caller goes on to use.
   */
  <T> Optional<T> run(Supplier<T> work, Runnable whileWaiting) {
    if (reached.getAsBoolean()) {
      return Optional.empty();
    }
    Future<T> result = thread.submit(work::get);
    do {
      try {
        return Optional.of(result.get(POLL_MILLIS, TimeUnit.MILLISECONDS));
      } catch (TimeoutException notYet) {
        whileWaiting.run();
      } catch (ExecutionException e) {
        throw ExceptionUtils.asRuntimeException(e.getCause());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IllegalStateException("training was interrupted", e);
      }
    } while (!reached.getAsBoolean());
    return Optional.empty();
  }

  /** For the work to call often, so that it soon ends once nobody waits for it. */
  void check() {
    if (thread.isShutdown()) {
      throw new CancellationException();
    }
  }

  @Override
  public void close() {
    thread.shutdown();
    try {
      thread.awaitTermination(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
