package dev.pvcsync.explorer;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Collects what can happen next in one state. */
public final class Moves<W extends ModelState<W>> {
  /** The words are joined only if a trace is printed. */
  record Move<W>(W to, Object[] words) {
    @Override
    public String toString() {
      return spell(words);
    }

    private static String spell(Object words) {
      return words instanceof Object[] several
          ? Arrays.stream(several).map(Move::spell).collect(joining(" "))
          : words.toString();
    }
  }

  public final W from;
  final List<Move<W>> found = new ArrayList<>();

  Moves(W from) {
    this.from = from;
  }

  /** Adds a move, and returns the state that it leads to, for the caller to change. */
  public W add(Object... words) {
    return addFrom(from, words);
  }

  public W addFrom(W halfway, Object... words) {
    W to = halfway.copy();
    found.add(new Move<>(to, words));
    return to;
  }

  /** Drops the moves whose words have none of these phrases. */
  public void keepOnly(List<String> phrases) {
    found.removeIf(move -> phrases.stream().noneMatch(move.toString()::contains));
  }
}
