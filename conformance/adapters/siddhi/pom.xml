<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>windowsim</groupId>
  <artifactId>siddhi-adapter</artifactId>
  <version>1</version>

  <properties>
    <siddhi.version>5.1.30</siddhi.version>
    <maven.compiler.release>25</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <!-- Some of Siddhi's own dependencies are repackaged libraries that Maven Central lacks.
       So all of them are excluded, and the originals that it needs are listed after it. -->
  <dependencies>
    <dependency>
      <groupId>io.siddhi</groupId><artifactId>siddhi-core</artifactId><version>${siddhi.version}</version>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>io.siddhi</groupId><artifactId>siddhi-query-api</artifactId><version>${siddhi.version}</version>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>io.siddhi</groupId><artifactId>siddhi-query-compiler</artifactId><version>${siddhi.version}</version>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>io.siddhi</groupId><artifactId>siddhi-annotations</artifactId><version>${siddhi.version}</version>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>

    <dependency>
      <groupId>org.antlr</groupId><artifactId>antlr4-runtime</artifactId><version>4.13.2</version>
    </dependency>
    <dependency>
      <groupId>org.atteo.classindex</groupId><artifactId>classindex</artifactId><version>3.13</version>
    </dependency>
    <dependency>
      <groupId>org.apache.logging.log4j</groupId><artifactId>log4j-api</artifactId><version>2.26.1</version>
    </dependency>
    <dependency>
      <groupId>com.lmax</groupId><artifactId>disruptor</artifactId><version>4.0.0</version>
    </dependency>
    <dependency>
      <groupId>com.google.guava</groupId><artifactId>guava</artifactId><version>33.8.0-jre</version>
    </dependency>
    <dependency>
      <groupId>com.google.code.gson</groupId><artifactId>gson</artifactId><version>2.15.0</version>
    </dependency>
    <dependency>
      <groupId>io.dropwizard.metrics</groupId><artifactId>metrics-core</artifactId><version>4.2.40</version>
    </dependency>
    <dependency>
      <groupId>org.osgi</groupId><artifactId>osgi.core</artifactId><version>8.0.0</version>
    </dependency>
    <dependency>
      <groupId>org.quartz-scheduler</groupId><artifactId>quartz</artifactId><version>2.5.2</version>
    </dependency>
  </dependencies>

  <build>
    <sourceDirectory>src</sourceDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
        <configuration><proc>none</proc></configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>
    </plugins>
  </build>
</project>
