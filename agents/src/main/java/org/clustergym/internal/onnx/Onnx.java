package org.clustergym.internal.onnx;

import static java.util.Objects.requireNonNull;
import static org.clustergym.internal.network.ModelInputs.MASK;

import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtLoggingLevel;
import ai.onnxruntime.OrtSession;
import ai.onnxruntime.TensorInfo;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.clustergym.InputException;
import org.clustergym.env.FeatureTable;
import org.clustergym.env.Observation;
import org.clustergym.env.Policy;
import org.clustergym.env.Spec;
import org.clustergym.internal.network.ModelInputs;
import org.clustergym.internal.network.ModelPolicy;

/** An ONNX model, played through ONNX Runtime. Its policies may run on many threads at once. */
public final class Onnx {
  private static final Cleaner CLEANER = Cleaner.create();

  private final Path file;
  private final String sha256;
  private final OrtEnvironment runtime;
  private final OrtSession session;

  /** By input, its dimensions; -1 for one that the model leaves open. */
  private final Map<String, long[]> shapes = new HashMap<>();

  private Onnx(Path file, String sha256, OrtEnvironment runtime, OrtSession session)
      throws OrtException {
    session
        .getInputInfo()
        .forEach(
            (name, node) ->
                shapes.put(
                    name,
                    node.getInfo() instanceof TensorInfo info ? info.getShape() : new long[0]));
    this.file = file;
    this.sha256 = sha256;
    this.runtime = runtime;
    this.session = session;
  }

  public static Onnx load(Path file) {
    String sha256 = OnnxFiles.sha256(file);
    OrtEnvironment runtime = runtime(file);
    try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
      // Episodes already run side by side, and more threads only slow a small network.
      options.setIntraOpNumThreads(1);
      options.setInterOpNumThreads(1);
      options.setSessionLogLevel(OrtLoggingLevel.ORT_LOGGING_LEVEL_FATAL);
      // By its path, so that external data is found beside it.
      OrtSession session = runtime.createSession(file.toAbsolutePath().toString(), options);
      Onnx loaded = new Onnx(file, sha256, runtime, session);
      CLEANER.register(loaded, () -> close(session));
      return loaded;
    } catch (OrtException e) {
      throw new InputException(
          "%s is not an ONNX model that can be played (%s). Save it with clustergym.networks.export"
              .formatted(file, cause(e)),
          e);
    }
  }

  private static OrtEnvironment runtime(Path file) {
    try {
      OrtEnvironment runtime =
          OrtEnvironment.getEnvironment(OrtLoggingLevel.ORT_LOGGING_LEVEL_FATAL);
      runtime.setTelemetry(false);
      deleteUnpackedLibrary();
      return runtime;
    } catch (OrtException | LinkageError e) {
      throw new InputException(
          "%s needs the library of ONNX Runtime, which did not load. Install the full wheel, not the slim one: see 'Platforms' in docs/guides/training.md"
              .formatted(file),
          e);
    }
  }

  /**
   * ONNX Runtime unpacks 22 MB to a new temporary folder, which stays if the JVM is halted, as
   * Python's is. A library that is loaded needs no file. No public call names the folder.
   */
  private static void deleteUnpackedLibrary() {
    try {
      Class<?> loader = Class.forName("ai.onnxruntime.OnnxRuntime");
      if (FieldUtils.readDeclaredStaticField(loader, "tempDirectory", true)
          instanceof Path folder) {
        FileUtils.deleteQuietly(folder.toFile());
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void close(OrtSession session) {
    try {
      session.close();
    } catch (OrtException e) {
      throw new IllegalStateException(e);
    }
  }

  public String sha256() {
    return sha256;
  }

  /** Whether it leaves the number of rows open in each input that can grow in this observation. */
  public boolean takesAnyRows(Observation seen) {
    return new ModelInputs(seen)
        .growing().stream()
            .map(shapes::get)
            .allMatch(shape -> shape == null || shape.length < 2 || shape[1] < 0);
  }

  /**
   * For a model from feature rows, of the shape (rows, columns), to a score for each.
   *
   * @param everyRow whether it must also see the zeros of the illegal actions, as it did in
   *     training
   */
  public Policy newRowPolicy(Spec spec, FeatureTable features, boolean everyRow) {
    int width = features.inputs().size();
    int[] placeOfAction = new int[spec.actions()];
    return new ModelPolicy(
        file,
        seen -> {
          ModelInputs inView = new ModelInputs(seen);
          int legal = features.read(seen);
          int count = everyRow ? inView.actions() : legal;
          float[] rows = new float[count * width];
          for (int action = 0; action < spec.actions(); action = seen.nextInView(action)) {
            placeOfAction[action] = -1;
          }
          for (int row = 0; row < legal; row++) {
            int action = features.action(row);
            placeOfAction[action] = everyRow ? inView.positionOf(action) : row;
            features.copyRow(row, rows, placeOfAction[action] * width);
          }
          long[] shape = {count, width};
          float[] scores =
              run(name -> OnnxTensor.createTensor(runtime, FloatBuffer.wrap(rows), shape), count);
          return action ->
              placeOfAction[action] < 0 ? -Double.MAX_VALUE : scores[placeOfAction[action]];
        });
  }

  /**
   * For a model whose inputs are named after the observation's parts, each with a batch dimension
   * of 1, and whose first output is a logit for each action.
   */
  public Policy newPolicy(Spec spec) {
    for (String name : session.getInputNames()) {
      if (!name.equals(MASK) && !spec.hasPart(name)) {
        throw new InputException(
            "%s takes '%s', which this scenario's observation lacks. Play it with the settings that it was exported with"
                .formatted(file, name));
      }
      spec.requireShown(name, file.toString());
    }
    return new ModelPolicy(
        file,
        seen -> {
          ModelInputs inputs = new ModelInputs(seen);
          float[] logits = run(name -> tensor(spec, inputs, name), inputs.actions());
          return action -> logits[inputs.positionOf(action)];
        });
  }

  private OnnxTensor tensor(Spec spec, ModelInputs inputs, String name) throws OrtException {
    if (name.equals(MASK)) {
      byte[] mask = inputs.mask();
      return OnnxTensor.createTensor(
          runtime, ByteBuffer.wrap(mask), new long[] {1, mask.length}, OnnxJavaType.INT8);
    }
    long[] declared = requireNonNull(shapes.get(name));
    Spec.Part part = spec.part(name);
    ModelInputs.Floats floats =
        inputs.part(
            part,
            ModelInputs.columnsFor(
                part, declared.length == 0 ? -1 : declared[declared.length - 1]));
    return OnnxTensor.createTensor(runtime, FloatBuffer.wrap(floats.values()), floats.shape());
  }

  private interface Inputs {
    OnnxTensor named(String name) throws OrtException;
  }

  /** The first output, which must hold this many numbers. */
  private float[] run(Inputs inputs, int count) {
    Map<String, OnnxTensor> given = new HashMap<>();
    try {
      for (String name : session.getInputNames()) {
        given.put(name, inputs.named(name));
      }
      try (OrtSession.Result outputs = session.run(given)) {
        FloatBuffer first = outputs.get(0) instanceof OnnxTensor out ? out.getFloatBuffer() : null;
        if (first == null || first.remaining() != count) {
          throw new InputException(
              "%s must give a 32-bit float for each of %d actions. Export it with an observation of this scenario"
                  .formatted(file, count));
        }
        float[] values = new float[count];
        first.get(values);
        return values;
      }
    } catch (OrtException e) {
      throw new InputException(
          "%s failed on an observation (%s). Export it with an observation of this scenario. In Java, play a model of a fixed shape in Scenario.withFixedShape()"
              .formatted(file, cause(e)),
          e);
    } finally {
      given.values().forEach(OnnxTensor::close);
      Reference.reachabilityFence(this);
    }
  }

  private static String cause(OrtException e) {
    return String.valueOf(e.getMessage()).strip().replaceAll("\\s+", " ");
  }
}
