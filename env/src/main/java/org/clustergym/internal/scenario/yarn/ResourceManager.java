package org.clustergym.internal.scenario.yarn;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.clustergym.internal.placement.loop.Simulator;
import org.jspecify.annotations.Nullable;

/** The life of applications and their containers through one episode. */
final class ResourceManager implements NodeTracker.Listener {
  final Queue root;
  final Round round;
  final Tally tally;

  private final Simulator simulator;
  private final YarnPlan plan;
  private final List<Node> nodes;
  private final List<Queue> leaves;
  private final long[] cluster;
  private final RunLimits limits;
  private long changes;
  private boolean sharesStale = true;
  private int submitted;
  private int ended;

  ResourceManager(Simulator simulator, YarnPlan plan, List<Node> nodes) {
    this.simulator = simulator;
    this.plan = plan;
    this.nodes = nodes;
    cluster = new long[simulator.workload().resources()];
    root = new Queue(plan.rules().root(), null, plan.rules(), cluster);
    limits = new RunLimits(plan.rules().users());
    leaves = root.leaves();
    round = new Round(simulator.cluster(), plan.rules());
    tally = new Tally(plan, simulator.workload());
  }

  /** Submits the next application, if this task is its master. */
  void arrive(int task) {
    if (submitted < plan.applications().size()
        && plan.applications().get(submitted).groups().get(0).firstTask() == task) {
      Queue queue = leaves.get(plan.applications().get(submitted).queue());
      Application application = new Application(submitted++, plan, queue, simulator.workload());
      if (queue.spec.capacity().isPresent()) {
        share();
      }
      if (!queue.accept(application)) {
        tally.rejected++;
        tally.failed++;
        ended++;
      } else if (limits.enter(application)) {
        run(application);
      }
    }
  }

  private void run(Application application) {
    sharesStale |= application.queue.submit(application);
    ask(application.requests.get(0));
  }

  /** The last is listed first, since a request is taken from its end. */
  private void ask(Request request) {
    changes++;
    for (int task = request.group.firstTask() + request.group.tasks() - 1;
        task >= request.group.firstTask();
        task--) {
      simulator.ask(task);
      request.add(task);
    }
    Queue.account(request, request.group.tasks(), 0);
  }

  @Nullable Request next(long[] fits) {
    if (isAsked()) {
      share();
    }
    return round.next(root, fits);
  }

  private void share() {
    if (sharesStale) {
      Arrays.setAll(cluster, resource -> (long) simulator.cluster().totalCapacity(resource));
      root.share(false);
      sharesStale = false;
    }
  }

  /** Gives a share to every queue that has been used, for a report. */
  void shareAmongAll() {
    Arrays.setAll(cluster, resource -> (long) simulator.cluster().totalCapacity(resource));
    root.share(true);
    sharesStale = true;
  }

  /** Whether any container waits. */
  boolean isAsked() {
    return root.asked > 0;
  }

  /** Grows whenever something happens that could let a waiting container start. */
  long changes() {
    return changes + round.changes();
  }

  void launch(Request request, Node node) {
    Application application = request.application;
    int task = request.take(node);
    YarnRules.Locality locality = request.locality(task, node);
    double runMicros =
        (double) simulator.workload().durationMicros(task)
            * plan.rules().slowdown().get(locality.distance);
    Container container =
        new Container(
            task,
            application,
            request,
            node,
            request.isMaster() ? Long.MAX_VALUE : simulator.nowMicros() + Math.round(runMicros));
    simulator.launch(task, node.index);
    tally.launched(request.hasInput(task), locality);
    Queue.account(request, -1, 1);
    application.add(container);
    node.containers.add(container);
    node.manager.launch(container);
    application.lastLocality = locality;
    application.offeredAtMicros = -1;
    round.release(application);
    round.filled(node);
    if (request.isMaster()) {
      // It must start before it can ask for anything.
      round.pass(application);
      if (application.attempts++ == 0) {
        application.queue.started(application);
        nextStage(application);
      } else {
        tally.laterAttempts++;
      }
    }
  }

  private void nextStage(Application application) {
    List<Request> requests = application.requests;
    if (application.nextRequest == requests.size()) {
      tally.finished(application, simulator.nowMicros());
      end(application);
      return;
    }
    int stage = requests.get(application.nextRequest).group.stage();
    while (application.nextRequest < requests.size()
        && requests.get(application.nextRequest).group.stage() == stage) {
      application.unfinished += requests.get(application.nextRequest).group.tasks();
      ask(requests.get(application.nextRequest++));
    }
  }

  private void end(Application application) {
    round.release(application);
    while (!application.running.isEmpty()) {
      Container container = application.running.get(0);
      release(container);
      simulator.end(container.task);
    }
    for (Request request : application.requests) {
      for (int i = 0; i < request.count(); i++) {
        simulator.end(request.waiting(i));
      }
      Queue.account(request, -request.count(), 0);
    }
    application.nodesUsed.stream()
        .forEach(node -> nodes.get(node).applicationsToClean.add(application));
    sharesStale |= application.queue.remove(application);
    ended++;
    limits.leave(application);
    for (Application next = limits.release(); next != null; next = limits.release()) {
      run(next);
    }
  }

  private void release(Container container) {
    changes++;
    container.live = false;
    container.node.containers.remove(container);
    container.application.remove(container);
    Queue.account(container.request, 0, -1);
  }

  /**
   * Asks for a container again. A master's end is that of its attempt, whose finished tasks stay
   * finished.
   */
  private void kill(Container container) {
    Application application = container.application;
    release(container);
    container.node.containersToClean.add(container);
    simulator.ask(container.task);
    container.request.add(container.task);
    Queue.account(container.request, 1, 0);
    tally.evictions++;
    if (container.request.isMaster()) {
      while (!application.running.isEmpty()) {
        kill(application.running.get(0));
      }
      // As in Hadoop, an attempt that the cluster ended does not count against the application.
      if (container.failed && ++application.failures == plan.rules().maxAttempts()) {
        tally.failed++;
        end(application);
      }
    }
  }

  @Override
  public void changed(Node node) {
    changes++;
    boolean running = node.state == Node.State.RUNNING;
    while (!running && !node.containers.isEmpty()) {
      kill(node.containers.get(0));
    }
    simulator.resize(node.index, running ? node.total : new long[cluster.length]);
    sharesStale = true;
  }

  @Override
  public void reported(Node node, List<Container> finished) {
    for (int i = 0; i < finished.size(); i++) {
      Container container = finished.get(i);
      if (container.live && container.failed) {
        kill(container);
      } else if (container.live) {
        release(container);
        simulator.end(container.task);
        if (--container.application.unfinished == 0) {
          nextStage(container.application);
        }
      }
    }
    if (simulator.nowMicros() >= node.shedAtMicros) {
      shed(node);
    }
  }

  /** Kills the newest containers, masters last, until the rest fit. */
  private void shed(Node node) {
    while (IntStream.range(0, cluster.length)
        .anyMatch(resource -> simulator.cluster().free(node.index, resource) < 0)) {
      kill(
          node.containers.stream()
              .filter(container -> !container.request.isMaster())
              .reduce((older, newer) -> newer)
              .orElse(node.containers.get(node.containers.size() - 1)));
    }
    node.shedAtMicros = Long.MAX_VALUE;
  }

  /** A failed application stays open, so that failing is never a way to a better score. */
  int open() {
    return submitted - ended + tally.failed;
  }

  boolean allEnded() {
    return ended == plan.applications().size();
  }
}
