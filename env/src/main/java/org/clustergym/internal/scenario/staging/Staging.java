package org.clustergym.internal.scenario.staging;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.clustergym.env.Measure;
import org.clustergym.internal.placement.loop.ColumnWriter;
import org.clustergym.internal.placement.loop.Scheduler;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.placement.plugin.WaitingTime;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.staging.StagingTrace;
import org.clustergym.internal.util.EventHeap;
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
  private final Simulator simulator;
  private final StagingPlan plan;
  private final @Nullable Site[] sites;

  private final List<Link> sources = new ArrayList<>();
  private final List<List<Cache.Copy>> copies = new ArrayList<>();
  private final List<Job> jobs = new ArrayList<>();

  /** The ends of runs, by task, and the {@link Network}'s events. */
  private final EventHeap events = new EventHeap();

  private Network network;
  private int[] due = new int[16];
  private int open;
  private double neededBytes;
  private double fetchedBytes;

  public Staging(Simulator simulator, StagingPlan plan) {
    this.simulator = simulator;
    this.plan = plan;
    sites = new Site[simulator.workload().machines()];

    network = new Network(plan.rules(), 0, events);
  }

  /** This part, and the score that it keeps the jobs for. */
  public List<SimulatorPlugin> withScore() {
    return List.of(
        this, WaitingTime.ofJobs(simulator, () -> plan.trace().jobs().size(), () -> open));
  }

  @Override
  public void reset() {
    events.clear();
    network = new Network(plan.rules(), plan.seed(), events);
    sources.clear();
    copies.clear();
    jobs.clear();
    open = 0;
    neededBytes = 0;
    fetchedBytes = 0;
    takeInPlan();
    Arrays.fill(sites, null);
    for (int machine = 0; machine < plan.trace().nodes().size(); machine++) {
      join(machine, plan.trace().nodes().get(machine));
    }
  }

  /** Call after adding sources or files to the plan. */
  public void takeInPlan() {
    while (sources.size() < plan.trace().sources().size()) {
      sources.add(new Link(plan.trace().sources().get(sources.size()).bytesPerSecond()));
    }
    while (copies.size() < plan.trace().files().size()) {
      copies.add(new ArrayList<>());
    }
  }

  /** Brings up a machine that is down, with an empty cache. */
  public void join(int machine, StagingTrace.Node node) {
    Site site = new Site(machine, node, copies);
    sites[machine] = site;

    simulator.resize(machine, new long[] {node.cpuMilli(), node.memoryBytes()});
  }

  /** Its jobs queue again and start over, even those whose output was on its way. */
  public void leave(int machine) {
    Site site = requireNonNull(sites[machine]);
    for (Job job : List.copyOf(site.jobs)) {

      detach(job);
      job.state = Job.State.QUEUED;
      job.site = null;
      job.transfers.clear();
      simulator.ask(job.task);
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
    Site site = requireNonNull(job.site);
    site.jobs.remove(job);
    if (job.state != Job.State.STAGING_OUT) {
      unpinInputs(job);
    }
    for (Transfer transfer : job.transfers) {
      if (transfer.jobs.remove(job) && transfer.jobs.isEmpty()) {
        network.cancel(transfer, site);
        if (transfer.file != Transfer.OUTPUT) {
          site.cache.drop(requireNonNull(site.cache.find(transfer.file)));
        }
      }
    }
  }

  private static void unpinInputs(Job job) {
    Cache cache = requireNonNull(job.site).cache;
    for (Cache.Copy copy : job.pinned) {
      cache.unpin(requireNonNull(copy));
    }
  }

  @Override
  public void arrive(int task) {
    StagingTrace.Job spec = plan.trace().jobs().get(task);
    jobs.add(new Job(task, spec, plan.trace().inputBytes(spec)));
    simulator.ask(task);
    open++;
  }

  @Override
  public int nextOffer(long[] fits) {
    return simulator.firstThatFits();
  }

  @Override
  public boolean narrow(int task, long[] fits) {
    long any = 0;
    for (int word = 0; word < fits.length; word++) {
      for (long bits = fits[word]; bits != 0; bits &= bits - 1) {
        Site site = sites[(word << 6) + Long.numberOfTrailingZeros(bits)];
        if (site == null || !site.cache.canHold(jobs.get(task))) {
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
    job.site = site;
    job.awaited = 0;
    site.jobs.add(job);
    neededBytes += (double) job.inputBytes;
    // Those that are here come first, so that making room for the others does not drop them.
    for (int i = 0; i < job.inputs.length; i++) {
      Cache.Copy copy = site.cache.find(job.inputs[i]);
      job.pinned[i] = copy;
      if (copy != null) {
        site.cache.pin(copy);
        await(job, copy.transfer);
      }
    }
    for (int i = 0; i < job.inputs.length; i++) {
      if (job.pinned[i] == null) {
        Cache.Copy copy = fetch(job.inputs[i], site);
        job.pinned[i] = copy;
        await(job, copy.transfer);
      }
    }
    if (job.awaited == 0) {
      run(job);
    }
  }

  /** An empty file is there at once, with no transfer. */
  private Cache.Copy fetch(int file, Site site) {
    StagingTrace.DataFile data = plan.trace().files().get(file);
    Cache.Copy copy = site.cache.add(file, data.bytes());
    if (data.bytes() > 0) {
      copy.transfer = new Transfer(file, data.bytes(), sources.get(data.source()));
      network.send(copy.transfer, site, simulator.nowMicros());
      fetchedBytes += (double) data.bytes();
    }
    return copy;
  }

  private static void await(Job job, @Nullable Transfer transfer) {
    if (transfer != null) {
      transfer.jobs.add(job);
      job.transfers.add(transfer);
      job.awaited++;
    }
  }

  private void run(Job job) {
    job.state = Job.State.RUNNING;
    job.endMicros = simulator.nowMicros() + job.spec.durationMicros();
    events.add(job.endMicros, job.task);
  }

  @Override
  public long nextEventMicros() {
    return events.firstMicros();
  }

  /** Segments arrive in order of node, and then runs end in order of job. */
  @Override
  public void applyEvents() {
    long now = simulator.nowMicros();
    int count = 0;
    while (events.firstMicros() == now) {
      int event = events.removeFirst();
      due = count < due.length ? due : Arrays.copyOf(due, 2 * count);
      due[count++] = event < 0 ? ~event - sites.length : event;
    }
    if (count > 1) {
      Arrays.sort(due, 0, count);
    }
    for (int i = 0; i < count; i++) {
      // A node that left, or a job that was stopped, leaves its event behind.
      Site site = due[i] < 0 ? sites[due[i] + sites.length] : null;
      if (site != null && site.nextMicros == now) {
        received(network.arrive(site, now), site);
        network.book(site, now);
      } else if (due[i] >= 0
          && jobs.get(due[i]).state == Job.State.RUNNING
          && jobs.get(due[i]).endMicros == now) {
        ran(jobs.get(due[i]));
      }
    }
  }

  private void received(@Nullable Transfer transfer, Site site) {
    if (transfer == null) {
      return;
    }
    if (transfer.file != Transfer.OUTPUT) {
      requireNonNull(site.cache.find(transfer.file)).transfer = null;
    }
    for (Job job : transfer.jobs) {
      if (transfer.file == Transfer.OUTPUT) {
        finish(job);
      } else if (--job.awaited == 0) {
        run(job);
      }
    }
    transfer.jobs.clear();
  }

  private void ran(Job job) {
    simulator.end(job.task);
    unpinInputs(job);
    if (job.spec.outputBytes() == 0) {
      finish(job);
      return;
    }
    job.state = Job.State.STAGING_OUT;
    Transfer output =
        new Transfer(Transfer.OUTPUT, job.spec.outputBytes(), sources.get(job.spec.outputTo()));
    await(job, output);
    network.send(output, requireNonNull(job.site), simulator.nowMicros());
  }

  private void finish(Job job) {
    job.state = Job.State.DONE;
    job.endMicros = simulator.nowMicros();
    requireNonNull(job.site).jobs.remove(job);
    open--;
  }

  public Job job(int task) {
    return jobs.get(task);
  }

  @Override
  public ColumnWriter declare(Columns layout) {
    return new Estimates(layout, simulator, plan, sites, sources, copies, jobs);
  }

  /** A job that is not done is late until the episode's end. */
  @Override
  public void report(Map<Measured, Double> into) {
    double[] lateness =
        jobs.stream()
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
