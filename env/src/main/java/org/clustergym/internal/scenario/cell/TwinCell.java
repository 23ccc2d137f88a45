package org.clustergym.internal.scenario.cell;

import java.util.List;
import org.clustergym.internal.placement.future.TwinRules;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.LongRows;

/** A cell in a sampled future. No task is withdrawn there, and none has recorded usage. */
final class TwinCell implements TwinRules {
  private final Cell real;
  private final CellSampler sampler;
  private final CellPlan plan;
  private final CellLedger ledger;
  private final Cell cell;

  TwinCell(Simulator twin, Cell real, CellSampler sampler) {
    this.real = real;
    this.sampler = sampler;
    plan = new CellPlan(real.plan.rules(), sampler);
    ledger = new CellLedger(twin, plan);
    cell = new Cell(twin, plan, ledger);
  }

  @Override
  public List<SimulatorPlugin> parts() {
    return List.of(cell, ledger, ledger.score());
  }

  @Override
  public void place(int task, int machine) {
    cell.placeOn(task, machine);
  }

  /** It cannot be preempted, and keeps no other task of its job away. */
  @Override
  public boolean onlyTakesRoom(long priority, long traits) {
    return priority >= plan.rules().productionPriority() && !CellSampler.keepsApart(traits);
  }

  @Override
  public void clear(long seed) {
    plan.clear(seed);
    plan.machines().addAll(real.machines());
  }

  @Override
  public void add(long traits) {
    LongRows tasks = plan.tasks();
    int task = tasks.add();
    tasks.set(task, CellPlan.LEAVES_AT, Table.NEVER);
    tasks.set(task, CellPlan.RECORDED_START, Table.BLANK);
    sampler.setTraits(tasks, task, traits);
  }

  @Override
  public void evicted(int task, long agoMicros) {
    ledger.rest(task, agoMicros);
  }
}
