grade:
  image: @IMAGE@
  variables:
    GIT_DEPTH: 0
    BEFORE: $CI_COMMIT_BEFORE_SHA
    JUNIT: "yes"
  cache:
    key:
      files: [.gabarito/install.sh]
    paths: [.gabarito/bin]
    when: always
  script:
    - sh .gabarito/tools.sh
    - sh .gabarito/install.sh
    - @GRADE@ --lang @LANG@ --require-sources@JUNIT@
  artifacts:
    when: always
    reports:
      junit: @REPORTS@
