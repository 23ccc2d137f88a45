package org.clustergym.internal.scenario.llm;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** A replica's rules, block by block and step by step, on a log's own ids. */
final class SlowReplica {
  /** A request, whose ids each stand for so many tokens. */
  static final class Call {
    final long arrival;
    final int prompt;
    final int output;
    final List<Integer> ids;
    final int tokensPerId;
    final List<Integer> blocks = new ArrayList<>();
    int made;
    int done;
    int fresh;
    int hit = -1;
    long first;
    long last;

    Call(long arrival, int prompt, int output, List<Integer> ids, int tokensPerId) {
      this.arrival = arrival;
      this.prompt = prompt;
      this.output = output;
      this.ids = ids;
      this.tokensPerId = tokensPerId;
    }

    int known() {
      return prompt + made;
    }

    List<Object> name(int block) {
      int piece = (16 * block + 15) / tokensPerId;
      return List.of(
          block < prompt / 16 && piece < ids.size() ? ids.subList(0, piece + 1) : this, block);
    }
  }

  final Deque<Call> waiting = new ArrayDeque<>();
  final List<Call> running = new ArrayList<>();
  final Set<Integer> free = new LinkedHashSet<>();
  int preemptions;

  private final Profile profile;
  private final int[] users;

  /** In the order in which the blocks were named. */
  private final Map<List<Object>, List<Integer>> blocksNamed = new HashMap<>();

  private final Map<Integer, List<Object>> names = new HashMap<>();
  private final Map<Call, Integer> batch = new LinkedHashMap<>();
  private long clock;

  SlowReplica(Profile profile) {
    this.profile = profile;
    users = new int[profile.kvBlocks()];
    IntStream.range(0, users.length).forEach(free::add);
  }

  void add(Call call) {
    call.fresh = call.prompt - 16 * lookUp(call).size();
    waiting.add(call);
    clock = batch.isEmpty() ? call.arrival : clock;
  }

  void runUntil(long micros) {
    while (true) {
      if (!batch.isEmpty() && clock <= micros) {
        endStep();
      } else if (batch.isEmpty() && clock < micros && waiting.size() + running.size() > 0) {
        formBatch();
      } else {
        return;
      }
    }
  }

  List<Integer> lookUp(Call call) {
    List<Integer> found = new ArrayList<>();
    while (found.size() < (call.known() - 1) / 16 && !carrying(call.name(found.size())).isEmpty()) {
      found.add(carrying(call.name(found.size())).get(0));
    }
    return found;
  }

  private List<Integer> carrying(List<Object> name) {
    return blocksNamed.computeIfAbsent(name, unused -> new ArrayList<>());
  }

  private void grow(Call call, int tokens) {
    while (16 * call.blocks.size() < call.done + tokens) {
      Integer block = free.iterator().next();
      free.remove(block);
      List<Object> old = names.remove(block);
      if (old != null) {
        carrying(old).remove(block);
      }
      users[block] = 1;
      call.blocks.add(block);
    }
    for (int j = 0; j < (call.done + tokens) / 16; j++) {
      if (!names.containsKey(call.blocks.get(j))) {
        names.put(call.blocks.get(j), call.name(j));
        carrying(call.name(j)).add(call.blocks.get(j));
      }
    }
    batch.put(call, tokens);
  }

  private void release(Call call) {
    while (!call.blocks.isEmpty()) {
      int block = call.blocks.remove(call.blocks.size() - 1);
      if (--users[block] == 0) {
        free.add(block);
      }
    }
    running.remove(call);
  }

  private void formBatch() {
    int left = profile.tokenBudget();
    int before = preemptions;
    for (int i = 0; i < running.size() && left > 0; i++) {
      Call call = running.get(i);
      int tokens = Math.min(call.known() - call.done, left);
      while (running.contains(call)
          && (call.done + tokens + 15) / 16 - call.blocks.size() > free.size()) {
        Call victim = running.get(running.size() - 1);
        release(victim);
        victim.done = 0;
        waiting.addFirst(victim);
        preemptions++;
      }
      if (running.contains(call)) {
        grow(call, tokens);
        left -= tokens;
      }
    }
    while (preemptions == before
        && left > 0
        && running.size() < profile.maxRunning()
        && !waiting.isEmpty()) {
      Call call = waiting.element();
      List<Integer> found = lookUp(call);
      long idle = found.stream().filter(free::contains).count();
      if ((call.known() + 15) / 16 - found.size() + idle > free.size()) {
        break;
      }
      running.add(waiting.remove());
      for (Integer block : found) {
        users[block]++;
        free.remove(block);
        call.blocks.add(block);
      }
      call.done = 16 * found.size();
      call.hit = call.hit < 0 ? call.done : call.hit;
      int tokens = Math.min(call.known() - call.done, left);
      grow(call, tokens);
      left -= tokens;
    }
    clock += stepMicros();
  }

  private long stepMicros() {
    long tokens = 0;
    long pairs = 0;
    long context = 0;
    for (Map.Entry<Call, Integer> entry : batch.entrySet()) {
      long n = entry.getValue();
      tokens += n;
      pairs += n > 1 ? n * entry.getKey().done + n * (n + 1) / 2 : 0;
      context += n > 1 ? 0 : entry.getKey().done + 1;
    }
    return profile.stepPicos(tokens, pairs, context) / 1_000_000;
  }

  private void endStep() {
    batch.forEach(
        (call, tokens) -> {
          call.done += tokens;
          if (call.done == call.known()) {
            call.first = ++call.made == 1 ? clock : call.first;
          }
          if (call.made == call.output) {
            call.last = clock;
            release(call);
          }
        });
    batch.clear();
  }
}
