package org.clustergym.internal.placement.features;

import java.util.List;
import java.util.stream.IntStream;
import org.clustergym.InputException;
import org.clustergym.env.Expression;
import org.clustergym.env.Features;
import org.clustergym.env.InputSet;
import org.clustergym.env.Observation;
import org.clustergym.env.Scalar;
import org.clustergym.env.Spec;

/**
 * Inputs that a live cluster can give: only the pod in hand, and what each node has and holds. They
 * are of CPU, memory and whole GPUs, as shares of the largest node, whatever else the cluster has.
 */
public final class LiveFeatures extends Features {
  public static final InputSet SET = InputSet.of(InputSet.LIVE, List.of(), LiveFeatures::new);

  private static final float TINY = 1e-9f;

  private final Spec spec;
  private final CommonFields fields;
  private final Role cpu;
  private final Role memory;
  private final Role gpu;

  /** One of the three resources. It declares its own inputs. */
  private final class Role {
    /** -1 if the cluster lacks it. */
    final int resource;

    final Scalar perLargest = new Scalar();
    final Scalar request = new Scalar();
    final Scalar load = new Scalar();

    /** How much of it the pods on nodes with GPUs hold. */
    final Scalar heldBesideGpus = new Scalar();

    final Expression capacity;
    final Expression before;
    final Expression after;

    Role(String name) {
      resource =
          IntStream.range(0, spec.resources().size())
              .filter(i -> spec.resources().get(i).matches("(.*/)?" + name))
              .findFirst()
              .orElse(-1);
      capacity = ofNode("capacity_");
      before = capacity.excessOver(ofNode("allocated_"));
      after = before.excessOver(request);
      shared(
          "request_" + name,
          "The root of the pod's request, as a share of the largest node.",
          request.sqrt().times(3).minus(1));
      shared("load_" + name, "The share of the cluster that is allocated.", load.times(2).minus(1));
      column(
          "capacity_" + name,
          "The node's size, as a share of the largest.",
          capacity.times(2).minus(1));
      column(
          "share_left_" + name,
          "The share of the node that would be left.",
          after.times(2).over(capacity.plus(TINY)).minus(1));
      column(
          "left_" + name,
          "The root of the amount that would be left.",
          after.sqrt().times(3).minus(1.5f));
    }

    private Expression ofNode(String kind) {
      return resource < 0
          ? Expression.of(0)
          : observed("machines", kind + spec.resources().get(resource)).times(perLargest);
    }

    float amount(Spec.Field field, Observation seen, int row) {
      return resource < 0 ? 0 : field.of(seen, row, resource);
    }

    void read(Observation seen) {
      float largest = TINY;
      float total = TINY;
      float held = 0;
      float besideGpus = 0;
      for (int machine = 0; machine < spec.rows(); machine++) {
        float own = amount(fields.capacity(), seen, machine);
        float allocated = amount(fields.allocated(), seen, machine);
        largest = own > largest ? own : largest;
        total += own;
        held += allocated;
        besideGpus += gpu.amount(fields.capacity(), seen, machine) > 0 ? allocated : 0;
      }
      perLargest.set(1 / largest);
      request.set(amount(fields.request(), seen, 0) / largest);
      heldBesideGpus.set(besideGpus / largest + request.get() + TINY);
      load.set(held / total);
    }

    Expression inUse() {
      return capacity.above(before);
    }
  }

  private LiveFeatures(Spec spec) {
    super(spec);
    this.spec = spec;
    fields = CommonFields.of(spec);
    cpu = new Role("cpu");
    memory = new Role("memory");
    gpu = new Role("gpu");
    if (cpu.resource < 0 || memory.resource < 0) {
      throw new InputException(
          "this policy needs the resources cpu and memory, and this scenario has "
              + spec.resources()
              + ". Train a new one");
    }
    Expression wantsGpu = gpu.request.above(0);
    Expression usableAfter = usableGpus(cpu.after, memory.after, gpu.after);
    Expression strandedBefore = gpu.before.minus(usableGpus(cpu.before, memory.before, gpu.before));
    shared("wants_gpu", "Whether the pod asks for a GPU.", wantsGpu.times(2).minus(1));
    column("has_gpu", "Whether the node has GPUs.", gpu.capacity.above(0).times(2).minus(1));
    column(
        "empty",
        "Whether it runs nothing.",
        cpu.inUse().max(memory.inUse()).max(gpu.inUse()).times(-1.5f).plus(1));
    column(
        "fills_gpus",
        "Whether the pod would take its last GPUs.",
        Expression.of(1e-4f).above(gpu.after).times(wantsGpu.times(1.5f)));
    column(
        "stranded_gpus_added",
        "The growth in free GPUs that lack CPU or memory.",
        gpu.after.minus(usableAfter).minus(strandedBefore).times(16));
    column(
        "usable_gpus_left",
        "The free GPUs that would have enough of both.",
        usableAfter.times(3).minus(1));
    column(
        "imbalance_added",
        "The growth in the gap between its free CPU and memory.",
        cpu.after.minus(memory.after).abs().minus(cpu.before.minus(memory.before).abs()).times(8));
  }

  /** The free GPUs that have as much CPU and memory left as pods have so far held beside one. */
  private Expression usableGpus(Expression freeCpu, Expression freeMemory, Expression freeGpus) {
    Expression served =
        freeCpu.over(cpu.heldBesideGpus).min(freeMemory.over(memory.heldBesideGpus));
    return freeGpus.min(served.times(gpu.heldBesideGpus));
  }

  @Override
  protected void write(Observation seen) {
    cpu.read(seen);
    memory.read(seen);
    gpu.read(seen);
  }
}
