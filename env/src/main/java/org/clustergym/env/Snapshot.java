package org.clustergym.env;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.clustergym.InputException;
import org.clustergym.internal.core.Unplaceable;
import org.clustergym.internal.io.Format;
import org.clustergym.internal.io.Json;
import org.clustergym.scenario.EpisodeSource;
import org.clustergym.scenario.StateCopy;
import org.jspecify.annotations.Nullable;

/**
 * A moment of an episode, from which it can go on exactly, any number of times.
 *
 * <p>A file holds the episode's seed and the actions so far, and no state of the simulator. The
 * rules of a scenario id never change, so replaying them gives the same moment in any later
 * release.
 */
public final class Snapshot {
  private static final Format<Stored> FORMAT =
      Format.of("clustergym-snapshot", Stored.class).next(Snapshot::addSettings).withChecksum();

  /** In a file, an action is its machine plus this times one more than the device that it names. */
  private static final int DEVICE_STRIDE = 1 << 20;

  /** Where episodes come from. Snapshots only fit environments with an equal one. */
  record Origin(
      String scenario, Map<String, String> config, String traceFingerprint, String split) {}

  record Stored(Origin origin, BigInteger seed, long episode, List<Integer> actions) {}

  final Origin origin;
  final long seed;
  final long episode;
  private final int[] actions;

  /** Whose actions they are; null for those of a file. */
  private final @Nullable Spec spec;

  /**
   * The state at this moment of each environment that has been here, which makes its restore quick.
   */
  final Map<Env, StateCopy> states = new ConcurrentHashMap<>();

  Snapshot(Origin origin, long seed, long episode, int[] actions, @Nullable Spec spec) {
    this.spec = spec;
    this.origin = origin;
    this.seed = seed;
    this.episode = episode;
    this.actions = actions;
  }

  /**
   * Reads what {@link #write} wrote, in this release or an earlier one.
   *
   * @throws InputException if the file is missing, damaged or of another kind
   */
  public static Snapshot read(Path file) {
    return fromJson(Json.read(file), file.toString());
  }

  /**
   * Writes JSON to a new file, or over another snapshot.
   *
   * @throws InputException if a file of another kind is there
   */
  public void write(Path file) {
    FORMAT.requireReplaceable(file);
    Json.write(file, toJson());
  }

  /** A new environment at this moment. It needs the same trace, under the same name. */
  public Env newEnv() {
    Scenario scenario = Scenario.load(origin.scenario(), origin.config());
    Map<String, String> played = playedUnder(scenario.source());
    if (!played.equals(origin.config())) {
      scenario = Scenario.load(origin.scenario(), played);
    }
    Env env = scenario.newEnv(origin.split());
    env.restore(this);
    return env;
  }

  private Map<String, String> playedUnder(EpisodeSource source) {
    Map<String, String> settings = new LinkedHashMap<>(origin.config());
    source.settingsOfEarlierSnapshots().forEach(settings::putIfAbsent);
    return settings;
  }

  /** Reads what {@link #text} gave. */
  public static Snapshot parse(String text) {
    return fromJson(Json.parse(text, "the snapshot"), "the snapshot");
  }

  /** What its file would hold. */
  public String text() {
    return toJson().toString();
  }

  private static Snapshot fromJson(ObjectNode json, String source) {
    Stored stored = FORMAT.fromJson(json, source);
    return new Snapshot(
        stored.origin(),
        stored.seed().longValue(),
        stored.episode(),
        stored.actions().stream().mapToInt(Integer::intValue).toArray(),
        null);
  }

  private ObjectNode toJson() {
    return FORMAT.toJson(
        new Stored(
            origin,
            new BigInteger(Long.toUnsignedString(seed)),
            episode,
            Arrays.stream(actions).map(this::asInFile).boxed().toList()));
  }

  private int asInFile(int action) {
    return spec == null
        ? action
        : spec.machineOf(action) + (spec.deviceOf(action) + 1) * DEVICE_STRIDE;
  }

  /** The actions so far, as an environment of this shape takes them. */
  @SuppressWarnings(
      "ReferenceEquality") // Comparing two specs in full would cost more than a restore.
  int[] actionsIn(Spec other) {
    return other == spec
        ? actions
        : Arrays.stream(actions)
            .map(this::asInFile)
            .map(
                stored ->
                    stored < DEVICE_STRIDE
                        ? stored
                        : other.action(stored % DEVICE_STRIDE, stored / DEVICE_STRIDE - 1))
            .toArray();
  }

  /**
   * In version 1, work that was too large was always left out, and any action could name a device.
   */
  private static void addSettings(ObjectNode json) {
    ObjectNode settings = json.withObjectProperty("origin").withObjectProperty("config");
    Unplaceable.migrate(settings);
    if (json.path("actions").valueStream().anyMatch(action -> action.asInt() >= DEVICE_STRIDE)) {
      settings.put(Catalog.DEVICES, "true");
    }
  }

  /**
   * Names the first difference. A setting that a later release added is not one, nor a policy's.
   */
  void requireFits(Origin other, EpisodeSource source) {
    if (other.equals(origin)) {
      return;
    }
    require("scenario", origin.scenario(), other.scenario());
    require("split", origin.split(), other.split());
    if (!source.matches(origin.traceFingerprint())) {
      require("trace fingerprint", origin.traceFingerprint(), other.traceFingerprint());
    }
    Map<String, String> own = playedUnder(source);
    own.putIfAbsent(Catalog.SKIP_FORCED, "false");
    Predicate<String> binds = Catalog.bindingActions(origin.scenario());
    own.forEach(
        (key, value) -> {
          if (binds.test(key)) {
            require(key, value, other.config().get(key));
          }
        });
  }

  private static void require(String name, String own, @Nullable String other) {
    if (!own.equals(other)) {
      throw new InputException(
          "the snapshot's %s is %s, and this environment's is %s. Restore it in one like its own"
              .formatted(name, own, other));
    }
  }
}
