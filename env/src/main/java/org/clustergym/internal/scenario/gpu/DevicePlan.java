package org.clustergym.internal.scenario.gpu;

import java.util.List;
import org.clustergym.internal.util.LongRows;
import org.clustergym.scenario.StateCopy;

/**
 * What an episode with GPUs has beyond a slice's. Resource {@link #GPU} is in milli: a machine has
 * a device for each 1000, and a task asks for a share of one device or for whole ones.
 */
final class DevicePlan implements StateCopy.Fixed {
  public static final int GPU = 2;

  /** A set of models is a float's worth of bits in the observation. */
  public static final int MAX_MODELS = 24;

  /** Pods that ask for the same but for memory, and how many of the list's are such. */
  public record PodType(long cpuMilli, int gpuMilli, String spec, int models, int count) {}

  private final int devices;
  private final int types;

  private final int[] modelOfMachine;
  private final LongRows modelsOfTask = new LongRows(1);
  private List<PodType> mix = List.of();

  public DevicePlan(int machines, int devices, int types) {
    this.devices = devices;
    this.types = types;

    modelOfMachine = new int[machines];
  }

  void clear(List<PodType> mix) {
    this.mix = mix;
    modelsOfTask.truncate(0);
  }

  void setModel(int machine, int model) {
    modelOfMachine[machine] = model;
  }

  /** Call once for each task that is added to the workload. */
  void addTask(int models) {
    modelsOfTask.set(modelsOfTask.add(), 0, models);
  }

  /** The most that a machine has. */
  public int devices() {
    return devices;
  }

  /** How many rows of the {@link #mix} the observation shows. */
  public int types() {
    return types;
  }

  public int model(int machine) {
    return modelOfMachine[machine];
  }

  /** A bit for each model that a task allows, by its {@link Workload#origin}. */
  public int models(int origin) {
    return (int) modelsOfTask.get(origin, 0);
  }

  /** The most common type first. */
  public List<PodType> mix() {
    return mix;
  }
}
