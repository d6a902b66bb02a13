<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.pvcsync</groupId>
    <artifactId>pvc-sync-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>pvc-sync-e2e</artifactId>
  <description>The cluster harness, the end-to-end tests, the demo and the benchmark.</description>

  <properties>
    <!-- Failsafe does not read -DskipTests by itself. -->
    <skipTests>false</skipTests>
    <skipITs>${skipTests}</skipITs>
    <suite>!slow</suite>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.pvcsync</groupId>
      <artifactId>pvc-sync-controller</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.testcontainers</groupId>
      <artifactId>testcontainers-k3s</artifactId>
      <version>2.0.5</version>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <version>4.4.0</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <executions>
          <execution>
            <id>classpath-for-scripts</id>
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputFile>${project.build.directory}/classpath</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <version>3.6.1</version>
        <configuration>
          <groups>${suite}</groups>
          <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx1g</argLine>
          <systemPropertyVariables>
            <pvcsync.root>${maven.multiModuleProjectDirectory}</pvcsync.root>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- The end-to-end tests that are tagged "slow", in place of the others. -->
    <profile>
      <id>slow</id>
      <properties>
        <suite>slow</suite>
      </properties>
    </profile>
  </profiles>
</project>
