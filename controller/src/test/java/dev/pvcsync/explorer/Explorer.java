package dev.pvcsync.explorer;

import dev.pvcsync.explorer.Moves.Move;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Visits every state that so many faults can lead to: those that take fewer faults first, and among
 * them breadth first. So the first failure that it finds has the shortest trace.
 */
public final class Explorer<W extends ModelState<W>> {
  private record Node<W>(int id, W world, @Nullable Node<W> parent, boolean byFault, int depth) {}

  private final Consumer<Moves<W>> ordinaryMoves;
  private final Consumer<Moves<W>> faultyMoves;
  private final Map<W, Node<W>> known = new HashMap<>();
  private final List<Node<W>> nodes = new ArrayList<>();

  /** The moves that are no faults, as pairs of IDs. */
  private final IntStream.Builder edges = IntStream.builder();

  public Explorer(Consumer<Moves<W>> ordinaryMoves, Consumer<Moves<W>> faultyMoves) {
    this.ordinaryMoves = ordinaryMoves;
    this.faultyMoves = faultyMoves;
  }

  public int states() {
    return nodes.size();
  }

  /** The first broken promise, and how it came about. */
  public Optional<String> explore(List<W> starts, int faults) {
    starts.forEach(start -> visit(start, null, false));
    int next = 0;
    int struck = 0;
    for (int spent = 0; spent <= faults; spent++) {
      int strikable = next;
      while (next < nodes.size() || struck < strikable) {
        if (struck < strikable
            && (next == nodes.size() || nodes.get(struck).depth() <= nodes.get(next).depth())) {
          Node<W> node = nodes.get(struck++);
          moves(node.world(), true).forEach(move -> visit(move.to(), node, true));
          continue;
        }
        Node<W> node = nodes.get(next++);
        if (node.world().broken() != null) {
          return Optional.of(trace(node.world().broken(), node));
        }
        for (Move<W> move : moves(node.world(), false)) {
          edges.add(node.id()).add(visit(move.to(), node, false).id());
        }
      }
    }
    return deadEnd().map(node -> trace("The run cannot finish.", node));
  }

  private List<Move<W>> moves(W world, boolean faulty) {
    Moves<W> moves = new Moves<>(world);
    (faulty ? faultyMoves : ordinaryMoves).accept(moves);
    moves.found.forEach(move -> move.to().simplify());
    return moves.found;
  }

  private Node<W> visit(W world, @Nullable Node<W> parent, boolean byFault) {
    return known.computeIfAbsent(
        world,
        unknown -> {
          int depth = parent == null ? 0 : parent.depth() + 1;
          Node<W> node = new Node<>(nodes.size(), world, parent, byFault, depth);
          nodes.add(node);
          return node;
        });
  }

  /** A state from which no good end can be reached without a further fault. */
  private Optional<Node<W>> deadEnd() {
    BitSet finishes = new BitSet();
    nodes.forEach(node -> finishes.set(node.id(), node.world().isGoodEnd()));
    int[] pairs = edges.build().toArray();
    for (int before = -1; before != finishes.cardinality(); ) {
      before = finishes.cardinality();
      for (int i = pairs.length - 2; i >= 0; i -= 2) {
        if (finishes.get(pairs[i + 1])) {
          finishes.set(pairs[i]);
        }
      }
    }
    return nodes.stream().filter(node -> !finishes.get(node.id())).findFirst();
  }

  private String trace(String failure, Node<W> last) {
    Deque<String> lines = new ArrayDeque<>();
    Node<W> node = last;
    for (; node.parent() != null; node = node.parent()) {
      W world = node.world();
      Move<W> move =
          moves(node.parent().world(), node.byFault()).stream()
              .filter(candidate -> candidate.to().equals(world))
              .findFirst()
              .orElseThrow();
      lines.push((node.byFault() ? "! " : "  ") + move);
    }
    return "%s Faults are marked with !. %s\n%s"
        .formatted(failure, node.world().heading(), String.join("\n", lines));
  }
}
