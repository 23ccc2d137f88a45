package org.clustergym.internal.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.internal.kube.ObjectKind;
import org.jspecify.annotations.Nullable;

/**
 * Lists and watches one kind of object, and throws when either fails. The client library's informer
 * would hide a failing watch, and keep every object whole.
 */
final class KindWatch<T extends HasMetadata> {
  private static final long PAGE = 500;

  /** The server is asked to end each watch after this long, which shows that it is still there. */
  private static final Duration WATCH = Duration.ofSeconds(60);

  private static final Duration GRACE = Duration.ofSeconds(15);

  /** A watch that ends sooner than this, having said nothing, was refused. */
  private static final Duration AT_ONCE = Duration.ofSeconds(2);

  private final KubernetesClient client;
  private final ObjectKind kind;
  private final Class<T> type;
  private final BiConsumer<Watches.Change, JsonNode> listener;

  /** All changes up to this resource version have been passed on. */
  private volatile String version = "";

  private volatile Instant lastHeard = Instant.now();

  private KindWatch(
      KubernetesClient client,
      ObjectKind kind,
      Class<T> type,
      BiConsumer<Watches.Change, JsonNode> listener) {
    this.client = client;
    this.kind = kind;
    this.type = type;
    this.listener = listener;
  }

  static KindWatch<?> of(
      KubernetesClient client, ObjectKind kind, BiConsumer<Watches.Change, JsonNode> listener) {
    Class<? extends HasMetadata> type =
        switch (kind) {
          case NAMESPACE -> Namespace.class;
          case SERVICE -> Service.class;
          case VOLUME -> PersistentVolume.class;
          case NODE -> Node.class;
          case POD -> Pod.class;
        };
    return new KindWatch<>(client, kind, type, listener);
  }

  /** As RBAC rules name the kind. */
  String plural() {
    return HasMetadata.getPlural(type);
  }

  Instant lastHeard() {
    return lastHeard;
  }

  /** Passes on every object as added, and returns their keys. */
  Set<String> list() {
    Set<String> keys = new HashSet<>();
    String next = null;
    do {
      var page =
          client
              .resources(type)
              .inAnyNamespace()
              .list(new ListOptionsBuilder().withLimit(PAGE).withContinue(next).build());
      page.getItems().forEach(object -> keys.add(passOn(Watches.Change.ADDED, object)));
      version = page.getMetadata().getResourceVersion();
      next = page.getMetadata().getContinue();
    } while (StringUtils.isNotEmpty(next));
    lastHeard = Instant.now();
    return keys;
  }

  /** Returns the object's key. */
  private String passOn(Watches.Change change, T object) {
    JsonNode json = client.getKubernetesSerialization().convertValue(object, JsonNode.class);
    if (kind.apiName().equals(object.getKind())) {
      listener.accept(change, json);
    }
    return kind.key(json);
  }

  /** Passes on the changes since the list or the last watch, until this watch has run its time. */
  void watch(Runnable connected) throws InterruptedException {
    Events events = new Events();
    Watch watch =
        client
            .resources(type)
            .inAnyNamespace()
            .watch(
                new ListOptionsBuilder()
                    .withResourceVersion(version)
                    .withAllowWatchBookmarks(true)
                    .withTimeoutSeconds(WATCH.toSeconds())
                    .build(),
                events);
    Instant began = Instant.now();
    lastHeard = began;
    try (watch) {
      connected.run();
      if (events.ended.await(WATCH.plus(GRACE).toSeconds(), TimeUnit.SECONDS)) {
        lastHeard = Instant.now();
      }
    }
    // The events that were under way come first, so the next watch begins after them.
    boolean drained = events.ended.await(GRACE.toSeconds(), TimeUnit.SECONDS);
    RuntimeException failure = events.failure;
    if (failure != null) {
      throw failure;
    } else if (!drained || (!events.any && began.plus(AT_ONCE).isAfter(Instant.now()))) {
      throw new KubernetesClientException("the watch of " + plural() + " was broken off");
    }
  }

  private final class Events implements Watcher<T> {
    final CountDownLatch ended = new CountDownLatch(1);
    volatile @Nullable RuntimeException failure;
    volatile boolean any;

    @Override
    public void eventReceived(Action action, T object) {
      any = true;
      lastHeard = Instant.now();
      try {
        if (action != Action.BOOKMARK) {
          passOn(Watches.Change.valueOf(action.name()), object);
        }
        version = object.getMetadata().getResourceVersion();
      } catch (RuntimeException e) {
        failure = e;
        ended.countDown();
      }
    }

    @Override
    public void onClose() {
      ended.countDown();
    }

    /** The library also says so when the server ends a watch in good order. */
    @Override
    public void onClose(WatcherException cause) {
      if (cause.isHttpGone()) {
        failure = new KubernetesClientException("too old", HttpURLConnection.HTTP_GONE, null);
      } else if (cause.getRawWatchMessage().isPresent()) {
        failure = new KubernetesClientException("a change to " + plural() + " cannot be read");
      }
      ended.countDown();
    }
  }
}
