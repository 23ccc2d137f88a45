package org.clustergym.internal.scenario.llm;

import static java.util.Objects.requireNonNull;
import static org.clustergym.internal.scenario.llm.Request.BLOCK_TOKENS;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A replica's KV blocks under vLLM's prefix caching, kept as runs in place of single blocks.
 *
 * <p>That is exact. A request releases its blocks from last to first, so a prefix is always evicted
 * from its end. And a request is admitted only when every running one has all its prompt's blocks,
 * so all blocks of a run have the same users.
 */
final class KvCache {
  /** The first so many blocks of a {@link Prefix}, or blocks with no name. */
  static final class Run {
    private final @Nullable Prefix name;
    private int blocks;
    private int users = 1;

    /** A later copy of the same name, which serves once this one is evicted. */
    private @Nullable Run twin;

    // Its neighbours on the free list, while it has no users.
    private Run older = this;
    private Run newer = this;

    private Run(@Nullable Prefix name, int blocks) {
      this.name = name;
      this.blocks = blocks;
    }
  }

  private final Map<Prefix, Run> named = new HashMap<>();

  /** Closes the ring of the free list: the next to be evicted is newer than this. */
  private final Run ends = new Run(null, 0);

  private int freeBlocks;

  KvCache(int blocks) {
    leave(new Run(null, blocks));
  }

  int freeBlocks() {
    return freeBlocks;
  }

  /** How many of a request's first blocks are here, short of its last known token. */
  int lookUp(Job job) {
    int limit = (job.known() - 1) / BLOCK_TOKENS;
    int found = 0;
    for (Prefix prefix : job.request.path()) {
      Run run = found < limit ? named.get(prefix) : null;
      found += run == null ? 0 : run.blocks;
      if (found < prefix.endBlock) {
        break;
      }
    }
    return found;
  }

  /** Gives a request its cached blocks, if there is room for all that it knows. */
  boolean admit(Job job) {
    int found = lookUp(job);
    int needed = Request.blocksFor(job.known());
    int depth = 0;
    for (int blocks = 0; blocks < found; depth++) {
      Run run = requireNonNull(named.get(job.request.path()[depth]));
      job.runs[depth] = run;
      blocks += run.blocks;
      needed -= run.users > 0 ? run.blocks : 0;
    }
    if (needed > freeBlocks) {
      return false;
    }
    for (int i = 0; i < depth; i++) {
      if (job.runs[i].users++ == 0) {
        freeBlocks -= job.runs[i].blocks;
        unlink(job.runs[i]);
      }
    }
    job.depth = depth;
    job.blocks = found;
    job.namedBlocks = found;
    return true;
  }

  /** Gives a request blocks for so many tokens. There must be enough. */
  void grow(Job job, int tokens) {
    int blocks = Request.blocksFor(tokens);
    if (blocks > job.blocks) {
      evict(blocks - job.blocks);
      job.blocks = blocks;
    }
    if (job.made == 0 || job.done < job.request.promptTokens()) {
      name(job, Math.min(tokens / BLOCK_TOKENS, job.request.sharedBlocks()));
    }
  }

  /** Releases a request that will come back, and may then find its own blocks too. */
  void suspend(Job job) {
    name(job, job.done / BLOCK_TOKENS);
    release(job);
  }

  void release(Job job) {
    if (job.blocks > job.namedBlocks) {
      leave(new Run(null, job.blocks - job.namedBlocks));
    }
    while (job.depth > 0) {
      leave(job.runs[--job.depth]);
    }
  }

  private void name(Job job, int blocks) {
    Prefix[] path = job.request.path();
    while (job.namedBlocks < blocks) {
      if (job.depth == 0 || job.namedBlocks == path[job.depth - 1].endBlock) {
        Run run = new Run(path[job.depth], 0);
        Run copy = named.putIfAbsent(path[job.depth], run);
        if (copy != null) {
          before(null, copy).twin = run;
        }
        job.runs[job.depth++] = run;
      }
      int end = Math.min(blocks, path[job.depth - 1].endBlock);
      job.runs[job.depth - 1].blocks += end - job.namedBlocks;
      job.namedBlocks = end;
    }
  }

  private void leave(Run run) {
    if (--run.users == 0) {
      freeBlocks += run.blocks;
      run.older = ends.older;
      run.newer = ends;
      ends.older.newer = run;
      ends.older = run;
    }
  }

  private void evict(int blocks) {
    freeBlocks -= blocks;
    for (int left = blocks; left > 0; ) {
      Run oldest = ends.newer;
      int taken = Math.min(left, oldest.blocks);
      left -= taken;
      oldest.blocks -= taken;
      if (oldest.blocks == 0) {
        unlink(oldest);
        forget(oldest);
      }
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private void forget(Run run) {
    if (run.name != null) {
      named.compute(
          run.name,
          (name, first) -> {
            if (first == run) {
              return run.twin;
            }
            before(run, requireNonNull(first)).twin = run.twin;
            return first;
          });
    }
  }

  /** The copy whose twin this is. For null that is the last. */
  @SuppressWarnings("ReferenceEquality")
  private static Run before(@Nullable Run twin, Run first) {
    Run copy = first;
    while (copy.twin != twin) {
      copy = requireNonNull(copy.twin);
    }
    return copy;
  }

  private static void unlink(Run run) {
    run.older.newer = run.newer;
    run.newer.older = run.older;
  }
}
