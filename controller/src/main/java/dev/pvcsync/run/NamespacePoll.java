package dev.pvcsync.run;

import dev.pvcsync.api.Names;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.Store;
import dev.pvcsync.model.NamespaceView;
import dev.pvcsync.report.MissingRights;
import dev.pvcsync.work.WorkLoop;
import java.util.List;
import java.util.Optional;

/** Follows namespaces for an install that is confined to them, which may get them but not watch. */
record NamespacePoll(
    ApiServer api,
    Store<NamespaceView> store,
    Store.Listener<NamespaceView> listener,
    MissingRights missing) {
  /** Reads each of them once before it returns. */
  void start(List<String> namespaces) {
    WorkLoop<String> loop = new WorkLoop<>("namespaces", this::read);
    namespaces.stream().filter(name -> read(name) != WorkLoop.Next.NEVER).forEach(loop::add);
    loop.start(1);
  }

  private WorkLoop.Next read(String name) {
    Optional<NamespaceView> before = store.get("", name);
    try {
      api.find(Resource.NAMESPACES, "", name)
          .map(store::put)
          .ifPresent(after -> listener.changed(before.orElse(null), after));
    } catch (ApiFailure e) {
      if (e.isForbidden()) {
        missing.note("get namespaces", "heed a namespace's annotation " + Names.DISABLED);
        return WorkLoop.Next.NEVER;
      }
    }
    return WorkLoop.Next.RECHECK;
  }
}
