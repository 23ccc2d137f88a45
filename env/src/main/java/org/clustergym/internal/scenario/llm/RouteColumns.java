package org.clustergym.internal.scenario.llm;

import static org.clustergym.internal.scenario.llm.Request.BLOCK_TOKENS;

import java.util.List;
import org.clustergym.scenario.Column;
import org.clustergym.scenario.ColumnTable;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.StateCopy;
import org.jspecify.annotations.Nullable;

/** What a router can know of the request on offer and of each replica. */
final class RouteColumns implements StateCopy.Fixed {
  static final String REPLICAS = "replicas";
  static final String REQUEST = "request";
  static final int MOST_BEHIND = 32;

  private final ColumnTable replicas;
  private final Column waiting;
  private final Column running;
  private final Column cacheUsage;
  private final Column prefillTokens;
  private final Column backlog;
  private final Column context;
  private final Column generated;
  private final Column inFlight;
  private final Column unanswered;
  private final Column promptBlocks;
  private final Column hit;
  private final Column prefill;
  private final Column firstSent;
  private final Column kvBlocks;
  private final Column maxRunning;
  private final Column step;
  private final Column tokenTime;
  private final Column contextTime;

  private final Column prompt;
  private final Column heldFor;
  private final Column routed;
  private final Column othersHeld;
  private final Column prefillLoad;
  private final Column behind;
  private final Column behindTokens;
  private final Column longestBehind;
  private final Column longerBehind;

  private final List<Profile> profiles;
  private final int mostBlocks;
  private final int longestOutput;
  private final boolean ownIndex;

  RouteColumns(Columns columns, List<Profile> profiles, int longestOutput, boolean ownIndex) {
    this.profiles = profiles;
    this.longestOutput = longestOutput;
    this.ownIndex = ownIndex;
    mostBlocks = profiles.stream().mapToInt(Profile::kvBlocks).max().orElseThrow();
    columns.resources(Backend.LEVELS);

    replicas = columns.table(REPLICAS, profiles.size(), ColumnTable.Use.CHOICES);
    waiting = count("waiting", "Its waiting requests at the last scrape, and those sent since.");
    running = count("running", "Its running requests at the last scrape.");
    cacheUsage = replicas.share("cache_usage", "Its KV blocks in use at the last scrape.");
    prefillTokens = tokens("prefill_tokens", "What is left to prefill of those requests' prompts.");
    backlog = seconds("backlog_s", "The time that this prefill takes, by the replica's profile.");
    context = tokens("context_tokens", "The prompts of those requests, and their output so far.");
    generated = tokens("generated_tokens", "The output so far of its running requests.");
    inFlight = count("in_flight", "The requests that were sent to it and have not ended.");
    unanswered =
        tokens(
            "unanswered_tokens",
            "The prompts, less their expected hits, of requests that have no token yet.");
    promptBlocks =
        count(
            "prompt_blocks", "The distinct blocks of the prompts in flight and the one on offer.");
    hit =
        tokens("hit_tokens", "The part of the offered prompt that it is expected to have cached.");
    prefill =
        seconds(
            "prefill_s",
            "The time to prefill that prompt, less its hit or what it shares with a prompt in flight.");
    firstSent =
        tokens(
            "first_sent_tokens",
            "The longest prefix of the offered prompt that was ever routed, if this replica got it first. Else 0.");
    kvBlocks = count("kv_blocks", "Its KV blocks, of 16 tokens each.");
    maxRunning = count("max_running", "The most requests that it runs at once.");
    step = seconds("step_s", "The least that a step takes.");
    tokenTime = seconds("token_s", "What a token adds to a large step, apart from attention.");
    contextTime =
        seconds("context_token_s", "What a token of context adds to a step that decodes.");

    ColumnTable request = columns.row(REQUEST, ColumnTable.Use.REQUIRED);
    prompt = request.column("prompt_tokens", "tokens", "The length of the offered prompt.");
    heldFor = request.column("held_s", "s", "How long the router has held this request.");
    routed = request.column("routed", "", "The requests that were routed before it.");
    othersHeld = request.column("others_held", "", "The other requests that the router holds.");
    prefillLoad =
        request.column(
            "prefill_load",
            "",
            "The seconds of prefill that a replica was sent a second, over about the last minute.");
    behind =
        request.column(
            "behind",
            "",
            "The requests that arrived at this instant and are yet to be offered, up to 32.");
    behindTokens = request.column("behind_tokens", "tokens", "The sum of their prompts.");
    longestBehind = request.column("longest_behind_tokens", "tokens", "The longest of those.");
    longerBehind =
        request.column("longer_behind", "", "How many are longer than the one on offer.");
  }

  private Column count(String name, String meaning) {
    return replicas.column(name, "", meaning);
  }

  private Column tokens(String name, String meaning) {
    return replicas.column(name, "tokens", meaning);
  }

  private Column seconds(String name, String meaning) {
    return replicas.column(name, "s", meaning);
  }

  /** A smaller replica must have room for the longest output, so that the mask tells of none. */
  boolean isLegal(int row, Job job) {
    int blocks = Request.blocksFor(job.request.promptTokens() + longestOutput - 1);
    return profiles.get(row).kvBlocks() >= Math.min(blocks, mostBlocks);
  }

  /** {@code job} is null at the episode's end. */
  void write(Backend[] backends, @Nullable Job job, int routedCount, int heldCount, double load) {
    prompt.set(0, job == null ? 0 : job.request.promptTokens());
    heldFor.set(0, job == null ? 0 : (double) (job.offeredMicros - job.arrivalMicros) / 1e6);
    routed.set(0, routedCount);
    othersHeld.set(0, heldCount);
    prefillLoad.set(0, load);
    int owner = 0;
    int ownerBlocks = 0;
    int ownerTurn = 0;
    for (int row = 0; row < backends.length; row++) {
      Backend backend = backends[row];
      writeLoad(row, backend);
      firstSent.set(row, 0);
      if (job == null) {
        promptBlocks.set(row, 0);
        hit.set(row, 0);
        prefill.set(row, 0);
        continue;
      }
      replicas.allow(row, isLegal(row, job));
      Backend.Match match = backend.match(job.request);
      int hitTokens = backend.hitTokens(job, ownIndex);
      int ownBlocks = job.known() / BLOCK_TOKENS - match.blocksInFlight();
      promptBlocks.set(row, (double) (backend.promptBlocks + ownBlocks));
      hit.set(row, hitTokens);
      prefill.set(row, 1e-6 * (double) backend.prefillMicros(job, hitTokens, match));
      if (match.blocks() > ownerBlocks
          || (match.blocks() == ownerBlocks && match.firstTurn() < ownerTurn)) {
        owner = row;
        ownerBlocks = match.blocks();
        ownerTurn = match.firstTurn();
      }
    }
    firstSent.set(owner, BLOCK_TOKENS * ownerBlocks);
  }

  void writeBehind(List<Request> requests, int offeredTokens) {
    int sum = 0;
    int longest = 0;
    int longer = 0;
    for (int i = 0; i < requests.size(); i++) {
      int tokens = requests.get(i).promptTokens();
      sum += tokens;
      longest = Math.max(longest, tokens);
      longer += tokens > offeredTokens ? 1 : 0;
    }
    behind.set(0, requests.size());
    behindTokens.set(0, sum);
    longestBehind.set(0, longest);
    longerBehind.set(0, longer);
  }

  private void writeLoad(int row, Backend backend) {
    waiting.set(row, backend.waiting);
    running.set(row, backend.running);
    cacheUsage.set(row, backend.cacheUsage);
    prefillTokens.set(row, (double) backend.prefillTokens);
    backlog.set(row, 1e-6 * (double) backend.prefillMicros);
    context.set(row, (double) backend.contextTokens);
    generated.set(row, (double) backend.generatedTokens);
    inFlight.set(row, backend.inFlight);
    unanswered.set(row, (double) backend.unansweredTokens);
    Profile profile = backend.replica.profile;
    kvBlocks.set(row, profile.kvBlocks());
    maxRunning.set(row, profile.maxRunning());
    step.set(row, 1e-12 * (double) profile.floorPs());
    tokenTime.set(row, 1e-12 * (double) profile.tokenPs());
    contextTime.set(row, 1e-12 * (double) profile.contextTokenPs());
  }
}
