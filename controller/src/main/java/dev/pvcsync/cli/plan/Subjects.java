package dev.pvcsync.cli.plan;

import dev.pvcsync.sync.source.ClusterPvcSyncView;
import dev.pvcsync.sync.source.Source;
import dev.pvcsync.sync.views.PvcMoveView;
import java.util.List;

/**
 * What {@code plan} is asked about.
 *
 * @param applications of StatefulSets whose manifests would be applied along with the sources
 */
public record Subjects(
    List<Source> sources,
    List<AppliedManifest> applications,
    List<ClusterPvcSyncView> clusterPvcSyncs,
    List<PvcMoveView> moves) {}
