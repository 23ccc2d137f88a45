package org.clustergym.internal.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.clustergym.InputException;
import org.clustergym.internal.kube.ObjectKind;
import org.jspecify.annotations.Nullable;

/**
 * Follows the cluster that a kubeconfig names. It only lists and watches, does both again after any
 * failure, and says when it loses the cluster and when it has it back.
 */
final class Watches implements AutoCloseable {
  private static final long FIRST_PAUSE_MILLIS = 250;
  private static final long LONGEST_PAUSE_MILLIS = 10_000;

  enum Change {
    ADDED,
    MODIFIED,
    DELETED
  }

  /** Is told of one thing at a time. */
  interface Listener {
    void changed(Change change, ObjectKind kind, JsonNode object);

    /** The objects of this kind have all just been added again. Any that is not here has gone. */
    void listed(ObjectKind kind, Set<String> keys);

    /** Changes have been missed since this moment. */
    void lost(Instant since, String cause);

    /** It has been told of all that the cluster has, at the start or after a loss. */
    void caughtUp();
  }

  /** A time in which the cluster cannot be read, and the latest reason. */
  record Outage(Instant since, String cause) {}

  private final Kubeconfig kubeconfig;
  private final KubernetesClient client;
  private final Set<ObjectKind> kinds;
  private final Listener listener;
  private final Consumer<String> log;
  private final ExecutorService threads =
      Executors.newCachedThreadPool(BasicThreadFactory.builder().daemon(true).build());
  private final CompletableFuture<Void> firstSync = new CompletableFuture<>();
  private final Set<ObjectKind> behind;
  private final Set<String> causesTold = new HashSet<>();
  private volatile @Nullable Outage outage = new Outage(Instant.now(), "it has not answered");
  private boolean closed;

  /** Of the {@code kinds}, it needs nodes and pods, and does without others that are forbidden. */
  Watches(Path file, Set<ObjectKind> kinds, Listener listener, Consumer<String> log) {
    kubeconfig = new Kubeconfig(file);
    client = kubeconfig.newClient();
    this.kinds = EnumSet.copyOf(kinds);
    this.listener = listener;
    this.log = log;
    behind = EnumSet.copyOf(kinds);
  }

  /** The result completes once the listener has been told of all that the cluster had. */
  CompletableFuture<Void> start() {
    CountDownLatch turn = new CountDownLatch(0);
    for (ObjectKind kind : kinds) {
      CountDownLatch before = turn;
      CountDownLatch listed = new CountDownLatch(1);
      threads.execute(
          () -> {
            try {
              // A pod's rules refer to the kinds before it.
              before.await();
              follow(kind, listed);
            } catch (InterruptedException e) {
              Thread.currentThread().interrupt();
            }
          });
      turn = listed;
    }
    return firstSync;
  }

  private void follow(ObjectKind kind, CountDownLatch listed) throws InterruptedException {
    KindWatch<?> watch =
        KindWatch.of(
            client, kind, (change, object) -> tell(() -> listener.changed(change, kind, object)));
    for (long pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
      try {
        Set<String> keys = watch.list();
        tell(() -> listener.listed(kind, keys));
        keys.clear();
        listed.countDown();
        while (true) {
          watch.watch(() -> caughtUp(kind));
          pause = FIRST_PAUSE_MILLIS;
        }
      } catch (RuntimeException e) {
        int code = codeOf(e);
        if (kind.compareTo(ObjectKind.NODE) < 0
            && !firstSync.isDone()
            && (code == HttpURLConnection.HTTP_FORBIDDEN
                || code == HttpURLConnection.HTTP_NOT_FOUND)) {
          log.accept(
              "Going on without %s, which this account may not list and watch. See: clustergym manifests rbac"
                  .formatted(watch.plural()));
          caughtUp(kind);
          listed.countDown();
          return;
        } else if (code == HttpURLConnection.HTTP_UNAUTHORIZED) {
          kubeconfig.refused();
        }
        fellBehind(kind, watch.lastHeard(), causeOf(e, watch.plural()));
      }
      Thread.sleep(pause);
    }
  }

  private static int codeOf(Throwable failure) {
    return ExceptionUtils.getThrowableList(failure).stream()
        .mapToInt(each -> each instanceof KubernetesClientException refusal ? refusal.getCode() : 0)
        .max()
        .orElse(0);
  }

  private static String causeOf(Throwable failure, String plural) {
    InputException own = ExceptionUtils.throwableOfType(failure, InputException.class);
    int code = codeOf(failure);
    return switch (code) {
      case HttpURLConnection.HTTP_UNAUTHORIZED ->
          "unauthorized: the server refuses the kubeconfig's credential, which may have expired";
      case HttpURLConnection.HTTP_FORBIDDEN ->
          "forbidden: this account may not list and watch " + plural;
      case HttpURLConnection.HTTP_GONE -> "the server no longer has the changes that come next";
      default ->
          own != null
              ? String.valueOf(own.getMessage())
              : code > 0 ? "HTTP status " + code : ExceptionUtils.getRootCauseMessage(failure);
    };
  }

  private synchronized void tell(Runnable news) {
    if (!closed) {
      news.run();
    }
  }

  private synchronized void caughtUp(ObjectKind kind) {
    Outage ended = outage;
    if (closed || !behind.remove(kind) || !behind.isEmpty() || ended == null) {
      return;
    }
    outage = null;
    causesTold.clear();
    listener.caughtUp();
    if (!firstSync.complete(null)) {
      log.accept(
          "Reading %s again, after %d s."
              .formatted(
                  client.getMasterUrl(), Duration.between(ended.since, Instant.now()).toSeconds()));
    }
  }

  private synchronized void fellBehind(ObjectKind kind, Instant lastHeard, String cause) {
    if (closed) {
      return;
    }
    Outage before = outage;
    behind.add(kind);
    outage = new Outage(before == null ? lastHeard : before.since, cause);
    if (before == null) {
      listener.lost(lastHeard, cause);
    }
    if (causesTold.add(cause)) {
      log.accept("Cannot read " + client.getMasterUrl() + " (" + cause + "). Trying again.");
    }
  }

  /** There is one until the cluster has first been read, too. */
  Optional<Outage> outage() {
    return Optional.ofNullable(outage);
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    threads.shutdownNow();
    client.close();
  }
}
