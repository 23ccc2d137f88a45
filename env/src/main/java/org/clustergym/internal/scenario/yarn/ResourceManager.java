package org.clustergym.internal.scenario.yarn;

import java.util.List;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.util.IntList;
import org.jspecify.annotations.Nullable;

/** The life of applications and their containers through one episode. */
final class ResourceManager implements NodeTracker.Listener {
  final Queue root;
  final Round round;
  final Tally tally;

  private final Simulator simulator;
  private final YarnPlan plan;
  private final Node[] nodes;
  private final Containers containers;
  private final Request.Shared requests;
  private final Application[] applications;
  private final long[] cluster;
  private final long[] nothing;
  private final RunLimits limits;
  private long changes;
  private boolean sharesStale = true;
  private int submitted;
  private int ended;

  ResourceManager(
      Simulator simulator,
      YarnPlan plan,
      Node[] nodes,
      Containers containers,
      Request.Shared requests) {
    this.simulator = simulator;
    this.plan = plan;
    this.nodes = nodes;
    this.containers = containers;
    this.requests = requests;
    cluster = new long[simulator.workload().resources()];
    nothing = cluster.clone();
    root = new Queue(plan.rules().root(), null, 0, plan.rules(), cluster);
    limits = new RunLimits(plan.rules().users());
    round = new Round(simulator.cluster(), nodes, plan.rules());
    tally = new Tally(plan, simulator.workload());
    List<Queue> leaves = root.leaves();
    applications = new Application[plan.applications().size()];
    for (int number = 0; number < applications.length; number++) {
      YarnPlan.Application planned = plan.applications().get(number);
      applications[number] =
          new Application(number, planned, leaves.get(planned.queue()), limits, requests);
    }
  }

  /** Submits the next application, if this task is its master. */
  void arrive(int task) {
    if (submitted < applications.length
        && applications[submitted].requests[0].group.firstTask() == task) {
      Application application = applications[submitted++];
      Queue queue = application.queue;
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
    ask(application.requests[0]);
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
      divide(false);
      sharesStale = false;
    }
  }

  /** Gives a share to every queue that has been used, for a report. */
  void shareAmongAll() {
    divide(true);
    sharesStale = true;
  }

  private void divide(boolean keepIdle) {
    for (int resource = 0; resource < cluster.length; resource++) {
      cluster[resource] = (long) simulator.cluster().totalCapacity(resource);
    }
    root.share(keepIdle);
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
    int container =
        containers.add(
            task,
            node.index,
            request.isMaster() ? Long.MAX_VALUE : simulator.nowMicros() + Math.round(runMicros));
    simulator.launch(task, node.index);
    tally.launched(request.hasInput(task), locality);
    Queue.account(request, -1, 1);
    hold(request, node, 1);
    containers.setPosition(container, application.running.size());
    application.running.add(container);
    node.containers.add(container);
    node.manager.launch(container);
    node.quietUntilMicros = Math.min(node.quietUntilMicros, containers.endMicros(container));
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
    Request[] own = application.requests;
    if (application.nextRequest == own.length) {
      tally.finished(application, simulator.nowMicros());
      end(application);
      return;
    }
    int stage = own[application.nextRequest].group.stage();
    while (application.nextRequest < own.length
        && own[application.nextRequest].group.stage() == stage) {
      application.unfinished += own[application.nextRequest].group.tasks();
      ask(own[application.nextRequest++]);
    }
  }

  private void end(Application application) {
    round.release(application);
    while (application.running.size() > 0) {
      int container = application.running.get(0);
      stop(container);
      simulator.end(containers.task(container));
    }
    for (Request request : application.requests) {
      Queue.account(request, -request.count(), 0);
      while (request.count() > 0) {
        simulator.end(request.takeLast());
      }
    }
    sharesStale |= application.queue.remove(application);
    ended++;
    limits.leave(application);
    for (Application next = limits.release(); next != null; next = limits.release()) {
      run(next);
    }
  }

  private Request requestOf(int container) {
    return requests.of(containers.task(container));
  }

  private static void hold(Request request, Node node, int sign) {
    for (int resource = 0; request.isMaster() && resource < request.size.length; resource++) {
      node.heldByMasters[resource] += sign * request.size[resource];
    }
  }

  private void release(int container) {
    changes++;
    Request request = requestOf(container);
    Node node = nodes[containers.node(container)];
    node.containers.remove(node.containers.indexOf(container));
    hold(request, node, -1);
    round.freed(node);
    IntList running = request.application.running;
    int last = running.get(running.size() - 1);
    running.set(containers.position(container), last);
    running.truncate(running.size() - 1);
    containers.setPosition(last, containers.position(container));
    containers.setPosition(container, -1);
    Queue.account(request, 0, -1);
  }

  /** Releases a container that its node may still be running. */
  private void stop(int container) {
    release(container);
    Node node = nodes[containers.node(container)];
    node.containersToClean.add(container);
    node.quietUntilMicros = 0;
  }

  /**
   * Asks for a container again. A master's end is that of its attempt, whose finished tasks stay
   * finished.
   */
  private void kill(int container) {
    Request request = requestOf(container);
    Application application = request.application;
    stop(container);
    simulator.ask(containers.task(container));
    request.add(containers.task(container));
    Queue.account(request, 1, 0);
    tally.evictions++;
    if (request.isMaster()) {
      while (application.running.size() > 0) {
        kill(application.running.get(0));
      }
      // As in Hadoop, an attempt that the cluster ended does not count against the application.
      if (containers.failed(container) && ++application.failures == plan.rules().maxAttempts()) {
        tally.failed++;
        end(application);
      }
    }
  }

  @Override
  public void changed(Node node) {
    changes++;
    boolean running = node.state == Node.State.RUNNING;
    while (!running && node.containers.size() > 0) {
      kill(node.containers.get(0));
    }
    simulator.resize(node.index, running ? node.total : nothing);
    round.freed(node);
    sharesStale = true;
  }

  @Override
  public void reported(Node node, IntList finished) {
    for (int i = 0; i < finished.size(); i++) {
      int container = finished.get(i);
      if (containers.live(container) && containers.failed(container)) {
        kill(container);
      } else if (containers.live(container)) {
        Application application = requestOf(container).application;
        release(container);
        simulator.end(containers.task(container));
        if (--application.unfinished == 0) {
          nextStage(application);
        }
      }
    }
    if (simulator.nowMicros() >= node.shedAtMicros) {
      shed(node);
    }
  }

  /** Kills the newest containers, masters last, until the rest fit. */
  private void shed(Node node) {
    while (!simulator.cluster().hasRoom(node.index, nothing)) {
      int newest = node.containers.size() - 1;
      int position = newest;
      while (position >= 0 && requestOf(node.containers.get(position)).isMaster()) {
        position--;
      }
      kill(node.containers.get(position < 0 ? newest : position));
    }
    node.shedAtMicros = Long.MAX_VALUE;
  }

  /** A failed application stays open, so that failing is never a way to a better score. */
  int open() {
    return submitted - ended + tally.failed;
  }

  boolean allEnded() {
    return ended == applications.length;
  }
}
