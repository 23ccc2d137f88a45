package org.clustergym.env;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;
import org.clustergym.Internal;
import org.clustergym.internal.util.Providers;

/**
 * The features of one decision, by column, from one or more {@link Features} over the same rows.
 * Networks, the observation's part {@code features} and the bridge all read them here.
 */
@Internal
public final class FeatureTable {
  /** The name of the observation's part. */
  public static final String PART = "features";

  private final Choices choices;
  private final Features[] sources;
  private final boolean everyAction;
  private final boolean namesDevices;
  private final boolean defers;
  private final List<Features.Input> inputs;
  private final Expression[] values;

  FeatureTable(
      Spec spec,
      List<Features> sources,
      List<Features.Input> inputs,
      boolean everyAction,
      boolean defers,
      boolean namesDevices) {
    choices = new Choices(spec);
    sources.forEach(source -> source.use(choices));
    this.sources = sources.toArray(Features[]::new);
    this.inputs = inputs;
    this.everyAction = everyAction;
    this.defers = defers && spec.defers();
    this.namesDevices = namesDevices && spec.namesDevices();
    values = inputs.stream().map(Features.Input::value).toArray(Expression[]::new);
  }

  /**
   * The choices that an agent's own inputs list, with those of the inputs that it takes and then
   * these columns of the observation's part.
   */
  public static FeatureTable ofAgent(
      Spec spec, Features own, Predicate<String> taken, List<String> shown) {
    List<Features> sources =
        shown.isEmpty() ? List.of(own) : List.of(own, new ShownFeatures(spec, shown));
    List<Features.Input> inputs = new ArrayList<>(own.inputs());
    inputs.removeIf(input -> !taken.test(input.name()));
    inputs.addAll(inputsOf(sources.subList(1, sources.size())));
    return new FeatureTable(spec, sources, List.copyOf(inputs), false, own.defers(), false);
  }

  /** A row for each legal action, with the columns of these providers. */
  public static FeatureTable ofActions(Spec spec, List<FeatureProvider> providers) {
    List<Features> sources = new ArrayList<>();
    for (FeatureProvider provider : providers) {
      if (!provider.supports(spec)) {
        throw new InputException(
            "the features '%s' do not suit this scenario. Take them out of observation.features"
                .formatted(provider.name()));
      }
      sources.add(provider.features(spec));
    }
    return new FeatureTable(spec, sources, inputsOf(sources), true, true, true);
  }

  /** Those that a list such as "agent, mine" names. */
  public static List<FeatureProvider> providers(String wanted, InputSet builtIn) {
    if (wanted.isBlank()) {
      return List.of();
    }
    Map<String, FeatureProvider> known =
        Providers.byName(FeatureProvider.class, List.of(builtIn), FeatureProvider::name);
    return Stream.of(StringUtils.split(wanted, ", "))
        .distinct()
        .map(name -> Providers.named("features", name, FeatureProvider.class, known))
        .toList();
  }

  private static List<Features.Input> inputsOf(List<Features> sources) {
    return sources.stream().flatMap(source -> source.inputs().stream()).toList();
  }

  /** In place of this table: only these of its columns, and only some kinds of its actions. */
  public FeatureTable select(List<String> names, boolean withDeferral, boolean withDevices) {
    List<String> own = names();
    List<String> missing = names.stream().filter(name -> !own.contains(name)).toList();
    if (!missing.isEmpty()) {
      throw new InputException(
          "this policy needs the feature columns %s, which this scenario lacks. Train a new one"
              .formatted(missing));
    }
    return new FeatureTable(
        choices.spec,
        List.of(sources),
        names.stream().map(name -> inputs.get(own.indexOf(name))).toList(),
        everyAction,
        withDeferral,
        withDevices);
  }

  /** Works the features out, and returns how many rows there are. Deferring comes last. */
  public int read(Observation seen) {
    choices.seen = seen;
    choices.count = 0;
    if (everyAction) {
      choices.addLegalRows();
    } else {
      sources[0].choose(seen);
    }
    byte[] mask = seen.actionMask();
    for (int action = choices.spec.firstDeviceAction();
        namesDevices && action < mask.length;
        action++) {
      if (mask[action] != 0) {
        choices.add(action);
      }
    }
    choices.actions[choices.count] = choices.spec.rows();
    for (Features source : sources) {
      source.read(defers);
    }
    return rows();
  }

  /** The same, for one of several environments that take turns. */
  int read(Observation seen, int environment) {
    choices.environment = environment;
    return read(seen);
  }

  /** Works further expressions out over the rows of the last decision. */
  void run(Program program) {
    program.resize(choices.actions.length);
    program.run(choices);
  }

  /** Of the last decision. */
  public int rows() {
    return choices.count + (defers ? 1 : 0);
  }

  public int action(int row) {
    return choices.actions[row];
  }

  /** Whether there is more than one row, or may be. */
  public boolean hasChoice(Observation seen) {
    return seen.legalCount() > 1 || defers || namesDevices;
  }

  public List<Features.Input> inputs() {
    return inputs;
  }

  /** Columns of the observation's choices that need not be written for it. */
  public List<String> unread() {
    return sources.length == 1 ? sources[0].unread() : List.of();
  }

  public List<String> names() {
    return inputs.stream().map(Features.Input::name).toList();
  }

  /** Writes all of a row's features, shared or not. */
  public void copyRow(int row, float[] into, int at) {
    for (int column = 0; column < values.length; column++) {
      Expression value = values[column];
      into[at + column] = value.values[value.shared ? 0 : row];
    }
  }

  /** For a caller that asks for one action at a time. */
  FeatureProvider.Feature byAction() {
    int[] rowOfAction = new int[choices.spec.actions()];
    return new FeatureProvider.Feature() {
      @Override
      public void prepare(Observation seen) {
        for (int row = read(seen) - 1; row >= 0; row--) {
          rowOfAction[action(row)] = row;
        }
      }

      @Override
      public void write(Observation seen, int action, float[] columns) {
        copyRow(rowOfAction[action], columns, 0);
      }
    };
  }

  /** A copy of the last decision's features, row after row. */
  public float[] wholeRows() {
    float[] whole = new float[rows() * values.length];
    for (int row = 0; row < rows(); row++) {
      copyRow(row, whole, row * values.length);
    }
    return whole;
  }
}
