<?xml version="1.0" encoding="UTF-8"?>
<!-- Maven resolves Neo4j Community from this file on the user's machine. It is never bundled. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>teamlore</groupId>
  <artifactId>neo4j-runtime</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.neo4j</groupId>
      <artifactId>neo4j</artifactId>
      <version>2026.08.1</version>
    </dependency>
  </dependencies>
</project>
