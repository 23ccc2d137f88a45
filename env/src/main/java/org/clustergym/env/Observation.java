package org.clustergym.env;

import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntToDoubleFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.clustergym.InputException;
import org.clustergym.Internal;
import org.clustergym.internal.core.Machines;
import org.clustergym.scenario.ColumnTable;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.Dynamics;
import org.clustergym.scenario.Settings;
import org.clustergym.scenario.StateCopy;
import org.jspecify.annotations.Nullable;

/**
 * What a policy sees: the present, never durations or later arrivals. An environment updates its
 * one observation in place, so copy what you keep, and do not write to its arrays.
 */
public final class Observation implements StateCopy.Fixed {
  /** What {@link #nextLegal} returns after the last machine. */
  public static final int NONE = -1;

  private final Dynamics dynamics;
  private final Columns layout;

  /** Null where the rows are not machines. */
  private final @Nullable Machines machines;

  private final ColumnTable rows;
  private final List<ColumnTable> hidden;
  private final @Nullable FeatureRows features;
  private final FeatureRows.Target featurePart;
  private final Spec spec;
  private final float[] values;
  private final byte[] mask;
  private final long[] legal;
  private final List<ColumnTable> grids;
  private final boolean readByPolicyAlone;
  private int legalCount;
  private boolean omitsFeatures;

  /** The words of {@link #legal} that the rows in view take up. The others are 0. */
  private int words;

  /** For dynamics that have declared their parts in {@code layout}. */
  @Internal
  public Observation(Scenario scenario, Dynamics dynamics, Columns layout) {
    Settings config = scenario.config();
    this.dynamics = dynamics;
    this.layout = layout;
    machines = dynamics instanceof Machines view ? view : null;
    int devices = machines == null ? 0 : machines.devices();
    rows = layout.choices();
    boolean defers = config.flag("actions.defer");
    boolean namesDevices =
        devices > 0
            && config.choice(Catalog.DEVICES, List.of("auto", "true", "false")).equals("true");
    int actions = rows.rows() * (1 + (namesDevices ? devices : 0)) + (defers ? 1 : 0);
    List<String> leftOut = layout.partsBeyond(config.text("observation.parts"));
    Supplier<Spec> declared =
        () ->
            new Spec(
                layout.resources(),
                rows.name(),
                rows.rows(),
                actions,
                defers,
                devices,
                layout.place().stream().map(Spec.Part::of).toList(),
                leftOut);
    List<FeatureProvider> providers =
        FeatureTable.providers(config.text("observation.features"), scenario.inputs());
    features = providers.isEmpty() ? null : addFeatures(providers, declared.get(), layout);
    spec = declared.get();
    grids = layout.grids();
    hidden = grids.stream().filter(grid -> leftOut.contains(grid.name())).toList();
    values = new float[spec.size()];
    layout.bind(values);
    featurePart =
        new FeatureRows.Target(
            FloatBuffer.wrap(values), features == null ? 0 : spec.part(FeatureTable.PART).offset());
    readByPolicyAlone = features == null && config.text("reward.custom").isEmpty();
    if (readByPolicyAlone) {
      scenario.onlyReader().ifPresent(formula -> layout.readOnly(formula.names()));
    }
    mask = new byte[actions];
    Arrays.fill(mask, spec.rows(), spec.firstDeviceAction(), (byte) 1);
    legal = new long[(spec.rows() + 63) >> 6];
  }

  /** Declares the part. {@code spec} is without it. */
  private static FeatureRows addFeatures(
      List<FeatureProvider> providers, Spec spec, Columns layout) {
    FeatureTable table = FeatureTable.ofActions(spec, providers);
    ColumnTable part = layout.table(FeatureTable.PART, spec.actions(), ColumnTable.Use.REQUIRED);
    for (Features.Input input : table.inputs()) {
      part.column(input.name(), "", input.meaning(), -Float.MAX_VALUE, Float.MAX_VALUE);
    }
    return new FeatureRows(table);
  }

  /** Catches up with the dynamics. {@code everything} is for when they have jumped. */
  @Internal
  public void update(boolean everything) {
    rows.beginUpdate();
    layout.setJumped(everything);
    dynamics.observe();
    if (machines == null) {
      // Only the placement engine keeps track of the rows that it has changed.
      rows.rewriteAll();
    }
    for (int i = 0; i < hidden.size(); i++) {
      hidden.get(i).clear(0, hidden.get(i).rowsInView());
    }
    boolean done = dynamics.done();
    legalCount = 0;
    int staleWords = words;
    words = (rows.rowsInView() + 63) >> 6;
    for (int word = 0; word < Math.max(words, staleWords); word++) {
      // At the end any action will do, so that sampling from a final mask is never an error.
      long bits =
          done
              ? ColumnTable.firstRows(rows.rowsInView(), word)
              : machines == null ? rows.legal(word) : machines.legal(word);
      for (long flipped = bits ^ legal[word]; flipped != 0; flipped &= flipped - 1) {
        mask[(word << 6) + Long.numberOfTrailingZeros(flipped)] ^= 1;
      }
      legal[word] = bits;
      legalCount += Long.bitCount(bits);
    }
    if (spec.namesDevices()) {
      Arrays.fill(mask, spec.firstDeviceAction(), mask.length, (byte) (done ? 1 : 0));
      for (int row = nextLegal(0); !done && row != NONE; row = nextLegal(row + 1)) {
        machines().maskDevices(row, mask, spec.action(row, 0));
      }
    }
    writeFeatures();
  }

  private void writeFeatures() {
    if (features != null && !omitsFeatures) {
      features.read(this, 0);
      features.copyTo(featurePart, mask);
    }
  }

  /** Whether there is no decision: before the first reset, and after the last step. */
  boolean isOver() {
    return legalCount == 0 || dynamics.done();
  }

  /** The rows that the part {@code features} was last written from; null without that part. */
  @Internal
  public @Nullable FeatureRows featureRows() {
    return features;
  }

  /** Leaves the part {@code features} out of date, for a reader that works it out itself. */
  @Internal
  public void omitFeatures() {
    omitsFeatures = true;
  }

  /** Brings that part up to date, and keeps it so. */
  @Internal
  public void resumeFeatures() {
    if (omitsFeatures) {
      omitsFeatures = false;
      writeFeatures();
    }
  }

  /** Says that the policy reads all columns of the choices but these. Call it before a reset. */
  @Internal
  public void readAllBut(List<String> columns) {
    if (readByPolicyAlone) {
      rows.readAllBut(columns);
    }
  }

  /** Says where each part and column lies in {@link #values()}. */
  public Spec spec() {
    return spec;
  }

  /** Every part, laid out as {@link Spec#parts()} says. */
  public float[] values() {
    return values;
  }

  /** 1 for each legal action, else 0. */
  public byte[] actionMask() {
    return mask;
  }

  /** How many rows may be chosen, such as the machines that the offered task fits: one or more. */
  public int legalCount() {
    return legalCount;
  }

  /** How many more rows could be chosen but for a limit such as {@code observation.queue}. */
  public int hiddenRows() {
    return rows.hiddenRows();
  }

  /** The first row from this index on that may be chosen, or {@link #NONE}. */
  public int nextLegal(int machine) {
    long from = -1L << machine;
    for (int word = machine >> 6; word < words; word++, from = -1L) {
      if ((legal[word] & from) != 0) {
        return (word << 6) + Long.numberOfTrailingZeros(legal[word] & from);
      }
    }
    return NONE;
  }

  /** Writes the rows that may be chosen, in order, and returns how many they are. */
  int listLegal(int[] into) {
    int count = 0;
    for (int word = 0; word < words; word++) {
      for (long bits = legal[word]; bits != 0; bits &= bits - 1) {
        into[count++] = (word << 6) + Long.numberOfTrailingZeros(bits);
      }
    }
    return count;
  }

  /** The row at this position, from 0, among the {@link #legalCount()} that may be chosen. */
  public int legalAt(int position) {
    int remaining = Objects.checkIndex(position, legalCount);
    int word = 0;
    while (remaining >= Long.bitCount(legal[word])) {
      remaining -= Long.bitCount(legal[word++]);
    }
    long bits = legal[word];
    for (; remaining > 0; remaining--) {
      bits &= bits - 1;
    }
    return (word << 6) + Long.numberOfTrailingZeros(bits);
  }

  /**
   * A score for each action, as {@link Policy#scores} gives them: minus infinity where it is
   * illegal.
   */
  public double[] scoreLegal(IntToDoubleFunction scoreOfAction) {
    return IntStream.range(0, mask.length)
        .mapToDouble(
            action ->
                mask[action] == 0 ? Double.NEGATIVE_INFINITY : scoreOfAction.applyAsDouble(action))
        .toArray();
  }

  /**
   * The offered task's request as an exact amount, for policies that must not round. Like {@link
   * #capacity}, {@link #free} and {@link #unit}, it throws an {@code InputException} where the rows
   * are not machines.
   */
  public long request(int resource) {
    return machines().request(resource);
  }

  /** A machine's usable capacity as an exact amount. */
  public long capacity(int machine, int resource) {
    return machines().capacity(machine, resource);
  }

  /** Capacity less allocation, as an exact amount; negative on an overfull machine. */
  public long free(int machine, int resource) {
    return machines().free(machine, resource);
  }

  /** What a GPU has free, in thousandths of it; 0 if the machine has no such device. */
  public int deviceFree(int machine, int device) {
    return machines().deviceFree(machine, Objects.checkIndex(device, spec.devices()));
  }

  /** How much more a machine would draw with the offered task, in watts. */
  public double addedWatts(int machine) {
    return machines().addedWatts(machine);
  }

  /**
   * What the scenario offers to policies besides its columns.
   *
   * @throws InputException if it has no such view
   */
  public <T extends Dynamics.View> T view(Class<T> type) {
    if (!type.isInterface() || !type.isInstance(dynamics)) {
      throw new InputException(
          "this scenario has no view " + type.getSimpleName() + ". Choose another policy");
    }
    return type.cast(dynamics);
  }

  /**
   * Whether the rows are machines that have amounts, as {@link #capacity} and {@link #free} give.
   */
  public boolean hasMachines() {
    return machines != null;
  }

  /** That view, without a look-up. */
  @Internal
  public Machines machines() {
    if (machines == null) {
      throw new InputException(
          "the rows of this scenario are not machines, so they have no amounts. Read the observation's columns");
    }
    return machines;
  }

  /** The exact amount that {@link #values()} shows as 1.0. */
  public long unit(int resource) {
    return machines().unit(resource);
  }

  /**
   * A number above 0 that rises whenever the machine's row may have changed, for a policy that
   * keeps answers.
   */
  public long version(int machine) {
    return rows.version(machine);
  }

  /** The part that the actions choose among, which knows the rows that the last update wrote. */
  @Internal
  public ColumnTable choiceRows() {
    return rows;
  }

  /** The part at this position among {@link Spec#parts}, which knows its rows in view. */
  @Internal
  public ColumnTable grid(int part) {
    return grids.get(part);
  }

  /** The action after this one, past the rows of the choices that are out of view. */
  @Internal
  public int nextInView(int action) {
    return action + 1 == rows.rowsInView() ? spec.rows() : action + 1;
  }
}
