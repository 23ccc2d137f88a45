package org.clustergym.internal.djl;

import ai.djl.MalformedModelException;
import ai.djl.Model;
import ai.djl.engine.EngineException;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import ai.djl.training.ParameterStore;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.Cleaner;
import java.nio.file.Files;
import java.nio.file.Path;
import org.clustergym.InputException;
import org.clustergym.env.Policy;
import org.clustergym.env.Spec;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.network.ModelInputs;
import org.clustergym.internal.network.ModelPolicy;

/**
 * A model exported from PyTorch, as a policy. It gets a dict of the observation's parts, each with
 * a batch dimension of 1, and its first output is a logit for each action.
 */
public final class TorchScript {
  private static final Cleaner CLEANER = Cleaner.create();

  private final Path file;
  private final Model model;

  private TorchScript(Path file, Model model) {
    this.file = file;
    this.model = model;
  }

  public static TorchScript load(Path file) {
    Djl.newManager().close();
    Model model = Model.newInstance("policy", Djl.ENGINE);
    TorchScript script = new TorchScript(file, model);
    CLEANER.register(script, model::close);
    try (InputStream bytes = Files.newInputStream(file)) {
      model.load(bytes);
      return script;
    } catch (IOException e) {
      throw Disk.failure("read", file, e);
    } catch (MalformedModelException | EngineException e) {
      throw new InputException(
          file
              + " is not a TorchScript model. Save it with clustergym.networks.export or torch.jit.save, not torch.save",
          e);
    }
  }

  public Policy newPolicy(Spec spec) {
    return new ModelPolicy(
        file,
        seen -> {
          ModelInputs inputs = new ModelInputs(seen);
          float[] logits = logits(spec, inputs);
          if (logits.length != inputs.actions()) {
            throw new InputException(
                "%s gave %d logits for %d actions. Export it with an observation of this scenario"
                    .formatted(file, logits.length, inputs.actions()));
          }
          return action -> logits[inputs.positionOf(action)];
        });
  }

  private float[] logits(Spec spec, ModelInputs given) {
    try (NDManager manager = Djl.newManager()) {
      NDList inputs = new NDList();
      for (Spec.Part part : spec.parts()) {
        ModelInputs.Floats floats = given.part(part, ModelInputs.columnsFor(part, -1));
        inputs.add(named(part.name(), manager.create(floats.values(), new Shape(floats.shape()))));
      }
      inputs.add(named(ModelInputs.MASK, manager.create(given.mask()).reshape(1, -1)));
      return model
          .getBlock()
          .forward(new ParameterStore(manager, false), inputs, false)
          .get(0)
          .toType(DataType.FLOAT32, false)
          .toFloatArray();
    } catch (EngineException e) {
      String cause =
          String.valueOf(e.getMessage()).strip().lines().reduce("", (earlier, last) -> last);
      throw new InputException(
          file
              + " failed on an observation: "
              + cause
              + ". It must take a dict of this scenario's observation parts",
          e);
    }
  }

  /** DJL gathers arrays whose names share the part before a dot into one dict. */
  private static NDArray named(String key, NDArray array) {
    array.setName("observation." + key);
    return array;
  }
}
