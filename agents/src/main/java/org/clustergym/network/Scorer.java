package org.clustergym.network;

import org.clustergym.env.Observation;
import org.clustergym.env.Policy;

/** A scoring network as a policy: it scores a row for each choice, and takes the highest. */
public interface Scorer extends Policy {
  /** Copies the weights, and returns itself. */
  Scorer load(float[] weights);

  /** The score of each choice in order, in an array that the next call overwrites. */
  float[] score(Observation observation);

  /** Scores the choices, and returns the highest. */
  int bestChoice(Observation observation);

  /** Whether there is more than one choice. */
  boolean hasChoice(Observation observation);

  /** How many choices the last {@link #score} had. */
  int choices();

  /** The action that a choice stands for. */
  int action(int choice);

  /** The choice that is this action, else one on its machine, else -1. */
  int choiceOf(int action);

  /** A copy of the inputs behind the last {@link #score}, a whole row for each choice. */
  default float[] inputs() {
    return decision().wholeRows();
  }

  /** The same, in less room. */
  Decision decision();
}
