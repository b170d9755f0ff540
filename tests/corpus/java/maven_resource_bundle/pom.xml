<project><modelVersion>4.0.0</modelVersion><groupId>org.example</groupId><artifactId>soma</artifactId><version>1</version></project>
