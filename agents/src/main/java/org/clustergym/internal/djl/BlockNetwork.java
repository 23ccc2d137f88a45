package org.clustergym.internal.djl;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Block;
import ai.djl.nn.Parameter;
import ai.djl.training.ParameterStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.clustergym.InputException;
import org.clustergym.env.FeatureTable;
import org.clustergym.env.Spec;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.lanes.Lanes;
import org.clustergym.internal.network.Architecture;
import org.clustergym.internal.network.Forward;
import org.clustergym.internal.network.NetworkPolicy;
import org.clustergym.internal.util.Providers;
import org.clustergym.network.NetworkProvider;
import org.clustergym.network.Scorer;
import org.jspecify.annotations.Nullable;

/** A user's DJL block. Its parameters are pieces of the flat weights, handed to it at each pass. */
final class BlockNetwork implements Network {
  private static final String MODEL = "model";
  private static final String FILE = MODEL + "-0000.params";

  /** DJL draws first weights from one generator for the whole process. */
  private static final Object DRAWING = new Object();

  private final Architecture architecture;
  private final NetworkProvider provider;
  private final Block block;
  private final List<Parameter> parameters;
  private final long[] ends;

  BlockNetwork(Architecture architecture) {
    this.architecture = architecture;
    NDManager manager = Djl.newManager();
    provider =
        Providers.named(
            "network, besides rows and pooled,",
            architecture.body().name(),
            NetworkProvider.class,
            Providers.byName(NetworkProvider.class, List.of(), NetworkProvider::name));
    block = newBlock(manager, 0);
    parameters = trained(block);
    ends = parameters.stream().mapToLong(parameter -> parameter.getArray().size()).toArray();
    Arrays.parallelPrefix(ends, Long::sum);
    try (NDManager trial = Djl.newManager()) {
      var unused =
          scores(
              trial.create(randomWeights(0)), trial.zeros(new Shape(2, 3, architecture.inputs())));
    }
  }

  private Block newBlock(NDManager manager, long seed) {
    Block made =
        provider.create(architecture.inputs(), architecture.hidden(), architecture.body().layers());
    synchronized (DRAWING) {
      manager.getEngine().setRandomSeed(Long.hashCode(seed));
      made.initialize(manager, DataType.FLOAT32, new Shape(1, 2, architecture.inputs()));
    }
    if (trained(made).isEmpty()) {
      throw new InputException("the network '" + provider.name() + "' has no parameters to train");
    }
    return made;
  }

  private static List<Parameter> trained(Block block) {
    return block.getParameters().values().stream().filter(Parameter::requiresGradient).toList();
  }

  @Override
  public Architecture architecture() {
    return architecture;
  }

  @Override
  public boolean readsOtherRows() {
    return true;
  }

  @Override
  public float[] randomWeights(long seed) {
    try (NDManager manager = Djl.newManager()) {
      return trained(newBlock(manager, seed)).stream()
          .map(parameter -> parameter.getArray().toFloatArray())
          .reduce(new float[0], ArrayUtils::addAll);
    }
  }

  private NDArray piece(NDArray weights, int position) {
    return weights
        .get("{}:{}", position == 0 ? 0 : ends[position - 1], ends[position])
        .reshape(parameters.get(position).getArray().getShape());
  }

  @Override
  public NDArray scores(NDArray weights, NDArray inputs) {
    if (weights.size() != ends[ends.length - 1]) {
      throw new InputException(
          "the network '%s' has %d weights, and this policy %d. Give the block that it was trained with"
              .formatted(provider.name(), ends[ends.length - 1], weights.size()));
    }
    ParameterStore store =
        new ParameterStore(weights.getManager(), false) {
          @Override
          public @Nullable NDArray getValue(
              @Nullable Parameter parameter, ai.djl.Device device, boolean training) {
            int position = parameter == null ? -1 : parameters.indexOf(parameter);
            return position < 0
                ? super.getValue(parameter, device, training)
                : piece(weights, position);
          }
        };
    NDArray scores = block.forward(store, new NDList(inputs), false).head();
    if (scores.size() * architecture.inputs() != inputs.size()) {
      throw new InputException(
          "the network '%s' turns inputs of the shape %s into %s. It must give one score for each row"
              .formatted(provider.name(), inputs.getShape(), scores.getShape()));
    }
    return scores.flatten();
  }

  @Override
  public Scorer newScorer(Spec spec) {
    FeatureTable features = architecture.newFeatures(spec);
    return new NetworkPolicy(
        spec,
        features,
        new Forward() {
          private float[] weights = {};

          @Override
          public void load(float[] newWeights) {
            weights = newWeights.clone();
          }

          @Override
          public float[] score(int rows) {
            try (NDManager manager = Djl.newManager()) {
              NDArray inputs =
                  manager.create(features.wholeRows(), new Shape(1, rows, architecture.inputs()));
              return Arrays.copyOf(
                  scores(manager.create(weights), inputs).toFloatArray(), Lanes.padded(rows));
            }
          }
        });
  }

  /** As a DJL model, which {@code Model.load(folder, "model")} reads into the same block. */
  @Override
  public void save(float[] weights, Path folder) {
    try (NDManager manager = Djl.newManager();
        ai.djl.Model model = ai.djl.Model.newInstance(MODEL, Djl.ENGINE)) {
      model.setBlock(newBlock(manager, 0));
      List<Parameter> own = trained(model.getBlock());
      for (int i = 0; i < own.size(); i++) {
        own.get(i).freeze(true);
        own.get(i)
            .getArray()
            .set(Arrays.copyOfRange(weights, i == 0 ? 0 : (int) ends[i - 1], (int) ends[i]));
      }
      Path scratch = Files.createTempDirectory("clustergym-model");
      try {
        model.save(scratch, MODEL);
        Disk.replace(folder.resolve(FILE), Files.readAllBytes(scratch.resolve(FILE)));
      } finally {
        FileUtils.deleteQuietly(scratch.toFile());
      }
    } catch (IOException e) {
      throw Disk.failure("write", folder.resolve(FILE), e);
    }
  }
}
