package org.clustergym.internal.placement.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.clustergym.internal.placement.state.MachineList;
import org.clustergym.internal.placement.state.Workload;

/** At sizes that the slow simulator cannot reach, where the index has finer levels. */
class SizeIndexTest {
  @Property(tries = 40, seed = "1")
  void keepsEveryTaskThatFitsAndNoneThatIsFarTooLarge(@ForAll long seed) {
    Random random = new Random(seed);
    int resources = 1 + random.nextInt(4);
    Workload workload = new Workload(Collections.nCopies(resources, "r"), 1);
    workload.clear(1);
    workload.seal();
    SizeIndex index = new SizeIndex(resources);
    index.load(workload);
    for (int i = 100 + random.nextInt(9000); i > 0; i--) {
      int task = workload.append(0, 1);
      workload.setRequests(task, random.longs(resources, 0, 1000).toArray());
      index.admit(workload, task);
    }
    long[][] room = new long[resources][];
    IntStream.range(0, resources).forEach(r -> room[r] = random.longs(1, 50, 500).toArray());
    MachineList machines = new MachineList(1);
    machines.add(0);
    index.aimAt(room, machines);

    for (int task = 0; task < workload.tasks(); task++) {
      double share = 0;
      for (int resource = 0; resource < resources; resource++) {
        share =
            Math.max(share, (double) workload.request(task, resource) / (double) room[resource][0]);
      }
      boolean kept =
          ((index.mayFit(task >> 6) >>> task) & (index.mayFitGroup(task >> 12) >>> (task >> 6)) & 1)
              != 0;
      if (share <= 1 || share > 1.25) {
        assertThat(kept).as("task %d, at %f of the room", task, share).isEqualTo(share <= 1);
      }
    }
  }
}
