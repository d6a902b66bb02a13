package dev.pvcsync.recreate.clients;

import static dev.pvcsync.Samples.statefulSet;
import static dev.pvcsync.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.pvcsync.FakeApi;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import org.junit.jupiter.api.Test;

class OrphaningDryRunTest {
  @Test
  void whereOwnersAreEnforcedOnlyTheFirstDryRunTriesToChangeThem() {
    StatefulSetView owner = StatefulSetView.of(statefulSet("", "{}"));
    JsonObject revision =
        yaml("metadata: {namespace: ns, name: db-1, ownerReferences: [{uid: db-uid}]}");
    List<Boolean> orphaned = new ArrayList<>();
    ApiServer api =
        FakeApi.answering(
            chain -> {
              boolean orphans =
                  Json.objects(FakeApi.body(chain.request()), "metadata", "ownerReferences")
                      .isEmpty();
              orphaned.add(orphans);
              JsonObject refusal =
                  Json.of("message", "cannot set an ownerRef on a resource you can't delete");
              return FakeApi.response(
                  chain.request(), orphans ? 403 : 200, orphans ? refusal : revision);
            });
    OrphaningDryRun dryRun = new OrphaningDryRun(api, owner.meta(), new HashSet<>());

    for (Resource kind : List.of(Resource.REVISIONS, Resource.REVISIONS, Resource.CLAIMS)) {
      assertThat(dryRun.objection(Dependent.of(kind, revision, owner), revision)).isEmpty();
    }

    assertThat(orphaned).containsExactly(true, false, false, true, false);
  }
}
