package org.clustergym.internal.scenario.staging;

import static java.util.Objects.requireNonNull;
import static org.clustergym.internal.scenario.staging.Network.NONE;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.clustergym.env.Measure;
import org.clustergym.internal.placement.loop.ColumnWriter;
import org.clustergym.internal.placement.loop.Scheduler;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.plugin.WaitingTime;
import org.clustergym.internal.placement.queue.TaskQueue;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.staging.StagingTrace;
import org.clustergym.internal.util.EventHeap;
import org.clustergym.internal.util.LongRows;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.Measured;
import org.jspecify.annotations.Nullable;

/**
 * File staging as a part of the simulator. A job holds its CPU and memory from its placement, while
 * its inputs come, to the end of its run. It is done when its output is back.
 */
public final class Staging
    implements Scheduler,
        SimulatorPlugin.Events,
        SimulatorPlugin.Filter,
        SimulatorPlugin.Observer,
        SimulatorPlugin.Reporter {
  /** A transfer that a job has waited for. {@code file} is {@link #OUTPUT} for its output. */
  public record Transfer(int file, long bytes, long movedBytes, int failures) {
    public static final int OUTPUT = -1;
  }

  // Columns of waits. Each is one job's wait for one transfer, and the job is NONE once it is over.
  private static final int JOB = 0;
  private static final int TRANSFER = 1;
  private static final int EARLIER_WAIT = 2;

  final Simulator simulator;
  final StagingPlan plan;
  final @Nullable Site[] sites;
  final Network network;
  final Copies copies = new Copies();

  /** Every job of the plan, also those that have yet to arrive. */
  private final List<Job> jobs = new ArrayList<>();

  private final LongRows waits = new LongRows(EARLIER_WAIT + 1);
  private final EventHeap runEnds = new EventHeap();
  private int[] due = new int[16];
  private int arrived;
  private int open;
  private double neededBytes;
  private double fetchedBytes;

  public Staging(Simulator simulator, StagingPlan plan) {
    this.simulator = simulator;
    this.plan = plan;
    sites = new Site[simulator.workload().machines()];
    network = new Network(plan.rules(), sites.length);
  }

  /** This part, the score that it keeps the jobs for, and the bound on that. */
  public List<SimulatorPlugin> withScore() {
    return List.of(
        this,
        WaitingTime.ofJobs(simulator, () -> plan.trace().jobs().size(), () -> open),
        new StagingBound(simulator.workload(), plan));
  }

  @Override
  public void reset() {
    runEnds.clear();
    network.reset(plan.seed());
    copies.clear();
    waits.truncate(0);
    jobs.clear();
    arrived = 0;
    open = 0;
    neededBytes = 0;
    fetchedBytes = 0;
    takeInPlan();
    Arrays.fill(sites, null);
    for (int machine = 0; machine < plan.trace().nodes().size(); machine++) {
      join(machine, plan.trace().nodes().get(machine));
    }
  }

  /** Call after adding sources, files or jobs to the plan. */
  public void takeInPlan() {
    network.connect(plan.trace().sources());
    copies.expectFiles(plan.trace().files().size());
    while (jobs.size() < plan.trace().jobs().size()) {
      jobs.add(new Job(jobs.size(), plan.trace()));
    }
  }

  /** Brings up a machine that is down, with an empty cache. */
  public void join(int machine, StagingTrace.Node node) {
    sites[machine] = new Site(machine, node, copies);
    simulator.resize(machine, new long[] {node.cpuMilli(), node.memoryBytes()});
  }

  /** Its jobs queue again and start over, even those whose output was on its way. */
  public void leave(int machine) {
    Site site = requireNonNull(sites[machine]);
    for (Job job : jobs) {
      if (job.machine == machine
          && job.state != Job.State.DONE
          && job.state != Job.State.CANCELLED) {
        detach(job);
        job.state = Job.State.QUEUED;
        job.machine = -1;
        job.inputWaits = 0;
        job.outputWait = NONE;
        simulator.ask(job.task);
      }
    }
    network.arrive(site, simulator.nowMicros());
    site.cache.clear();
    sites[machine] = null;
    simulator.resize(machine, new long[2]);
  }

  /** Ends a job that is neither done nor cancelled. */
  public void cancel(int task) {
    Job job = jobs.get(task);
    if (job.state != Job.State.QUEUED) {
      detach(job);
    }
    if (job.state != Job.State.STAGING_OUT) {
      simulator.end(task);
    }
    job.state = Job.State.CANCELLED;
    open--;
  }

  /** Takes a job off its node, and stops the transfers that nothing else waits for. */
  private void detach(Job job) {
    Site site = siteOf(job);
    if (job.state != Job.State.STAGING_OUT) {
      unpinInputs(job);
    }
    for (int wait : waitsOf(job).filter(each -> waits.get(each, JOB) != NONE).toArray()) {
      waits.set(wait, JOB, NONE);
      int transfer = (int) waits.get(wait, TRANSFER);
      int copy = (int) network.transfers.get(transfer, Network.COPY);
      // Each job that waits for a copy has pinned it.
      if (copy == NONE || copies.rows.get(copy, Copies.PINS) == 0) {
        network.cancel(transfer, site);
        if (copy != NONE) {
          site.cache.drop(copy);
        }
      }
    }
  }

  private static IntStream waitsOf(Job job) {
    return IntStream.concat(
        IntStream.range(job.firstWait, job.firstWait + job.inputWaits),
        IntStream.of(job.outputWait).filter(wait -> wait != NONE));
  }

  private Site siteOf(Job job) {
    return requireNonNull(sites[job.machine]);
  }

  private void unpinInputs(Job job) {
    Cache cache = siteOf(job).cache;
    for (int copy : job.pinned) {
      cache.unpin(copy);
    }
  }

  @Override
  public void arrive(int task) {
    simulator.ask(task);
    arrived++;
    open++;
  }

  /** Most instants are a segment's, and nothing waits. */
  @Override
  public int nextOffer(long[] fits) {
    return simulator.queue().size() == 0 ? TaskQueue.NONE : simulator.firstThatFits();
  }

  @Override
  public boolean narrow(int task, long[] fits) {
    Job job = jobs.get(task);
    long any = 0;
    for (int word = 0; word < fits.length; word++) {
      for (long bits = fits[word]; bits != 0; bits &= bits - 1) {
        Site site = sites[(word << 6) + Long.numberOfTrailingZeros(bits)];
        if (site == null || !site.cache.canHold(job)) {
          fits[word] &= ~Long.lowestOneBit(bits);
        }
      }
      any |= fits[word];
    }
    return any != 0;
  }

  @Override
  public void place(int task, int machine) {
    Job job = jobs.get(task);
    Site site = requireNonNull(sites[machine]);
    simulator.launch(task, machine);
    job.state = Job.State.STAGING_IN;
    job.machine = machine;
    job.firstWait = waits.size();
    neededBytes += (double) job.inputBytes;
    // Those that are here come first, so that making room for the others does not drop them.
    for (int i = 0; i < job.inputs.length; i++) {
      job.pinned[i] = copies.find(job.inputs[i], machine);
      if (job.pinned[i] != NONE) {
        site.cache.pin(job.pinned[i]);
        await(job, copies.transfer(job.pinned[i]));
      }
    }
    for (int i = 0; i < job.inputs.length; i++) {
      if (job.pinned[i] == NONE) {
        job.pinned[i] = fetch(job.inputs[i], site);
        await(job, copies.transfer(job.pinned[i]));
      }
    }
    job.inputWaits = waits.size() - job.firstWait;
    job.awaited = job.inputWaits;
    if (job.awaited == 0) {
      run(job);
    }
  }

  /** Returns the new copy. An empty file is there at once, with no transfer. */
  private int fetch(int file, Site site) {
    StagingTrace.DataFile data = plan.trace().files().get(file);
    int copy = site.cache.add(file, data.bytes());
    if (data.bytes() > 0) {
      int transfer = network.send(copy, data.bytes(), data.source(), site, simulator.nowMicros());
      copies.rows.set(copy, Copies.TRANSFER, transfer);
      fetchedBytes += (double) data.bytes();
    }
    return copy;
  }

  private void await(Job job, int transfer) {
    if (transfer != NONE) {
      int wait = waits.add();
      waits.set(wait, JOB, job.task);
      waits.set(wait, TRANSFER, transfer);
      waits.set(wait, EARLIER_WAIT, network.transfers.get(transfer, Network.LAST_WAIT));
      network.transfers.set(transfer, Network.LAST_WAIT, wait);
    }
  }

  private void run(Job job) {
    job.state = Job.State.RUNNING;
    job.endMicros = simulator.nowMicros() + job.spec.durationMicros();
    runEnds.add(job.endMicros, job.task);
  }

  @Override
  public long nextEventMicros() {
    return Math.min(network.nextMicros(), runEnds.firstMicros());
  }

  /** Segments arrive in order of node, and then runs end in order of job. */
  @Override
  public void applyEvents() {
    long now = simulator.nowMicros();
    int count = 0;
    while (runEnds.firstMicros() == now) {
      if (count == due.length) {
        due = Arrays.copyOf(due, 2 * count);
      }
      due[count++] = runEnds.removeFirst();
    }
    long key = network.events.firstKey();
    while (key >> 1 == now && network.events.firstKey() == key) {
      int completed = network.arrive(requireNonNull(sites[network.events.firstNode()]), now);
      if (completed != NONE) {
        received(completed);
      }
    }
    if (count > 1) {
      Arrays.sort(due, 0, count);
    }
    for (int i = 0; i < count; i++) {
      // A job that was stopped leaves its event behind.
      Job job = jobs.get(due[i]);
      if (job.state == Job.State.RUNNING && job.endMicros == now) {
        ran(job);
      }
    }
  }

  private void received(int transfer) {
    int copy = (int) network.transfers.get(transfer, Network.COPY);
    if (copy != NONE) {
      copies.rows.set(copy, Copies.TRANSFER, NONE);
    }
    for (int wait = (int) network.transfers.get(transfer, Network.LAST_WAIT);
        wait != NONE;
        wait = (int) waits.get(wait, EARLIER_WAIT)) {
      int task = (int) waits.get(wait, JOB);
      waits.set(wait, JOB, NONE);
      if (task != NONE && copy == NONE) {
        finish(jobs.get(task));
      } else if (task != NONE && --jobs.get(task).awaited == 0) {
        run(jobs.get(task));
      }
    }
  }

  private void ran(Job job) {
    simulator.end(job.task);
    unpinInputs(job);
    if (job.spec.outputBytes() == 0) {
      finish(job);
      return;
    }
    job.state = Job.State.STAGING_OUT;
    job.outputWait = waits.size();
    await(
        job,
        network.send(
            NONE, job.spec.outputBytes(), job.spec.outputTo(), siteOf(job), simulator.nowMicros()));
  }

  private void finish(Job job) {
    job.state = Job.State.DONE;
    job.endMicros = simulator.nowMicros();
    open--;
  }

  /** Those of the job's present stay on a node. */
  public List<Transfer> transfers(int task) {
    LongRows all = network.transfers;
    return waitsOf(jobs.get(task))
        .map(wait -> (int) waits.get(wait, TRANSFER))
        .mapToObj(
            each -> {
              int copy = (int) all.get(each, Network.COPY);
              return new Transfer(
                  copy == NONE ? Transfer.OUTPUT : (int) copies.rows.get(copy, Copies.FILE),
                  all.get(each, Network.BYTES),
                  all.get(each, Network.MOVED_BYTES),
                  (int) all.get(each, Network.FAILURES));
            })
        .toList();
  }

  public Job job(int task) {
    return jobs.get(task);
  }

  @Override
  public ColumnWriter declare(Columns layout) {
    return new Estimates(layout, this);
  }

  /** A job that is not done is late until the episode's end. */
  @Override
  public void report(Map<Measured, Double> into) {
    double[] lateness =
        jobs.stream()
            .limit(arrived)
            .filter(job -> job.spec.dueMicros() != Table.NEVER)
            .mapToDouble(
                job -> {
                  long end = job.state == Job.State.DONE ? job.endMicros : simulator.nowMicros();
                  return (double) Math.max(0, end - (job.spec.dueMicros() - plan.originMicros()))
                      / 1e6;
                })
            .toArray();
    into.put(Measure.seconds("lateness_s"), Arrays.stream(lateness).average().orElse(0));
    into.put(
        Measure.share("late_share", Measure.Better.LOWER),
        Arrays.stream(lateness).map(Math::signum).average().orElse(0));
    into.put(Measure.count("unfinished"), (double) open);
    into.put(
        Measure.share("cache_hit_share", Measure.Better.HIGHER),
        neededBytes == 0 ? 0 : 1 - fetchedBytes / neededBytes);
    network.report(into);
  }
}
