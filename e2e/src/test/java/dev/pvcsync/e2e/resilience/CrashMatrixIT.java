package dev.pvcsync.e2e.resilience;

import dev.pvcsync.e2e.support.CrashMatrix;
import dev.pvcsync.e2e.support.CrashMatrix.Cell;
import dev.pvcsync.e2e.support.MatrixBase;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** The controller is killed before and after each write, and the next one finishes the job. */
@Tag("slow")
@Tag("second-cluster")
class CrashMatrixIT extends MatrixBase {
  @AutoClose private final CrashMatrix matrix = new CrashMatrix(CLUSTER, this::newBox, () -> {});

  @TestFactory
  Stream<DynamicTest> killed() {
    return matrix.crash(
        CrashMatrix.beforeAndAfter(
            writes(),
            (write, after) ->
                new Cell(
                    CrashMatrix.name(write, after),
                    MatrixBase::prepare,
                    (proxy, own) -> proxy.cutOff(own.namespace(), write.in(own), after),
                    MatrixBase::change,
                    MatrixBase::assertComplete)));
  }
}
