import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import org.clustergym.agents.Policies;
import org.clustergym.env.Env;
import org.clustergym.env.Policy;
import org.clustergym.env.Scenario;

/**
 * Prints the CPU microseconds of one decision of {@code pretrained}: the time to play some episodes,
 * less that to take the same actions again. It uses only what every release has.
 *
 * <p>The arguments are a scenario, a number of episodes, and any settings.
 */
public final class Decisions {
  private static final ThreadMXBean CLOCK = ManagementFactory.getThreadMXBean();
  private static final long WARM_UP_NANOS = 4_000_000_000L;

  public static void main(String[] args) {
    Map<String, String> settings =
        Arrays.stream(args, 2, args.length)
            .map(setting -> setting.split("=", 2))
            .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
    Scenario scenario = Scenario.load(args[0], settings);
    Env env = scenario.newEnv("train");
    Policy policy = Policies.create("pretrained", scenario, env.spec());
    for (int episode = 0; CLOCK.getCurrentThreadCpuTime() < WARM_UP_NANOS; episode++) {
      env.reset(1, episode);
      env.play(policy);
    }
    int[] actions = new int[10_000_000];
    long nanos = 0;
    long decisions = 0;
    for (int episode = 0; episode < Integer.parseInt(args[1]); episode++) {
      int steps = 0;
      env.reset(0, episode);
      long began = CLOCK.getCurrentThreadCpuTime();
      for (; !env.done(); steps++) {
        actions[steps] = policy.act(env.observation());
        env.step(actions[steps]);
      }
      nanos += CLOCK.getCurrentThreadCpuTime() - began;
      env.reset(0, episode);
      began = CLOCK.getCurrentThreadCpuTime();
      for (int step = 0; step < steps; step++) {
        env.step(actions[step]);
      }
      nanos -= CLOCK.getCurrentThreadCpuTime() - began;
      decisions += steps;
    }
    System.out.println(nanos / 1e3 / decisions);
  }
}
