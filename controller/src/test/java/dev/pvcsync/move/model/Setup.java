package dev.pvcsync.move.model;

import dev.pvcsync.move.protocol.Side;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** What stays the same throughout a run. */
final class Setup {
  /** A way in which the replica differs from one that runs on one ReadWriteOnce claim. */
  enum Trait {
    SCALED_DOWN,
    TWO_CLAIMS,
    READ_WRITE_ONCE_POD,
    WHEN_SCALED_DELETE,
    /** The template asks for more than either volume has. */
    LARGER_TEMPLATE,
    /**
     * Its template is renamed. The kept claim's name is the new one, and there is no new volume.
     */
    RENAME,
    /** Its volume has the reclaim policy Retain to begin with. */
    RETAINED,
    /** The recreation that renames its template does not look at the claims. */
    UNCHECKED
  }

  final int templates;

  /** The claims that the replica mounts. */
  final List<Name> mounted = new ArrayList<>();

  /** Those, the temporary claims and the kept ones. */
  final List<Name> claims = new ArrayList<>();

  final List<Name> volumes = new ArrayList<>();
  private final Set<Trait> traits = EnumSet.noneOf(Trait.class);

  Setup(Trait... traits) {
    this.traits.addAll(List.of(traits));
    templates = has(Trait.TWO_CLAIMS) ? 2 : 1;
    for (int i = 0; i < templates; i++) {
      mounted.add(Name.claim(i));
      claims.addAll(List.of(Name.claim(i), Name.temporary(i), Name.kept(i)));
      volumes.addAll(List.of(Name.volume(i, Side.OLD), Name.volume(i, Side.NEW)));
    }
  }

  boolean has(Trait trait) {
    return traits.contains(trait);
  }

  @Override
  public String toString() {
    return traits.toString();
  }
}
