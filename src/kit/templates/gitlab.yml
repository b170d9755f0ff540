grade:
  image: @IMAGE@
  cache:
    key:
      files: [.gabarito/install.sh]
    paths: [.gabarito/bin]
    when: always
  script:
    - sh .gabarito/tools.sh
    - sh .gabarito/install.sh
    - .gabarito/bin/gabarito grade . --lang @LANG@ --require-sources --report junit=report.xml
  artifacts:
    when: always
    reports:
      junit: report.xml
